package web

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"luca/record"
	"luca/report/analysis"
	"luca/world"
)

func traitsOf(g *record.Group) traits {
	t := traits{"group": g.Key(), "world": g.World, "agent": g.Agent, "split": g.Split}
	maps.Copy(t, g.Settings)
	return t
}

// traitNames lists all that groups can be filtered by, in the order shown.
func traitNames() []string {
	names := []string{"world", "agent"}
	for _, w := range world.All() {
		for _, s := range w.About().Settings {
			if !slices.Contains(names, s.Name) {
				names = append(names, s.Name)
			}
		}
	}
	return append(names, "split")
}

// A filter picks groups by their traits, and by key.
type filter url.Values

// newFilter keeps the part of a query that concerns groups.
func newFilter(query url.Values) filter {
	f := filter{}
	for _, name := range append(traitNames(), "group") {
		if query.Get(name) != "" {
			f[name] = query[name]
		}
	}
	return f
}

func (f filter) pick(x *index) []*analysis.Pool {
	return slices.DeleteFunc(slices.Clone(x.Pools), func(p *analysis.Pool) bool {
		for name, values := range f {
			if !slices.Contains(values, x.traits[p.Group][name]) {
				return true
			}
		}
		return false
	})
}

// A menu is a choice in a form.
type menu struct {
	Name, Chosen string
	Values       []string
}

// menus offers each trait that is filtered on, or in which the stored groups differ.
func (f filter) menus(x *index) (menus []menu) {
	for _, name := range traitNames() {
		m, values := menu{Name: name, Chosen: url.Values(f).Get(name)}, map[string]bool{}
		for _, t := range x.traits {
			values[t[name]] = true
		}
		values[m.Chosen] = true
		delete(values, "")
		m.Values = slices.SortedFunc(maps.Keys(values), naturalOrder(name))
		if len(m.Values) > 1 || m.Chosen != "" {
			menus = append(menus, m)
		}
	}
	return menus
}

// naturalOrder sorts a setting's choices as its world lists them, numbers by value and words by spelling.
func naturalOrder(name string) func(a, b string) int {
	var choices []string
	for _, w := range world.All() {
		s, _ := w.About().Setting(name)
		choices = append(choices, s.Choices...)
	}
	rank := func(value string) float64 {
		if n, err := strconv.ParseFloat(value, 64); err == nil {
			return n
		}
		return float64(slices.Index(choices, value))
	}
	return func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(a, b)) }
}

// condition lists the settings that say most of a group, and any others that are not the default.
func condition(g *record.Group) (chips []string) {
	chips = append(chips, g.World)
	if w, err := world.Find(g.World); err == nil {
		for _, s := range w.About().Settings {
			switch value := g.Settings[s.Name]; {
			case value == "":
			case s.Sweep != nil:
				chips = append(chips, value)
			case value != s.Default || isMain(g.World, s.Name):
				chips = append(chips, strings.ReplaceAll(s.Name, "_", " ")+" "+value)
			}
		}
	}
	if g.Split != "test" {
		chips = append(chips, g.Split+" split")
	}
	if g.Secret != "" {
		chips = append(chips, "private seeds")
	}
	return chips
}

// A form offers menus, and carries along the rest of its page's query.
type form struct {
	Path  string
	Menus []menu
	Kept  url.Values
}

func newForm(path string, query url.Values, menus []menu) form {
	kept := maps.Clone(query)
	kept.Del("page")
	for _, m := range menus {
		kept.Del(m.Name)
	}
	return form{path, menus, kept}
}
