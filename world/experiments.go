package world

import "encoding/json"

// An Experiment is one measurement, as a row of a table has it.
type Experiment struct {
	Interventions []string // each in a few words, such as "x = 1"
	Result        json.RawMessage
}

// An Experimenter is a world that can say which experiments a stored call made.
type Experimenter interface {
	// Experiments is given the Reply to a call that was carried out, as JSON.
	Experiments(tool string, read, result json.RawMessage) []Experiment
}

// Experiments asks an Experimenter. In any other world, each call that has a Read counts as one.
func Experiments(w World, tool string, read, result json.RawMessage) []Experiment {
	if w, ok := w.(Experimenter); ok {
		return w.Experiments(tool, read, result)
	}
	if read == nil {
		return nil
	}
	return []Experiment{{Interventions: []string{string(read)}, Result: result}}
}
