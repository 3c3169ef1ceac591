package audit

import (
	"context"
	"slices"

	"luca/record"
	"luca/world"
	"luca/world/circuit"
	"luca/world/circuit/policy"
)

// rereadCircuit gives the reader the free reading, whether or not the agent
// looked at it, and then each of the agent's measurements.
func rereadCircuit(_ context.Context, p *replay, audit *record.Audit) (world.Scores, error) {
	info := p.Call(circuit.ToolObserve, nil).Result.(circuit.Info)
	reader, left := policy.NewReader(), policy.Allowance{Budget: info.Budget}
	reader.Observe(info.Initial[0])
	for i, reply := range p.replies() {
		if m, ok := reply.Result.(circuit.Measurement); ok {
			before, best := reader.Bits(), policy.BestGain(reader, left)
			reader.Observe(m.Observation)
			left.Spend(slices.IndexFunc(info.Experiments[:], func(a circuit.Action) bool { return a.Query == m.Query }))
			audit.Steps = append(audit.Steps, record.Step{Call: i, Gain: reader.Bits() - before, Best: best})
		}
	}
	reward, _ := circuit.Score(reader.Predict(), p.truth().(circuit.Truth).Targets)
	return world.Scores{circuit.ScoreReward: reward}, nil
}
