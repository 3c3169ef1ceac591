// Package plugin registers the circuit world, with its built-in agents, study,
// auditor, report section and web view. Import it for that effect.
package plugin

import (
	"embed"
	"io/fs"

	"luca/agent"
	"luca/world"
	"luca/world/circuit"
	"luca/world/circuit/policy"
)

func init() { world.Register(World{}) }

// World is the circuit world with all that surrounds its rules.
type World struct{ circuit.World }

// Agents implements agent.World.
func (World) Agents() []agent.Builtin {
	return []agent.Builtin{
		{Name: "no-experiments", Version: 1, Agent: policy.NoExperiments},
		{Name: "random", Version: 1, Agent: policy.Random},
		{Name: "classical", Version: 1, Agent: policy.Classical},
		reference,
	}
}

//go:embed studies
var studies embed.FS

// Studies holds the world's built-in studies, as studies/NAME.yaml.
func (World) Studies() fs.FS { return studies }
