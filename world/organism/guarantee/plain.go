package guarantee

import (
	"math"
	"slices"

	"luca/world/organism"
)

// PlainSolve settles an organism from its resting state by the equations as
// they are written. It shares no code with the tuned solver, which it checks.
func PlainSolve(o *organism.Organism, doses ...organism.Dose) (profile organism.Profile, settled bool) {
	for _, damping := range []float64{0, 0.5} {
		var state []float64
		state, settled = iterate(o, doses, damping)
		if !settled {
			continue
		}
		for i, p := range o.Phenotypes {
			profile[i] = logistic(o.Gain * (p.Bias + dot(p.Terms, state)))
		}
		break
	}
	return profile, settled
}

func iterate(o *organism.Organism, doses []organism.Dose, damping float64) (state []float64, settled bool) {
	verbs := make([]organism.Verb, len(o.Genes)+len(o.Signals))
	stuck := slices.Clone(verbs)
	if o.Fault != nil {
		stuck[o.Fault.Target] = o.Fault.Type.Mimic()
	}
	for _, dose := range doses {
		verbs[dose.Target] = dose.Verb
	}
	signals := make([]float64, len(o.Genes))
	for i, s := range o.Signals {
		level := s.Strength * obey(obey(1, stuck[len(o.Genes)+i]), verbs[len(o.Genes)+i])
		if s.Inhibits {
			level = -level
		}
		for _, gene := range s.Targets {
			signals[gene] += level
		}
	}

	state, next := slices.Clone(o.Rest), make([]float64, len(o.Genes))
	for i := range state {
		state[i] = obey(state[i], verbs[i])
	}
	for range 4 * organism.MaxSteps {
		step := 0.0
		for i := range o.Genes {
			gene := &o.Genes[i]
			level := obey(obey(logistic(o.Steepness*(dot(gene.Inputs, state)+signals[i]+gene.Bias)), stuck[i]), verbs[i])
			step = max(step, math.Abs(level-state[i]))
			next[i] = damping*state[i] + (1-damping)*level
		}
		state, next = next, state
		if step < 1e-11 {
			return state, true
		}
	}
	return state, false
}

// obey is a gene's level, or a signal's multiplier, under a verb or none.
func obey(level float64, verb organism.Verb) float64 {
	switch verb {
	case "":
		return level
	case organism.Boost:
		return 1
	case organism.Dampen:
		return min(level, 0.15)
	case organism.Activate:
		return 10
	}
	return 0
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func dot(terms []organism.Term, state []float64) (sum float64) {
	for _, t := range terms {
		sum += t.Weight * state[t.Gene]
	}
	return sum
}
