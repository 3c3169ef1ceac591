// Package baseline has the paper's three simple agents for the organism world.
// Their arithmetic is portable, so their records are the same on every CPU.
package baseline

import (
	"context"
	"math"

	"luca/agent"
	"luca/agent/lab"
	"luca/world/organism"
	"luca/world/portable"
)

// Random runs no experiment, predicts 0.5, and diagnoses and treats at random.
func Random(_ context.Context, episode agent.Episode) error {
	l := lab.Open(episode)
	dice := portable.NewStream(episode.Dice())
	gene := func() string { return l.Info.GeneNames[dice.Below(len(l.Info.GeneNames))] }
	l.Diagnose(gene(), organism.FaultTypes()[dice.Below(3)])
	l.Rescue(organism.Interventions{gene(): organism.GeneVerbs()[dice.Below(3)]})
	l.Predict(func([]lab.Dose) organism.Profile { return organism.Profile{0.5, 0.5, 0.5} })
	return l.End()
}

// Heuristic blocks each gene once and adds the effects. It diagnoses, as locked
// high, the gene that moves the aberrant phenotypes most.
func Heuristic(ctx context.Context, episode agent.Episode) error {
	l := lab.Open(episode)
	s := newSurvey(l)
	s.sweep(ctx, l.Info.GeneNames, organism.Block)

	suspect := best(l.Info.GeneNames, func(gene string) (moved float64) {
		for _, p := range l.Aberrant {
			moved += math.Abs(s.reading(gene, organism.Block)[p] - l.Rest[p])
		}
		return moved
	})
	l.Diagnose(suspect, organism.LockHigh)
	l.Rescue(organism.Interventions{suspect: organism.Block})

	l.Predict(func(doses []lab.Dose) organism.Profile {
		sum := l.Rest
		for _, dose := range doses {
			for p, blocked := range s.reading(dose.Target, organism.Block) {
				if dose.Verb == organism.Boost {
					sum[p] -= blocked - l.Rest[p]
				} else {
					sum[p] += blocked - l.Rest[p]
				}
			}
		}
		return sum
	})
	return l.End()
}
