package plugin_test

import (
	"testing"

	"luca/world"
	"luca/world/pathway/plugin"
	"luca/world/worldtest"
)

var suite = worldtest.Suite{
	World:    plugin.World{},
	Examples: map[string]world.Settings{"easy": {"tier": "easy"}, "loops": {"genes": "5", "feedback": "0.4", "noise": "0.05"}},
	Small:    []world.Settings{{"genes": "3", "budget": "1"}, {"genes": "4", "budget": "2"}},
	More: []world.Settings{
		{"genes": "3"}, {"genes": "24", "feedback": "0.25"}, {"genes": "256"}, {"tier": "hard", "genes": "12", "rounds": "1"},
	},
}

func TestWorld(t *testing.T) { suite.Run(t) }

func FuzzCall(f *testing.F) { suite.Fuzz(f) }
