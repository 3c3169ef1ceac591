package plugin

import (
	"encoding/json"
	"strings"

	"luca/world"
	"luca/world/circuit"
)

// Experiments implements world.Experimenter.
func (World) Experiments(tool string, _, result json.RawMessage) []world.Experiment {
	var measured circuit.Measurement
	if tool != circuit.ToolExperiment || json.Unmarshal(result, &measured) != nil {
		return nil
	}
	experiment := world.Experiment{Result: result}
	if clamps := measured.Query.String(); clamps != "" {
		experiment.Interventions = strings.Split(clamps, ", ")
	}
	return []world.Experiment{experiment}
}
