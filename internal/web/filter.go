package web

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"luca/episode"
	"luca/internal/filter"
	"luca/record"
	"luca/report"
	"luca/report/analysis"
	"luca/world"
)

// shared keeps the part of a query that Results and Episodes have in common.
func shared(query url.Values) url.Values {
	kept := url.Values{}
	for _, name := range append(filter.Names(), filter.Seeds) {
		if query.Get(name) != "" {
			kept[name] = query[name]
		}
	}
	return kept
}

func parseFilter(query url.Values, path string) (*filter.Filter, error) {
	f, err := filter.Parse(query)
	if err != nil {
		return nil, problem{http.StatusBadRequest, err.Error(), link{"Clear the filter", path}}
	}
	return f, nil
}

// pick returns what passes a filter of each pool.
func pick(f *filter.Filter, pools []*analysis.Pool) (picked []*analysis.Pool) {
	terms := f.Store()
	for _, p := range pools {
		if !f.Group(p.Group) {
			continue
		}
		if terms.Episode != nil || terms.Seeds != nil || terms.Files != nil {
			p = p.Where(passes(f, p))
		}
		if len(p.Episodes) > 0 {
			picked = append(picked, p)
		}
	}
	return picked
}

func count(pools []*analysis.Pool) (episodes int) {
	for _, p := range pools {
		episodes += len(p.Episodes)
	}
	return episodes
}

func passes(f *filter.Filter, p *analysis.Pool) func(*analysis.Episode) bool {
	var e *analysis.Episode
	asked := filter.Episode{
		Score:   func(name string) (float64, bool) { return p.Reader(name)(e) },
		Trait:   func(name string) string { return p.Trait(e, name) },
		Verdict: func(name string) bool { return verdictOf(p, e) == name },
	}
	return func(next *analysis.Episode) bool {
		e, asked.Instance, asked.Status, asked.Ending = next, next.Instance, next.Status, next.Ending
		return f.Episode(asked)
	}
}

func verdictOf(p *analysis.Pool, e *analysis.Episode) string {
	for _, name := range analysis.Verdicts {
		if applies, _ := p.Reader(analysis.Verdict + name)(e); applies == 1 {
			return name
		}
	}
	return ""
}

// A control is one field of a filter: a menu, or a box for text if it has a hint.
type control struct {
	Name, Label, Chosen string
	Values              []string
	Hint                string
	Fixed               bool // it has no choice of "all"
	Picks               bool // groups, and so undoes a link's own choice of them
}

// menu offers the values, and whatever the query has chosen.
func menu(query url.Values, name string, values []string) control {
	c := control{Name: name, Label: name, Chosen: strings.Join(query[name], ","), Values: values}
	if c.Chosen != "" && !slices.Contains(values, c.Chosen) {
		c.Values = append(slices.Clip(values), c.Chosen)
	}
	return c
}

// controls has a menu for each field that is filtered on, or in which the groups differ. A
// setting that only follows from another has none until it is chosen. Seeds come last.
func (x *index) controls(query url.Values) (controls []control) {
	for _, name := range filter.Names() {
		values, stated := map[string]bool{}, false
		for _, g := range x.groups {
			if value := g.values[name]; value != "" && (name == filter.World || query.Get(filter.World) == "" || query.Get(filter.World) == g.World) {
				values[value], stated = true, stated || !slices.Contains(g.implied, name)
			}
		}
		if len(values) > 1 && stated || query.Get(name) != "" {
			c := menu(query, name, slices.SortedFunc(maps.Keys(values), naturalOrder(name)))
			c.Picks = true
			controls = append(controls, c)
		}
	}
	return append(controls, control{Name: filter.Seeds, Label: filter.Seeds, Chosen: strings.Join(query[filter.Seeds], ","), Hint: "0-19, 42"})
}

// naturalOrder sorts a field's values as a report does, whichever worlds have it.
func naturalOrder(name string) func(a, b string) int {
	var choices []string
	for _, w := range world.All() {
		s, _ := w.About().Setting(name)
		choices = append(choices, s.Choices...)
	}
	return func(a, b string) int { return report.CompareValues(world.Setting{Choices: choices}, a, b) }
}

// condition lists the settings that say most of a group, and any others that are not the default.
func condition(g *record.Group) (chips []string) {
	chips = append(chips, g.World)
	if w, err := world.Find(g.World); err == nil {
		for _, s := range w.About().Settings {
			switch value, main := g.Settings[s.Name], isMain(g.World, s.Name); {
			case value == "":
			case main && s.Choices != nil:
				chips = append(chips, value)
			case main || value != s.Default:
				chips = append(chips, strings.ReplaceAll(s.Name, "_", " ")+" "+value)
			}
		}
	}
	if g.Split != episode.Split.Default {
		chips = append(chips, g.Split+" split")
	}
	if g.Secret != "" {
		chips = append(chips, "private seeds")
	}
	return chips
}

// A form offers controls, and carries along the rest of its page's query.
type form struct {
	Path     string
	Controls []control
	Kept     url.Values
	Terms    []string // what it filters on, in words
	Clear    string   // the page with no filter
}

func newForm(path string, query url.Values, controls []control) form {
	f := form{Path: path, Controls: controls, Kept: maps.Clone(query), Clear: with(path, nil, "section", query.Get("section"))}
	f.Kept.Del("page")
	for _, c := range controls {
		f.Kept.Del(c.Name)
		if c.Chosen != "" && !c.Fixed {
			f.Terms = append(f.Terms, c.Label+" "+c.Chosen)
		}
	}
	return f
}
