package circuit

import (
	"encoding/json"
	"fmt"

	"luca/record"
)

// A Transcript is what an agent did in an episode.
type Transcript struct {
	Initial    *Observation // the free reading, or nil if it was never asked for
	Readings   []Reading
	Prediction *Matrix // nil if none was made
}

// A Reading is the result of one experiment.
type Reading struct {
	Observation
	Call int // its index in the calls
}

// Decode reads the calls of an episode, which need not have ended.
func Decode(calls []record.Call) (t Transcript, err error) {
	for i, call := range calls {
		if call.Refused {
			continue
		}
		switch call.Tool {
		case ToolObserve:
			var info Info
			err = json.Unmarshal(call.Result, &info)
			t.Initial = &info.Initial[0]
		case ToolExperiment:
			reading := Reading{Call: i}
			err = json.Unmarshal(call.Result, &reading.Observation)
			t.Readings = append(t.Readings, reading)
		case ToolPredict:
			var read Prediction
			err = json.Unmarshal(call.Read, &read)
			t.Prediction = &read.Prediction
		}
		if err != nil {
			return t, fmt.Errorf("call %d: %w", i+1, err)
		}
	}
	return t, nil
}
