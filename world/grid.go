package world

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A Grid gives values for some settings, and stands for all their combinations.
type Grid map[string][]string

const maxConditions = 10_000

// Combinations multiplies out a grid. With sweep, a setting that the grid leaves
// out takes each of the values that the world sweeps by default.
func (g Grid) Combinations(about About, sweep bool) ([]Settings, error) {
	values := Grid{}
	for _, s := range about.Settings {
		if sweep && s.Sweep != nil {
			values[s.Name] = s.Sweep
		}
	}
	maps.Copy(values, g)
	position := func(name string) int {
		return slices.IndexFunc(about.Settings, func(s Setting) bool { return s.Name == name })
	}
	all := []Settings{{}}
	for _, name := range slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Compare(position(a), position(b)) }) {
		if n := len(all) * len(values[name]); n == 0 {
			return nil, fmt.Errorf("%s has no value", name)
		} else if n > maxConditions {
			return nil, fmt.Errorf("the settings multiply to more than %d conditions: split the study", maxConditions)
		}
		var extended []Settings
		for _, settings := range all {
			for _, value := range values[name] {
				extended = append(extended, maps.Clone(settings))
				extended[len(extended)-1][name] = value
			}
		}
		all = extended
	}
	return all, nil
}
