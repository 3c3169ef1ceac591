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

// results are one world's. No table or figure mixes worlds.
type results struct {
	world.About
	world      world.World     // nil for that of another build of LUCA
	facets     []world.Setting // all that can set two conditions apart, in the order shown
	conditions []*Condition
	agents     []string // their labels, the best first
}

// A Condition is what agents must share to be ranked together: a group, less its agent.
type Condition struct {
	Settings world.Settings // with the values that were left to the world
	Ranking  string         // the score that ranks its agents
	Entries  []*Entry       // the best first

	values    map[string]string // by facet, as titles show them
	redundant []string          // settings with no default that the others imply, as a size and its name imply each other
	prompt    string            // its hash, if nothing else sets the condition apart from another
}

// An Entry is one agent's episodes under one condition.
type Entry struct {
	*analysis.Pool
	Condition *Condition

	ranked analysis.Sample // of the condition's Ranking
	mean   analysis.Estimate
}

// Sample is the pool's, of which that of the ranking score is at hand.
func (e *Entry) Sample(metric string) analysis.Sample {
	if metric == e.ranked.Metric {
		return e.ranked
	}
	return e.Pool.Sample(metric)
}

// unset is the value of a setting that the world was left to decide.
const unset = "default"

// groupFacets are the parts of a group that are neither its agent nor its world's settings.
var groupFacets = []world.Setting{
	{Name: "source", Default: "seeds"}, {Name: "split", Default: "test"}, {Name: "secret", Default: "none"}, {Name: "world_version"},
}

// arrange sorts pools into worlds and conditions.
func arrange(pools []*analysis.Pool) (all []*results) {
	pools = filter(pools, func(p *analysis.Pool) bool { return len(p.Episodes) > 0 })
	for _, name := range distinct(append(world.Names(), collect(pools, func(p *analysis.Pool) string { return p.World })...)) {
		s := &results{About: world.About{Name: name}}
		if w, err := world.Find(name); err == nil {
			s.About, s.world = w.About(), w
		}
		if own := filter(pools, func(p *analysis.Pool) bool { return p.World == name }); len(own) > 0 {
			s.fill(collect(own, func(p *analysis.Pool) *Entry { return &Entry{Pool: p} }))
			all = append(all, s)
		}
	}
	return all
}

func (s *results) fill(all []*Entry) {
	s.facets = slices.Clone(s.Settings)
	for _, e := range all {
		for _, name := range slices.Sorted(maps.Keys(e.Settings)) {
			if s.facet(name).Name == "" {
				s.facets = append(s.facets, world.Setting{Name: name})
			}
		}
	}
	s.facets = append(s.facets, groupFacets...)

	for _, alike := range groupBy(all, func(e *Entry) string { return key(s.valuesOf(e.Group)) }) {
		byPrompt := groupBy(alike, func(e *Entry) string { return e.PromptHash })
		for _, entries := range byPrompt {
			c := &Condition{values: s.valuesOf(entries[0].Group), Settings: s.Complete(entries[0].Settings), Ranking: s.ranking(entries)}
			s.findImplied(c, entries[0].Settings)
			if len(byPrompt) > 1 {
				c.prompt = entries[0].PromptHash
			}
			for _, e := range entries {
				c.add(e.Pool)
			}
			slices.SortFunc(c.Entries, func(a, b *Entry) int {
				return cmp.Or(cmp.Compare(b.rankedScore(), a.rankedScore()), strings.Compare(a.Label(), b.Label()))
			})
			s.conditions = append(s.conditions, c)
		}
	}
	slices.SortFunc(s.conditions, s.compare)
	s.orderAgents()
}

// ranking falls back on the composite for records of a world, or a version of one, that this build lacks.
func (s *results) ranking(entries []*Entry) string {
	score := s.Ranking(s.Complete(entries[0].Settings))
	if slices.ContainsFunc(entries, func(e *Entry) bool { return e.Has(world.Composite) && !e.Has(score) }) {
		return world.Composite
	}
	return score
}

func (c *Condition) add(p *analysis.Pool) {
	ranked := p.Sample(c.Ranking)
	c.Entries = append(c.Entries, &Entry{p, c, ranked, ranked.Mean()})
}

// rankedScore puts an entry that has no score below all that have one.
func (e *Entry) rankedScore() float64 {
	if e.mean.N == 0 {
		return -1
	}
	return analysis.Snap(e.mean.Value)
}

// findImplied finds the settings that the world would give the same values unasked.
// No user chose one of those that has a default, so it is shown as that.
func (s *results) findImplied(c *Condition, given world.Settings) {
	for _, f := range s.Settings {
		if isDefault(f, c.values[f.Name]) {
			continue
		}
		others := maps.Clone(given)
		maps.DeleteFunc(others, func(name, _ string) bool {
			_, unknown := s.Setting(name)
			return name == f.Name || unknown != nil
		})
		configured, err := s.world.Configure(others, nil)
		if err != nil || configured.Brief().Settings[f.Name] != given[f.Name] {
			continue
		}
		if f.Default == "" {
			c.redundant = append(c.redundant, f.Name)
		} else {
			c.values[f.Name] = f.Default
		}
	}
}

func (s *results) facet(name string) world.Setting {
	for _, f := range s.facets {
		if f.Name == name {
			return f
		}
	}
	return world.Setting{}
}

func (s *results) valuesOf(g *record.Group) map[string]string {
	values := map[string]string{}
	for _, f := range s.facets {
		values[f.Name] = cmp.Or(g.Settings[f.Name], f.Default, unset)
	}
	values["source"], values["split"] = "seeds", g.Split
	if g.FromFile {
		values["source"] = "files"
	}
	values["secret"], values["world_version"] = cmp.Or(g.Secret, "none"), strconv.Itoa(g.WorldVersion)
	return values
}

// compare keeps together the conditions that a world sweeps, with the first swept setting changing fastest.
func (s *results) compare(a, b *Condition) int {
	fixed, swept, names := 0, 0, 0
	for _, f := range s.facets {
		if a.values[f.Name] == b.values[f.Name] {
			continue
		}
		switch order := cmp.Or(CompareValues(f, a.value(f.Name), b.value(f.Name)), CompareValues(f, a.values[f.Name], b.values[f.Name])); {
		case f.Sweep != nil:
			swept = cmp.Or(order, swept)
		case f.Choices != nil && slices.Contains(slices.Concat(a.redundant, b.redundant), f.Name):
			names = cmp.Or(names, order) // a size orders conditions better than a name that only some sizes have
		default:
			fixed = cmp.Or(fixed, order)
		}
	}
	return cmp.Or(fixed, swept, names, strings.Compare(a.prompt, b.prompt))
}

// CompareValues orders a setting's choices as they are listed, numbers by value and other words by spelling.
func CompareValues(f world.Setting, a, b string) int {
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
func (s *results) orderAgents() {
	places, counts := map[string]float64{}, map[string]float64{}
	for _, c := range s.conditions {
		for place, e := range c.Entries {
			share := (float64(place) + 0.5) / float64(len(c.Entries))
			if e.mean.N == 0 { // which is last even where it is alone
				share = 1
			}
			places[e.Label()] += share
			counts[e.Label()]++
		}
	}
	s.agents = slices.SortedFunc(maps.Keys(places), func(a, b string) int {
		return cmp.Or(cmp.Compare(places[a]/counts[a], places[b]/counts[b]), strings.Compare(a, b))
	})
}

// families gathers conditions that differ only in one facet, and so perhaps in their prompts.
func families(conditions []*Condition, facet string) [][]*Condition {
	return groupBy(conditions, func(c *Condition) string { return key(c.apartFrom(facet)) })
}

// tiedTo lists a facet, with any that only say the same thing another way.
func (c *Condition) tiedTo(facet string) []string {
	if slices.Contains(c.redundant, facet) {
		return c.redundant
	}
	return []string{facet}
}

// apartFrom gives the facets' values, with one and those tied to it unset.
func (c *Condition) apartFrom(facet string) map[string]string {
	values := maps.Clone(c.values)
	for _, name := range c.tiedTo(facet) {
		values[name] = unset
	}
	return values
}

// value gives a facet's value, with the world's own choice in place of one that is unset.
func (c *Condition) value(facet string) string {
	switch {
	case c.values[facet] != unset:
		return c.values[facet]
	case facet == "budget":
		return strconv.Itoa(c.Entries[0].Budget)
	}
	return cmp.Or(c.Settings[facet], unset)
}

// has reports whether a facet has a value, as titles show it or as the record holds it.
func (c *Condition) has(facet, value string) bool {
	return c.values[facet] == value || c.Settings[facet] == value || c.value(facet) == value
}

// Entry finds an agent by its label, or returns nil.
func (c *Condition) Entry(label string) *Entry {
	if at := slices.IndexFunc(c.Entries, func(e *Entry) bool { return e.Label() == label }); at >= 0 {
		return c.Entries[at]
	}
	return nil
}

const differentSeeds = "agents were scored on different seeds"

// warning says if the condition's agents were scored on different instances.
func (c *Condition) warning() string { return seedsWarning(c.Entries) }

// seedsWarning says so of some entries of one condition, the best first.
func seedsWarning(entries []*Entry) string {
	if slices.ContainsFunc(entries, func(e *Entry) bool {
		return e.mean.N > 0 && !slices.Equal(e.ranked.Instances, entries[0].ranked.Instances)
	}) {
		return differentSeeds
	}
	return ""
}

func (b *Builder) seedsDiffer() bool {
	return slices.ContainsFunc(b.Conditions, func(c *Condition) bool { return c.warning() != "" })
}
