// Package plugin registers the organism world, with its built-in agents, studies,
// commands, auditor, report sections and web views. Import it for that effect.
package plugin

import (
	"embed"
	"io/fs"

	"luca/agent"
	"luca/world"
	"luca/world/organism"
	"luca/world/organism/baseline"
)

func init() { world.Register(World{}) }

// World is the organism world with all that surrounds its rules.
type World struct{ organism.World }

// Agents implements agent.World.
func (World) Agents() []agent.Builtin {
	return []agent.Builtin{
		{Name: "random", Version: 1, Agent: baseline.Random},
		{Name: "lottery", Version: 1, Agent: baseline.Lottery},
		{Name: "heuristic", Version: 1, Agent: baseline.Heuristic},
		{Name: "causal-sweep", Version: 1, Agent: baseline.CausalSweep},
		reference,
	}
}

//go:embed studies
var studies embed.FS

// Studies holds the world's built-in studies, as studies/NAME.yaml.
func (World) Studies() fs.FS { return studies }
