// Package catalog knows every world and agent by name.
package catalog

import (
	"encoding/json"
	"fmt"
	"strings"

	"luca/agent"
	"luca/agent/baseline"
	"luca/agent/bayes"
	"luca/agent/circuitpolicy"
	"luca/record"
	"luca/world"
	"luca/world/circuit"
	"luca/world/organism"
)

// A builtin is an agent that ships with a world. Its version rises with any
// change to its play, so that old episodes are not taken for new ones.
type builtin struct {
	name    string
	version int
	play    agent.Func
}

type entry struct {
	world  world.World
	agents []builtin
}

// registry has an entry for each world. The first is the default.
var registry = []entry{
	{organism.World{}, []builtin{
		{"random", 1, baseline.Random},
		{"heuristic", 1, baseline.Heuristic},
		{"causal-sweep", 1, baseline.CausalSweep},
		{"bayes", bayes.Version, bayes.Play},
	}},
	{circuit.World{}, []builtin{
		{"no-experiments", 1, circuitpolicy.NoExperiments},
		{"random", 1, circuitpolicy.Random},
		{"classical", 1, circuitpolicy.Classical},
		{"bayes", circuitpolicy.BayesVersion, circuitpolicy.Bayes},
	}},
}

// Worlds lists the worlds, the default first.
func Worlds() (worlds []world.World) {
	for _, e := range registry {
		worlds = append(worlds, e.world)
	}
	return worlds
}

// World finds a world by name. An empty name is the default world's.
func World(name string) (world.World, error) {
	e, err := find(name)
	return e.world, err
}

// Settings returns a group's settings, with those that it leaves to the world,
// such as a tier's noise. What another version of the world implied is unknown.
func Settings(g *record.Group) world.Settings {
	if w, err := World(g.World); err == nil && w.About().Version == g.WorldVersion {
		return w.About().Complete(g.Settings)
	}
	return g.Settings
}

// Export writes a record as users get it, by any route.
func Export(r *record.Record) json.RawMessage { return r.Export(Settings(r.Group)) }

func find(name string) (entry, error) {
	var names []string
	for _, e := range registry {
		if name == "" || strings.EqualFold(strings.TrimSpace(name), e.world.About().Name) {
			return e, nil
		}
		names = append(names, e.world.About().Name)
	}
	return entry{}, fmt.Errorf("unknown world %.40q: choose from %s", name, strings.Join(names, ", "))
}
