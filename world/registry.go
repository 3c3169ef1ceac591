package world

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

var registry []World

// Register makes a world known to every command, route and page. Call it before
// the program's work begins, as from an init function. It panics if the name is
// taken, or if the world lacks Earned or Composite.
//
// A registered world gains more by implementing optional interfaces, each of
// which is defined by the package that uses it: agent, audit, report, view and cli.
func Register(w World) {
	about := w.About()
	if _, err := Find(about.Name); err == nil || about.Name == "" {
		panic(fmt.Sprintf("world: the name %q is empty or taken", about.Name))
	}
	for _, name := range []string{Earned, Composite} {
		if _, ok := about.Score(name); !ok {
			panic(fmt.Sprintf("world: %s has no score %q", about.Name, name))
		}
	}
	order := func(w World) string {
		if w.About().Default {
			return ""
		}
		return w.About().Name
	}
	registry = append(registry, w)
	slices.SortStableFunc(registry, func(a, b World) int { return cmp.Compare(order(a), order(b)) })
}

// All lists the registered worlds: the default one, then the rest by name.
func All() []World { return slices.Clip(registry) }

// Names lists the names of All.
func Names() (names []string) {
	for _, w := range registry {
		names = append(names, w.About().Name)
	}
	return names
}

// Find returns a registered world. An empty name stands for the first of All.
func Find(name string) (World, error) {
	for _, w := range registry {
		if name == "" || strings.EqualFold(strings.TrimSpace(name), w.About().Name) {
			return w, nil
		}
	}
	return nil, fmt.Errorf("unknown world %.40q: choose from %s", name, strings.Join(Names(), ", "))
}
