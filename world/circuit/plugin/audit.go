package plugin

import (
	"fmt"

	"luca/agent"
	"luca/audit"
	"luca/record"
	"luca/world"
	"luca/world/circuit"
	"luca/world/circuit/policy"
)

var reference = agent.Builtin{Name: "bayes", Version: policy.BayesVersion, Agent: policy.Bayes}

// Reference implements audit.World.
func (World) Reference() audit.Reference {
	return audit.Reference{Agent: reference, NewAuditor: newAuditor, Caveat: "It knows the circuit's equations and prior, as every agent does."}
}

// An auditor gives the reader the free reading, whether or not the agent looked
// at it, and then each of the agent's measurements.
type auditor struct {
	reader   *policy.Reader
	left     policy.Allowance
	observed bool           // the agent has called observe_initial
	targets  circuit.Matrix // for judging alone
}

func newAuditor(_ world.Brief, episode world.Episode) audit.Auditor {
	info := episode.Call(circuit.ToolObserve, nil).Result.(circuit.Info)
	a := &auditor{reader: policy.NewReader(), left: policy.Allowance{Budget: info.Budget}, targets: episode.Clone().End().Truth.(circuit.Truth).Targets}
	a.reader.Observe(info.Initial[0])
	return a
}

func (a *auditor) Observe(reply world.Reply) error {
	switch result := reply.Result.(type) {
	case circuit.Info:
		a.observed = true
	case circuit.Measurement:
		a.reader.Observe(result.Observation)
		a.left.Spend(result.Query.Action())
	}
	return nil
}

func (a *auditor) Value(reply world.Reply) (*record.Step, error) {
	if _, measured := reply.Result.(circuit.Measurement); !measured {
		return nil, a.Observe(reply)
	}
	before, best := a.reader.Bits(), policy.BestGain(a.reader, a.left)
	err := a.Observe(reply)
	return &record.Step{Gain: a.reader.Bits() - before, Best: best}, err
}

func (a *auditor) Scores() (world.Scores, error) {
	return world.Scores{circuit.ScoreReward: a.Potential()}, nil
}

func (a *auditor) Novel(reply world.Reply) (world.Reply, bool) {
	m, measured := reply.Result.(circuit.Measurement)
	return reply, measured && a.left.Runs[m.Query.Action()] == 0
}

// Potential is the reward of the reader's prediction.
func (a *auditor) Potential() float64 {
	reward, _ := circuit.Score(a.reader.Predict(), a.targets)
	return reward
}

func (a *auditor) Advise() (audit.Advice, error) {
	if !a.observed {
		return audit.Advice{Tool: circuit.ToolObserve, Arguments: []byte("{}"), Reason: "I know only the prior, so I take the free reading first."}, nil
	}
	mean, deviation := a.reader.Posterior()
	belief := describe(deviation)
	if a.left.Budget == 0 {
		return audit.Advice{
			Tool: circuit.ToolPredict, Arguments: record.Encode(circuit.Prediction{Prediction: mean}),
			Reason: belief + ", and the budget is spent, so I submit the posterior means.",
		}, nil
	}
	action := circuit.Actions()[policy.Plan(a.reader, a.left)[0]]
	return audit.Advice{
		Tool: circuit.ToolExperiment, Arguments: record.Encode(circuit.Experiment{ActionID: action.ID}),
		Reason: fmt.Sprintf("%s, so I clamp %s, the most informative step of my best plan for the budget of %d that is left.", belief, action.Query, a.left.Budget),
	}, nil
}

// describe names the prediction that the reader is least sure of.
func describe(deviation circuit.Matrix) string {
	var query, node int
	for i, pair := range deviation {
		for j, sd := range pair {
			if sd > deviation[query][node] {
				query, node = i, j
			}
		}
	}
	return fmt.Sprintf("I am least sure of %c at %s, with a standard deviation of %.3f", "xy"[node], circuit.Queries()[query], deviation[query][node])
}
