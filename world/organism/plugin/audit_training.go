package plugin

import (
	"math"
	"slices"

	"luca/audit"
	"luca/record"
	"luca/world"
	"luca/world/organism"
)

const faultPart = "fault"

// Novel is asked only for step rewards, which need speed more than the last decimal.
func (a *auditor) Novel(reply world.Reply) (world.Reply, bool) {
	a.Reader.Quick, a.Reader.Steady = true, true
	switch read := reply.Read.(type) {
	case organism.Diagnosis:
		a.settled[faultPart] = a.faultPotential()
	case organism.Prediction:
		i := slices.IndexFunc(a.truth.Tasks, func(task organism.TrueTask) bool { return task.TaskID == read.TaskID })
		a.settled[read.TaskID] = a.taskPotential(a.truth.Tasks[i])
	}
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
	if a.Config.Diagnose || a.Config.Rescue {
		sum, parts = a.faultPotential(), 1
	}
	if a.Config.Predict {
		for _, task := range a.truth.Tasks {
			sum += a.taskPotential(task) / float64(len(a.truth.Tasks))
		}
		parts++
	}
	return sum / max(parts, 1)
}

func (a *auditor) faultPotential() float64 {
	if potential, answered := a.settled[faultPart]; answered {
		return potential
	}
	// A belief spread evenly over the faults is then about halfway up.
	faults := float64(2*a.Config.Genes + a.Config.NumSignals())
	return logBelief(*a.faultBelief(a.Reader), 1/(faults*faults))
}

func (a *auditor) taskPotential(task organism.TrueTask) (mean float64) {
	if potential, answered := a.settled[task.TaskID]; answered {
		return potential
	}
	chances, _ := a.Reader.Within(task.Interventions, task.Phenotypes) // which the world spelt
	for _, chance := range chances {
		mean += logBelief(chance, 0.01) / float64(len(chances))
	}
	return mean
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
