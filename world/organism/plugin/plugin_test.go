package plugin_test

import (
	"testing"

	"luca/world"
	"luca/world/organism/plugin"
	"luca/world/worldtest"
)

var suite = worldtest.Suite{
	World:    plugin.World{},
	Examples: map[string]world.Settings{"healthy": {"mode": "healthy"}, "disease": {"mode": "disease"}},
	More: []world.Settings{
		{"genes": "10", "tier": "hard", "mode": "disease"}, {"genes": "160", "tier": "hard", "mode": "disease"}, {"genes": "2001", "tier": "hard", "mode": "disease"},
	},
}

func TestWorld(t *testing.T) { suite.Run(t) }

func FuzzCall(f *testing.F) { suite.Fuzz(f) }
