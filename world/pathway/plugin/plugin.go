// Package plugin registers the pathway world, with its built-in agents, studies,
// commands, auditor, report section and web view. Import it for that effect.
package plugin

import (
	"embed"
	"io/fs"

	"luca/agent"
	"luca/world"
	"luca/world/pathway"
	"luca/world/pathway/bayes"
)

func init() { world.Register(World{}) }

// World is the pathway world with all that surrounds its rules.
type World struct{ pathway.World }

// Agents implements agent.World.
func (World) Agents() []agent.Builtin {
	return []agent.Builtin{
		{Name: "no-experiments", Version: bayes.Version, Agent: bayes.NoExperiments},
		{Name: "sweep", Version: bayes.Version, Agent: bayes.Sweep},
		{Name: "random", Version: bayes.Version, Agent: bayes.Random},
		bayesAgent,
	}
}

//go:embed studies
var studies embed.FS

// Studies holds the world's built-in studies, as studies/NAME.yaml.
func (World) Studies() fs.FS { return studies }
