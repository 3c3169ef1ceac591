package plugin

import (
	"fmt"
	"strconv"

	"luca/world"
)

// Levels implements world.Ladder.
func (World) Levels() (levels []world.Level) {
	for _, rung := range []struct {
		genes    int
		baseline float64
	}{{3, 0.62}, {8, 0.61}, {16, 0.49}, {48, 0.37}, {144, 0.32}} {
		levels = append(levels, world.Level{
			Name: fmt.Sprint("pathway-", rung.genes), Stage: world.FindModel, BaselineAgent: "sweep", Baseline: rung.baseline,
			Settings: world.Settings{"genes": strconv.Itoa(rung.genes)}, Help: fmt.Sprintf("find the rules of %d genes", rung.genes),
		})
	}
	return levels
}
