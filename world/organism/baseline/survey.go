package baseline

import (
	"context"
	"math"

	"luca/agent/lab"
	"luca/world/organism"
)

// A survey holds single-gene readings.
type survey struct {
	*lab.Lab
	readings map[lab.Dose]organism.Profile
}

func newSurvey(l *lab.Lab) survey {
	return survey{l, make(map[lab.Dose]organism.Profile, min(l.Budget(), 2*len(l.Info.GeneNames)))}
}

// sweep measures each gene in turn, while there is budget beyond one rescue.
func (s survey) sweep(ctx context.Context, genes []string, verb organism.Verb) {
	reserve := 0
	if s.Config.Rescue {
		reserve = 1
	}
	for _, gene := range genes {
		if s.Budget() <= reserve || s.Stopped(ctx) {
			return
		}
		s.readings[lab.Dose{Target: gene, Verb: verb}] = s.Measure(organism.Interventions{gene: verb})
	}
}

// reading is the resting profile for what has not been measured.
func (s survey) reading(gene string, verb organism.Verb) organism.Profile {
	if reading, ok := s.readings[lab.Dose{Target: gene, Verb: verb}]; ok {
		return reading
	}
	return s.Rest
}

// best returns the first of the candidates with the highest merit.
func best[T any](candidates []T, merit func(T) float64) (winner T) {
	highest := math.Inf(-1)
	for _, candidate := range candidates {
		if m := merit(candidate); m > highest {
			winner, highest = candidate, m
		}
	}
	return winner
}
