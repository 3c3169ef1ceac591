package plugin_test

import (
	"testing"

	"luca/world/circuit/plugin"
	"luca/world/worldtest"
)

var suite = worldtest.Suite{World: plugin.World{}}

func TestWorld(t *testing.T) { suite.Run(t) }

func FuzzCall(f *testing.F) { suite.Fuzz(f) }
