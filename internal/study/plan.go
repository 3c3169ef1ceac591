// Package study expands a plan into episodes, plays those that are missing,
// and stores them.
package study

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"luca/agent"
	"luca/record"
	"luca/world"
)

// A Plan is a study as a user describes it. Whatever is empty takes its default.
type Plan struct {
	World string
	// Grids are played one after another; none stands for one empty Grid.
	Grids   []Grid
	Splits  []string
	Seeds   string   // such as "0-19,42"
	Files   []string // paths of instances to play in place of seeds
	Repeats int
	Agents  []AgentSpec
}

// A Grid gives values for some settings, and stands for all their combinations.
type Grid map[string][]string

// AgentSpec is an agent as a user describes it.
type AgentSpec struct {
	Name    string
	Version string // the user's own mark of a change that we cannot see
	// TimeLimit bounds each episode of an outside program. Zero is the agent's default.
	TimeLimit time.Duration
}

// A Player is an agent ready to play.
type Player struct {
	Agent agent.Agent
	Name  string
	// Settings holds everything else that affects play, and is part of each episode's identity.
	Settings map[string]string
	Lane     Lane
}

// A Lane is a set of players that share a bound on episodes at once. The zero
// Lane is for agents that compute, and is as wide as the run has workers.
type Lane struct {
	Name  string
	Width int // zero for the run's workers
}

// A Reporter is an Agent with more for the record than its calls. A study
// calls PlayAndReport in place of Play.
type Reporter interface {
	PlayAndReport(ctx context.Context, episode agent.Episode) (record.Notes, error)
}

// A Catalog finds worlds and agents by name.
type Catalog interface {
	// World returns the default world for an empty name.
	World(name string) (world.World, error)
	// Players returns the world's built-in agents if there are no specs.
	Players(w world.World, specs []AgentSpec) ([]Player, error)
}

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
