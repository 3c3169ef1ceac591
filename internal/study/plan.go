// Package study expands a plan into episodes, plays those that are missing,
// and stores them.
package study

import (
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
	Grids   []world.Grid
	Splits  []string
	Seeds   string   // such as "0-19,42"
	Files   []string // paths of instances to play in place of seeds
	Repeats int
	Agents  []AgentSpec
	// Shared holds values for each agent that gives none of its own.
	Shared AgentSpec
	Cap    Cap
	Shard  Shard
	// Climb names a setting to play in rising order, until an agent has clearly fallen behind.
	Climb string
}

const (
	defaultSeeds = "0-19"
	maxRepeats   = 10_000
)

// Override gives a setting other values in every grid. A value that some grids
// already list goes to no grid that lists others, so that it picks those grids.
func (p *Plan) Override(name string, values []string) {
	lists := func(g world.Grid, value string) bool {
		return slices.ContainsFunc(g[name], func(v string) bool { return strings.EqualFold(v, strings.TrimSpace(value)) })
	}
	if len(p.Grids) == 0 {
		p.Grids = []world.Grid{nil}
	}
	var grids []world.Grid
	for _, old := range p.Grids {
		grid := world.Grid{}
		maps.Copy(grid, old)
		grid[name] = slices.DeleteFunc(slices.Clone(values), func(value string) bool {
			return old[name] != nil && !lists(old, value) && slices.ContainsFunc(p.Grids, func(g world.Grid) bool { return lists(g, value) })
		})
		if len(grid[name]) > 0 || len(values) == 0 {
			grids = append(grids, grid)
		}
	}
	p.Grids = grids
}
