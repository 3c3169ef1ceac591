package plugin

import (
	"encoding/json"
	"slices"

	"luca/record"
	"luca/world"
	"luca/world/pathway"
)

// Experiments implements world.Experimenter.
func (World) Experiments(tool string, _, result json.RawMessage) (experiments []world.Experiment) {
	var round pathway.Round
	if tool != pathway.ToolRun || json.Unmarshal(result, &round) != nil {
		return nil
	}
	for _, r := range round.Results {
		var held []string
		for _, name := range r.Set.On {
			held = append(held, name+" = on")
		}
		for _, name := range r.Set.Off {
			held = append(held, name+" = off")
		}
		slices.Sort(held)
		experiments = append(experiments, world.Experiment{Interventions: held, Result: record.Encode(r)})
	}
	return experiments
}
