package organism

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"luca/record"
	"luca/world/toolargs"
)

// Arguments spells a call as its tool's schema does, with lists for an
// Experiment's and a Prediction's maps. Any other message is its own arguments.
func Arguments(message any) any {
	type dose struct {
		Target string `json:"target"`
		Type   Verb   `json:"type"`
	}
	type value struct {
		Phenotype string  `json:"phenotype"`
		Value     float64 `json:"value"`
	}
	switch m := message.(type) {
	case Experiment:
		doses := make([]dose, 0, len(m.Interventions))
		for target, verb := range m.Interventions {
			doses = append(doses, dose{target, verb})
		}
		slices.SortFunc(doses, func(a, b dose) int { return strings.Compare(a.Target, b.Target) })
		return struct {
			Interventions []dose `json:"interventions"`
		}{doses}
	case Prediction:
		var values []value
		for _, label := range slices.Sorted(maps.Keys(m.Prediction)) {
			values = append(values, value{label, m.Prediction[label]})
		}
		return struct {
			TaskID     string  `json:"task_id"`
			Prediction []value `json:"prediction"`
		}{m.TaskID, values}
	}
	return message
}

// Spell implements world.Speller.
func (World) Spell(tool string, arguments, read json.RawMessage) json.RawMessage {
	switch tool {
	case ToolExperiment, ToolRescue:
		return respell[Experiment](read)
	case ToolPredict:
		return respell[Prediction](read)
	case ToolHypothesis:
		parsed, _ := toolargs.Parse(arguments)
		if text, err := texts(parsed, textField); err == nil {
			return record.Encode(map[string]string{textField[0]: text[0]})
		}
	}
	return nil
}

func respell[Message any](read json.RawMessage) json.RawMessage {
	var message Message
	if json.Unmarshal(read, &message) != nil {
		return nil
	}
	return record.Encode(Arguments(message))
}
