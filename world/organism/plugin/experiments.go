package plugin

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"luca/world"
	"luca/world/organism"
)

// Experiments implements world.Experimenter. A test of a rescue is one too.
func (World) Experiments(tool string, read, result json.RawMessage) []world.Experiment {
	var asked organism.Experiment
	if tool != organism.ToolExperiment && tool != organism.ToolRescue || json.Unmarshal(read, &asked) != nil {
		return nil
	}
	experiment := world.Experiment{Result: result}
	for _, target := range slices.Sorted(maps.Keys(asked.Interventions)) {
		experiment.Interventions = append(experiment.Interventions, fmt.Sprint(target, " = ", asked.Interventions[target]))
	}
	return []world.Experiment{experiment}
}
