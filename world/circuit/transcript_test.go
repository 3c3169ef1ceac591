package circuit_test

import (
	"testing"

	"luca/agent"
	"luca/episode"
	"luca/record"
	"luca/world/circuit"
	"luca/world/circuit/policy"
)

func TestATranscriptIsDecoded(t *testing.T) {
	env, err := episode.NewEnv(circuit.World{}, nil, nil, "", episode.Secret{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := env.Play(t.Context(), agent.Builtin{Name: "bayes", Agent: policy.Bayes}, 0)
	if err != nil {
		t.Fatal(err)
	}
	got, err := circuit.Decode(append([]record.Call{{Tool: circuit.ToolExperiment, Refused: true}}, r.Calls...))
	if err != nil || len(got.Readings) != circuit.DefaultBudget || got.Readings[0].Call != 2 {
		t.Fatalf("got %+v, %v", got, err)
	}
	reader := policy.NewReader()
	reader.Observe(*got.Initial)
	for _, reading := range got.Readings {
		reader.Observe(reading.Observation)
	}
	if reader.Predict() != *got.Prediction {
		t.Error("the readings do not give the prediction that was made from them")
	}
}
