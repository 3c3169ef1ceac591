package bayes

import (
	"context"

	"luca/agent"
	"luca/world"
	"luca/world/pathway"
	"luca/world/portable"
)

// Version rises with any change to the play of these agents.
const Version = 1

// RoundSize spreads a budget evenly over the rounds. It is 0 when either is spent.
func RoundSize(budget, rounds int) int {
	if rounds == 0 {
		return 0
	}
	return (budget + rounds - 1) / rounds
}

// Play is the reference: it plans each round from all that it has read.
func Play(ctx context.Context, episode agent.Episode) error {
	return play(ctx, episode, func(r *Reader, n int) (pathway.Plate, error) { return r.Plan(ctx, n) })
}

// NoExperiments answers from the prior.
func NoExperiments(ctx context.Context, episode agent.Episode) error { return play(ctx, episode, nil) }

// Random sets the signals at random, and holds as many random genes as it may.
func Random(ctx context.Context, episode agent.Episode) error {
	dice := portable.NewStream(episode.Dice())
	return play(ctx, episode, func(r *Reader, n int) (plate pathway.Plate, _ error) {
		for range n {
			plate.Experiments = append(plate.Experiments, r.experiment(r.randomDesign(dice, r.info.Holds)))
		}
		return plate, nil
	})
}

// Sweep holds each gene alone, in turn, under random signals. Each pass holds a gene at the other value.
func Sweep(ctx context.Context, episode agent.Episode) error {
	dice := portable.NewStream(episode.Dice())
	return play(ctx, episode, func(r *Reader, n int) (plate pathway.Plate, _ error) {
		for i := r.experiments; i < r.experiments+n; i++ {
			d, gene := r.randomDesign(dice, 0), i%r.genes
			d.holds = []literal{{node: uint16(gene), not: -int8((gene + i/r.genes) % 2)}}
			plate.Experiments = append(plate.Experiments, r.experiment(d))
		}
		return plate, nil
	})
}

// play spends the budget as choose says, unless it is nil, and then submits the reader's answer.
func play(ctx context.Context, episode agent.Episode, choose func(r *Reader, n int) (pathway.Plate, error)) error {
	info, err := agent.Ask[pathway.Info](episode, pathway.ToolInfo, nil)
	if err != nil {
		return err
	}
	r := NewReader(info)
	for n := RoundSize(info.BudgetRemaining, info.RoundsRemaining); n > 0 && choose != nil; {
		plate, err := choose(r, n)
		if err != nil {
			return err
		}
		round, err := agent.Ask[pathway.Round](episode, pathway.ToolRun, plate)
		if err == nil {
			err = r.Observe(ctx, round.Results)
		}
		if err != nil {
			return err
		}
		n = RoundSize(round.BudgetRemaining, round.RoundsRemaining)
	}
	answer, _ := r.Answer()
	_, err = agent.Ask[world.Ended](episode, pathway.ToolSubmit, answer.Model())
	return err
}
