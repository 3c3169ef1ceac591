package baseline

import (
	"context"
	"math"
	"slices"

	"luca/agent"
	"luca/agent/lab"
	"luca/world/organism"
	"luca/world/portable"
)

const (
	// noticeable is the shift by which a gene counts as moving a phenotype.
	noticeable = 0.02
	// dampenShare is the part of a BLOCK's effect that DAMPEN is taken to have.
	dampenShare = 0.6
)

// CausalSweep blocks each gene, boosts the most influential, and adds effects
// in logit space. It diagnoses, and treats, the lock whose opposite verb best
// restores the aberrant phenotypes.
func CausalSweep(ctx context.Context, episode agent.Episode) error {
	l := lab.Open(episode)
	s := newSurvey(l)
	s.sweep(ctx, l.Info.GeneNames, organism.Block)
	s.sweep(ctx, s.byInfluence(), organism.Boost)

	if l.Config.Disease {
		lock := s.likeliestLock()
		l.Diagnose(lock.Target, lock.Type)
		l.Rescue(organism.Interventions{lock.Target: lock.Type.Opposite()})
	}
	l.Predict(func(doses []lab.Dose) (prediction organism.Profile) {
		for p := range prediction {
			sum := logit(l.Rest[p])
			for _, dose := range doses {
				sum += s.logitEffect(dose, p)
			}
			prediction[p] = portable.Sigmoid(sum)
		}
		return prediction
	})
	return l.End()
}

// byInfluence orders the genes by how many phenotypes their BLOCK moved.
func (s survey) byInfluence() []string {
	var ranks [organism.NumPhenotypes + 1][]string
	for _, gene := range s.Info.GeneNames {
		rank := organism.NumPhenotypes
		for p, blocked := range s.reading(gene, organism.Block) {
			if math.Abs(blocked-s.Rest[p]) > noticeable {
				rank--
			}
		}
		ranks[rank] = append(ranks[rank], gene)
	}
	return slices.Concat(ranks[:]...)
}

// likeliestLock is the first whose opposite verb left the aberrant phenotypes
// least far outside their healthy ranges.
func (s survey) likeliestLock() organism.Diagnosis {
	var locks []organism.Diagnosis
	for _, gene := range s.Info.GeneNames {
		locks = append(locks, organism.Diagnosis{Target: gene, Type: organism.LockHigh}, organism.Diagnosis{Target: gene, Type: organism.LockLow})
	}
	return best(locks, func(lock organism.Diagnosis) (closeness float64) {
		treated := s.reading(lock.Target, lock.Type.Opposite())
		for _, p := range s.Aberrant {
			healthy := s.Info.HealthyRanges[s.Info.Phenotypes[p]]
			closeness -= max(0, healthy[0]-treated[p], treated[p]-healthy[1])
		}
		return closeness
	})
}

func (s survey) logitEffect(dose lab.Dose, p int) float64 {
	rest := logit(s.Rest[p])
	if reading, measured := s.readings[dose]; measured {
		return logit(reading[p]) - rest
	}
	blocked := logit(s.reading(dose.Target, organism.Block)[p]) - rest
	if dose.Verb == organism.Boost {
		return -blocked
	}
	return float64(dampenShare * blocked)
}

// logit keeps clipped readings finite.
func logit(p float64) float64 { return portable.Logit(portable.Clamp(p, 0.001, 0.999)) }
