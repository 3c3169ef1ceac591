package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"luca/record"
	"luca/report/analysis"
	"luca/world"
)

// A sheet holds one world's results. No table or figure mixes worlds.
type sheet struct {
	world.About
	facets     []world.Setting // all that can set two conditions apart, in the order shown
	conditions []*condition
	agents     []string // their labels, the best first
}

// A condition is what agents must share to be ranked together: a group, less its agent.
type condition struct {
	values  map[string]string // by facet
	exact   world.Settings    // with the values that are left to the world
	prompt  string            // its hash, if nothing else sets the condition apart from another
	entries []*entry          // the best first
}

// An entry is one agent under one condition.
type entry struct {
	analysis.Standing
	pool  *analysis.Pool // nil in a bare leaderboard
	label string
}

// unset is the value of a setting that the world was left to decide.
const unset = "default"

// groupFacets are the parts of a group that are neither its agent nor its world's settings.
var groupFacets = []world.Setting{
	{Name: "source", Default: "seeds"}, {Name: "split", Default: "test"}, {Name: "secret", Default: "none"}, {Name: "world_version"},
}

// arrange sorts entries into worlds and conditions, and labels their agents.
func arrange(entries []*entry, worlds []world.World) (sheets []*sheet) {
	for _, w := range worlds {
		sheets = append(sheets, &sheet{About: w.About()})
	}
	for _, e := range entries {
		if !slices.ContainsFunc(sheets, func(s *sheet) bool { return s.Name == e.World }) {
			sheets = append(sheets, &sheet{About: world.About{Name: e.World}}) // from another build of LUCA
		}
	}
	for _, s := range sheets {
		s.fill(filter(entries, func(e *entry) bool { return e.World == s.Name }))
	}
	return filter(sheets, func(s *sheet) bool { return len(s.conditions) > 0 })
}

func (s *sheet) fill(entries []*entry) {
	s.facets = slices.Clone(s.Settings)
	for _, e := range entries {
		for _, name := range slices.Sorted(maps.Keys(e.Settings)) {
			if s.facet(name).Name == "" {
				s.facets = append(s.facets, world.Setting{Name: name})
			}
		}
	}
	s.facets = append(s.facets, groupFacets...)

	labelAgents(entries)
	slices.SortStableFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.rankedScore(), a.rankedScore()), strings.Compare(a.label, b.label))
	})
	for _, alike := range groupBy(entries, func(e *entry) string { return key(s.valuesOf(e.Group)) }) {
		byPrompt := groupBy(alike, func(e *entry) string { return e.PromptHash })
		for _, ranked := range byPrompt {
			c := &condition{values: s.valuesOf(ranked[0].Group), exact: s.Complete(ranked[0].Settings), entries: ranked}
			if len(byPrompt) > 1 {
				c.prompt = ranked[0].PromptHash
			}
			s.conditions = append(s.conditions, c)
		}
	}
	slices.SortFunc(s.conditions, s.compare)
	s.orderAgents()
}

// rankedScore puts an entry that has no score below all that have one.
func (e *entry) rankedScore() float64 {
	if e.Score.N == 0 {
		return -1
	}
	return analysis.Snap(e.Score.Value)
}

func (s *sheet) entries() (entries []*entry) {
	for _, c := range s.conditions {
		entries = append(entries, c.entries...)
	}
	return entries
}

func (s *sheet) facet(name string) world.Setting {
	for _, f := range s.facets {
		if f.Name == name {
			return f
		}
	}
	return world.Setting{}
}

func (s *sheet) valuesOf(g *record.Group) map[string]string {
	values := map[string]string{}
	for _, f := range s.facets {
		values[f.Name] = cmp.Or(g.Settings[f.Name], unset)
	}
	// A healthy organism has nothing else to ask, so this is no choice of the user's.
	if values["mode"] == "healthy" && values["tasks"] == "predict" {
		values["tasks"] = cmp.Or(s.facet("tasks").Default, "predict")
	}
	values["source"], values["split"] = "seeds", g.Split
	if g.FromFile {
		values["source"] = "files"
	}
	values["secret"], values["world_version"] = cmp.Or(g.Secret, "none"), strconv.Itoa(g.WorldVersion)
	return values
}

// compare keeps together the conditions that a world sweeps, with the first swept setting changing fastest.
func (s *sheet) compare(a, b *condition) int {
	fixed, swept := 0, 0
	for _, f := range s.facets {
		if order := compareValues(f, a.values[f.Name], b.values[f.Name]); f.Sweep == nil {
			fixed = cmp.Or(fixed, order)
		} else {
			swept = cmp.Or(order, swept)
		}
	}
	return cmp.Or(fixed, swept, strings.Compare(a.prompt, b.prompt))
}

func compareValues(f world.Setting, a, b string) int {
	if a == b {
		return 0
	}
	position := func(value string) float64 {
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			return number
		} else if f.Sweep == nil && isDefault(f, value) {
			return -2
		}
		return float64(slices.Index(f.Choices, value))
	}
	return cmp.Or(cmp.Compare(position(a), position(b)), strings.Compare(a, b))
}

func isDefault(f world.Setting, value string) bool { return value == cmp.Or(f.Default, unset) }

// orderAgents gives figures one order of rows: by mean place across conditions.
func (s *sheet) orderAgents() {
	places, counts := map[string]float64{}, map[string]float64{}
	for _, c := range s.conditions {
		for place, e := range c.entries {
			places[e.label] += (float64(place) + 0.5) / float64(len(c.entries))
			counts[e.label]++
		}
	}
	s.agents = slices.SortedFunc(maps.Keys(places), func(a, b string) int {
		return cmp.Or(cmp.Compare(places[a]/counts[a], places[b]/counts[b]), strings.Compare(a, b))
	})
}

// keyWithout is equal for conditions that differ only in one facet, and so perhaps in their prompts.
func (c *condition) keyWithout(facet string) string {
	values := maps.Clone(c.values)
	delete(values, facet)
	return key(values)
}

// entry finds an agent by its label, or returns nil.
func (c *condition) entry(label string) *entry {
	for _, e := range c.entries {
		if e.label == label {
			return e
		}
	}
	return nil
}

const differentSeeds = "agents were scored on different seeds"

// warning says if the condition's agents were scored on different instances.
func (c *condition) warning() string {
	if slices.ContainsFunc(c.entries, func(e *entry) bool { return e.Score.N > 0 && e.Instances != c.entries[0].Instances }) {
		return differentSeeds
	}
	return ""
}

func key(value any) string { return string(record.Encode(value)) }

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// groupBy gathers items of equal key, keeping their order.
func groupBy[T any](items []T, keyOf func(T) string) (groups [][]T) {
	positions := map[string]int{}
	for _, item := range items {
		k := keyOf(item)
		if _, seen := positions[k]; !seen {
			positions[k], groups = len(groups), append(groups, nil)
		}
		groups[positions[k]] = append(groups[positions[k]], item)
	}
	return groups
}
