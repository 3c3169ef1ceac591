package plugin

import (
	"context"

	"luca/vector"
	"luca/world"
	"luca/world/circuit"
)

const (
	// submit is the choice that follows the experiments.
	submit = circuit.NumActions
	// readingLimit is beyond what noise can add to a tanh.
	readingLimit = 2
)

type arrays struct {
	experiment *vector.Array[int32]
	prediction *vector.Array[float64]
	mask       *vector.Array[int8]

	initial, readings, runs, last, remaining *vector.Array[float32]
	coefficients, targets                    *vector.Array[float64]
}

// VectorDefaults implements vector.World.
func (World) VectorDefaults() world.Settings { return nil }

// Vector implements vector.World.
func (World) Vector(c world.Condition, l *vector.Layout) (vector.Start, error) {
	budget, matrix := c.Brief().Budget, []int{circuit.NumQueries, 2}
	observe := func(name string, low, high int, shape ...int) *vector.Array[float32] {
		return vector.Declare[float32](l, vector.Field{Role: vector.Observation, Name: name, Shape: shape, Low: float64(low), High: float64(high)})
	}
	a := &arrays{
		experiment: vector.Declare[int32](l, vector.Field{Role: vector.Action, Name: "experiment", Choices: []int{submit + 1}}),
		prediction: vector.Declare[float64](l, vector.Field{Role: vector.Action, Name: "prediction", Shape: matrix, Low: -1, High: 1}),
		mask:       vector.Declare[int8](l, vector.Field{Role: vector.Mask, Name: "experiment", Shape: []int{submit + 1}}),

		initial:   observe("initial_reading", -readingLimit, readingLimit, 2),
		readings:  observe("readings", -readingLimit, readingLimit, circuit.NumActions, 2),
		runs:      observe("runs", 0, circuit.MaxReplicates, circuit.NumActions),
		last:      observe("last_reading", -readingLimit, readingLimit, 2),
		remaining: observe("budget_remaining", 0, max(budget, 1), 1),

		coefficients: vector.Declare[float64](l, vector.Field{Role: vector.Truth, Name: "coefficients", Shape: []int{7}}),
		targets:      vector.Declare[float64](l, vector.Field{Role: vector.Truth, Name: "targets", Shape: matrix}),
	}
	return func(ctx context.Context, row int, key world.Key) (vector.Episode, error) {
		opened, err := c.Open(ctx, key)
		if err != nil {
			return nil, err
		}
		e := &vectorEpisode{a, row, opened.(circuit.Referee)}
		for i, value := range e.referee.Initial().Values {
			a.initial.Row(row)[i] = float32(value)
		}
		*a.remaining.At(row) = float32(budget)
		a.mask.Row(row)[submit] = 1
		e.updateMask(0, submit)
		return e, nil
	}, nil
}

type vectorEpisode struct {
	*arrays
	row     int
	referee circuit.Referee
}

func (e *vectorEpisode) Step() vector.Result {
	action := int(*e.experiment.At(e.row))
	if action == submit {
		return e.predict()
	}
	m, err := e.referee.Run(action)
	if err != nil {
		return vector.Refused
	}
	runs, mean, last := e.runs.Row(e.row), e.readings.Row(e.row)[2*action:], e.last.Row(e.row)
	runs[action]++
	for i, value := range m.Values {
		last[i] = float32(value)
		mean[i] += (last[i] - mean[i]) / runs[action]
	}
	*e.remaining.At(e.row) = float32(m.BudgetRemaining)
	if m.BudgetRemaining > 0 {
		e.updateMask(action, action+1)
	} else {
		e.updateMask(0, submit)
	}
	return vector.Accepted
}

func (e *vectorEpisode) updateMask(from, to int) {
	mask := e.mask.Row(e.row)
	for action := from; action < to; action++ {
		mask[action] = 0
		if e.referee.Allows(action) {
			mask[action] = 1
		}
	}
}

func (e *vectorEpisode) predict() vector.Result {
	var answer circuit.Matrix
	for i := range answer {
		answer[i] = circuit.Pair(e.prediction.Row(e.row)[2*i:])
	}
	if e.referee.Predict(answer) != nil {
		return vector.Refused
	}
	return vector.Done
}

func (e *vectorEpisode) End() world.Scores {
	scores, truth := e.referee.Reveal()
	c := truth.Coefficients
	copy(e.coefficients.Row(e.row), []float64{c.BX, c.WU, c.WV, c.BY, c.WX, c.YU, c.YV})
	for i, pair := range truth.Targets {
		copy(e.targets.Row(e.row)[2*i:], pair[:])
	}
	return scores
}
