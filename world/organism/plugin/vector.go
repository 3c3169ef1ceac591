package plugin

import (
	"context"
	"errors"
	"slices"

	"luca/vector"
	"luca/world"
	"luca/world/organism"
)

var geneVerbs, signalVerbs = organism.GeneVerbs(), organism.SignalVerbs()

// arrays know a target by its place among the listed genes and then the signals.
type arrays struct {
	genes, signals int

	interventions *vector.Array[int8]  // by target: 0, or 1 + the verb's index
	diagnosis     *vector.Array[int32] // 0 to experiment, or 1 + an index into faults
	mask          *vector.Array[int8]
	faults        []organism.Fault

	baseline, modes, readings, runs, last, settled, remaining *vector.Array[float32]
	trueDiagnosis, trueTarget                                 *vector.Array[int64]
}

// VectorDefaults implements vector.World.
func (World) VectorDefaults() world.Settings {
	return world.Settings{"mode": "disease", "tasks": "diagnose"}
}

// Vector implements vector.World.
func (World) Vector(condition world.Condition, l *vector.Layout) (vector.Start, error) {
	c := condition.(*organism.Condition)
	if c.Predict || c.Rescue {
		return nil, errors.New("the organism's vector environment asks for a diagnosis alone: leave out mode and tasks")
	}
	a := declare(c.Config, l)
	return func(ctx context.Context, row int, key world.Key) (vector.Episode, error) {
		opened, err := c.Open(ctx, key)
		if err != nil {
			return nil, err
		}
		referee := opened.(organism.Referee)
		e := &vectorEpisode{arrays: a, row: row, referee: referee, targets: referee.Targets()}
		e.begin(referee.Info())
		return e, nil
	}, nil
}

func declare(c organism.Config, l *vector.Layout) *arrays {
	a := &arrays{genes: c.Genes - c.NumLatent(), signals: c.NumSignals()}
	targets := a.genes + a.signals
	choices := make([]int, targets)
	for i := range targets {
		choices[i] = 1 + len(a.verbs(i))
		if target := organism.Target(i); i < a.genes {
			a.faults = append(a.faults, organism.Fault{Target: target, Type: organism.LockHigh}, organism.Fault{Target: target, Type: organism.LockLow})
		} else {
			a.faults = append(a.faults, organism.Fault{Target: target, Type: organism.Persist})
		}
	}
	a.interventions = vector.Declare[int8](l, vector.Field{Role: vector.Action, Name: "interventions", Shape: []int{targets}, Choices: choices})
	a.diagnosis = vector.Declare[int32](l, vector.Field{Role: vector.Action, Name: "diagnosis", Choices: []int{1 + len(a.faults)}})
	a.mask = vector.Declare[int8](l, vector.Field{Role: vector.Mask, Name: "diagnosis", Shape: []int{1 + len(a.faults)}})

	observe := func(name string, low, high int, shape ...int) *vector.Array[float32] {
		return vector.Declare[float32](l, vector.Field{Role: vector.Observation, Name: name, Shape: shape, Low: float64(low), High: float64(high)})
	}
	a.baseline = observe("baseline", 0, 1, organism.NumPhenotypes)
	a.modes = observe("signal_modes", -1, 1, a.signals)
	a.readings = observe("readings", 0, 1, targets, len(geneVerbs), organism.NumPhenotypes)
	a.runs = observe("runs", 0, max(c.Budget, 1), targets, len(geneVerbs))
	a.last = observe("last_reading", 0, 1, organism.NumPhenotypes)
	a.settled = observe("last_settled", 0, 1, 1)
	a.remaining = observe("budget_remaining", 0, max(c.Budget, 1), 1)

	a.trueDiagnosis = vector.Declare[int64](l, vector.Field{Role: vector.Truth, Name: "diagnosis"})
	a.trueTarget = vector.Declare[int64](l, vector.Field{Role: vector.Truth, Name: "target"})
	return a
}

func (a *arrays) verbs(target int) []organism.Verb {
	if target < a.genes {
		return geneVerbs
	}
	return signalVerbs
}

type vectorEpisode struct {
	*arrays
	row     int
	referee organism.Referee
	targets []organism.Target
	budget  int // that remains
}

func (e *vectorEpisode) begin(info organism.Info) {
	for i, label := range info.Phenotypes {
		e.baseline.Row(e.row)[i] = float32(info.Baseline[label])
	}
	for i, signal := range info.Signals {
		e.modes.Row(e.row)[i] = 1
		if signal.Mode == organism.Inhibits {
			e.modes.Row(e.row)[i] = -1
		}
	}
	mask := e.mask.Row(e.row)
	for i := range mask {
		mask[i] = 1
	}
	e.setBudget(info.BudgetRemaining)
}

func (e *vectorEpisode) setBudget(remaining int) {
	e.budget = remaining
	*e.remaining.At(e.row), *e.mask.At(e.row) = float32(remaining), int8(min(remaining, 1))
}

func (e *vectorEpisode) Step() vector.Result {
	choice := *e.diagnosis.At(e.row)
	if choice == 0 {
		return e.experiment()
	}
	fault := e.faults[choice-1]
	fault.Target = e.targets[fault.Target]
	if e.referee.Diagnose(fault) != nil {
		return vector.Refused
	}
	return vector.Done
}

func (e *vectorEpisode) experiment() vector.Result {
	var doses []organism.Dose
	var cell int // of the last dose, in runs
	for i, choice := range e.interventions.Row(e.row) {
		if choice != 0 {
			doses = append(doses, organism.Dose{Target: e.targets[i], Verb: e.verbs(i)[choice-1]})
			cell = i*len(geneVerbs) + int(choice-1)
		}
	}
	reading, settled, err := e.referee.Run(doses)
	if err != nil {
		return vector.Refused
	}
	last := e.last.Row(e.row)
	for i, value := range reading {
		last[i] = float32(value)
	}
	*e.settled.At(e.row) = 0
	if settled {
		*e.settled.At(e.row) = 1
	}
	if len(doses) == 1 {
		runs, mean := e.runs.Row(e.row), e.readings.Row(e.row)[cell*len(last):]
		runs[cell]++
		for i, value := range last {
			mean[i] += (value - mean[i]) / runs[cell]
		}
	}
	e.setBudget(e.budget - 1)
	return vector.Accepted
}

func (e *vectorEpisode) End() world.Scores {
	scores, fault := e.referee.Reveal()
	listed := organism.Fault{Target: organism.Target(slices.Index(e.targets, fault.Target)), Type: fault.Type}
	*e.trueDiagnosis.At(e.row), *e.trueTarget.At(e.row) = int64(1+slices.Index(e.faults, listed)), int64(listed.Target)
	return scores
}
