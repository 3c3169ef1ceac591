// Package policy has the circuit world's agents: the three published
// policies, and a Bayesian reference whose reader and planner can be used
// apart. Its arithmetic is portable, so its records are the same on every CPU.
package policy

import (
	"context"

	"luca/agent"
	"luca/world"
	"luca/world/circuit"
	"luca/world/portable"
)

// NoExperiments predicts by ridge regression on the free reading alone.
func NoExperiments(_ context.Context, episode agent.Episode) error {
	return play(episode, newRidge(), nil)
}

// Random spends the budget uniformly on what is allowed, and predicts by ridge regression.
func Random(_ context.Context, episode agent.Episode) error {
	dice := portable.NewStream(episode.Dice())
	return play(episode, newRidge(), func(left Allowance) int {
		open := left.open()
		return open[dice.Below(len(open))]
	})
}

// Classical runs whichever experiment would most lower the variance of ridge
// regression's predictions, one at a time.
func Classical(_ context.Context, episode agent.Episode) error {
	r := newRidge()
	return play(episode, r, r.greediest)
}

// Bayes follows Plan, and predicts with a Reader.
func Bayes(_ context.Context, episode agent.Episode) error {
	r := NewReader()
	return play(episode, r, func(left Allowance) int { return Plan(r, left)[0] })
}

// An Allowance is what the rules still let an agent run.
type Allowance struct {
	Budget int
	Runs   [circuit.NumActions]int // so far, of each action
}

// Spend notes one run of an action, which is an index into circuit.Actions.
func (a *Allowance) Spend(action int) {
	a.Budget--
	a.Runs[action]++
}

// open lists the actions that have a replicate left.
func (a Allowance) open() []int {
	open := make([]int, 0, circuit.NumActions)
	for action, runs := range a.Runs {
		if runs < circuit.MaxReplicates {
			open = append(open, action)
		}
	}
	return open
}

// best returns the first of the open actions with the highest merit.
func (a Allowance) best(merit func(action int) float64) (winner int, highest float64) {
	for i, action := range a.open() {
		if m := merit(action); i == 0 || m > highest {
			winner, highest = action, m
		}
	}
	return winner, highest
}

type estimator interface {
	Observe(circuit.Observation)
	Predict() circuit.Matrix
}

var actions = circuit.Actions()

// play spends the budget as choose says, unless it is nil, and then predicts.
func play(episode agent.Episode, e estimator, choose func(Allowance) int) error {
	info, err := agent.Ask[circuit.Info](episode, circuit.ToolObserve, nil)
	if err != nil {
		return err
	}
	e.Observe(info.Initial[0])
	for left := (Allowance{Budget: info.BudgetRemaining}); choose != nil && left.Budget > 0; {
		action := choose(left)
		m, err := agent.Ask[circuit.Measurement](episode, circuit.ToolExperiment, circuit.Experiment{ActionID: actions[action].ID})
		if err != nil {
			return err
		}
		e.Observe(m.Observation)
		left.Spend(action)
	}
	_, err = agent.Ask[world.Ended](episode, circuit.ToolPredict, circuit.Prediction{Prediction: e.Predict()})
	return err
}
