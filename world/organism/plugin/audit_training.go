package plugin

import (
	"math"

	"luca/audit"
	"luca/record"
	"luca/world"
	"luca/world/organism"
)

// Novel is asked only for step rewards, which need speed more than the last decimal.
func (a *auditor) Novel(reply world.Reply) (world.Reply, bool) {
	a.Reader.Quick = true
	interventions, _, _ := organism.Measured(reply)
	experiment := string(record.Encode(interventions))
	novel := len(interventions) > 0 && !a.run[experiment]
	a.run[experiment] = true
	return reply, novel
}

// Potential is the mean of the reader's scaled log beliefs in the fault and in
// the tasks' answers, as far as each is asked.
func (a *auditor) Potential() float64 {
	var sum, parts float64
	if c := a.Config; c.Diagnose || c.Rescue {
		// A belief spread evenly over the faults is then about halfway up.
		faults := float64(2*c.Genes + c.NumSignals())
		sum, parts = logBelief(*a.faultBelief(), 1/(faults*faults)), 1
	}
	if a.Config.Predict {
		for _, task := range a.truth.Tasks {
			chances, _ := a.Reader.Within(task.Interventions, task.Phenotypes) // which the world spelt
			for _, chance := range chances {
				sum += logBelief(chance, 0.01) / float64(len(chances)*len(a.truth.Tasks))
			}
		}
		parts++
	}
	return sum / max(parts, 1)
}

// logBelief rises with the log of a probability, from 0 at floor and below, to 1.
func logBelief(probability, floor float64) float64 {
	return 1 - math.Log(min(max(probability, floor), 1))/math.Log(floor)
}

func (a *auditor) Advise() (audit.Advice, error) {
	call, err := a.Next()
	if err != nil {
		return audit.Advice{}, err
	}
	advice := audit.Advice{Tool: call.Tool, Arguments: []byte("{}"), Reason: call.Reason()}
	if call.Message != nil {
		advice.Arguments = record.Encode(organism.Arguments(call.Message))
	}
	return advice, nil
}
