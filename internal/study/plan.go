// Package study expands a plan into episodes, plays those that are missing,
// and stores them.
package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"luca/world"
)

// A Plan is a study as a user describes it. Whatever is empty takes its default.
type Plan struct {
	Description string
	World       string
	// Grids are played one after another; none stands for one empty Grid.
	Grids   []Grid
	Splits  []string
	Seeds   string   // such as "0-19,42"
	Files   []string // paths of instances to play in place of seeds
	Repeats int
	Agents  []AgentSpec
	// Shared holds values for each agent that gives none of its own.
	Shared AgentSpec
	Cap    Cap
	Shard  Shard
}

// A Grid gives values for some settings, and stands for all their combinations.
type Grid map[string][]string

const (
	defaultSeeds  = "0-19"
	maxConditions = 10_000
	maxRepeats    = 10_000
)

// combinations multiplies out a grid. With sweep, a setting that the grid leaves
// out takes each of the values that the world sweeps by default.
func (g Grid) combinations(about world.About, sweep bool) ([]world.Settings, error) {
	values := Grid{}
	for _, s := range about.Settings {
		if sweep && s.Sweep != nil {
			values[s.Name] = s.Sweep
		}
	}
	maps.Copy(values, g)
	position := func(name string) int {
		return slices.IndexFunc(about.Settings, func(s world.Setting) bool { return s.Name == name })
	}
	all := []world.Settings{{}}
	for _, name := range slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Compare(position(a), position(b)) }) {
		if n := len(all) * len(values[name]); n == 0 {
			return nil, fmt.Errorf("%s has no value", name)
		} else if n > maxConditions {
			return nil, fmt.Errorf("the settings multiply to more than %d conditions: split the study", maxConditions)
		}
		var extended []world.Settings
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

// Override gives a setting other values in every grid. A value that some grids
// already list goes to no grid that lists others, so that it picks those grids.
func (p *Plan) Override(name string, values []string) {
	lists := func(g Grid, value string) bool {
		return slices.ContainsFunc(g[name], func(v string) bool { return strings.EqualFold(v, strings.TrimSpace(value)) })
	}
	var grids []Grid
	for _, old := range orZero(p.Grids) {
		grid := Grid{}
		maps.Copy(grid, old)
		grid[name] = slices.DeleteFunc(slices.Clone(values), func(value string) bool {
			return old[name] != nil && !lists(old, value) && slices.ContainsFunc(p.Grids, func(g Grid) bool { return lists(g, value) })
		})
		if len(grid[name]) > 0 || len(values) == 0 {
			grids = append(grids, grid)
		}
	}
	p.Grids = grids
}
