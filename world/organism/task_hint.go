package organism

import (
	"cmp"
	"math"
	"slices"
)

// surelyHas reports whether dealing would find n tasks, if a few solves can show that it
// would. It tries the pairs that would defeat addition if no gene regulated another.
func (s *taskSource) surelyHas(n int) bool {
	if !s.defeatAddition || s.deck.Left() > s.tries { // dealing might give up before it came to them
		return false
	}
	type candidate struct {
		task Task
		miss float64
	}
	candidates := make([]candidate, 0, s.deck.Left()/verbPairs)
	o, verbs := s.in.Organism, GeneVerbs()
	for p, sum := range o.readoutSums(o.Rest) {
		respond := func(shift float64) float64 { return sigmoid(float64(o.Gain * (sum + shift))) }
		shifts := func(t Term) [2]float64 { // of Block and Boost
			return [2]float64{float64(-t.Weight * o.Rest[t.Gene]), float64(t.Weight * (1 - o.Rest[t.Gene]))}
		}
		for i, a := range s.readouts[p] {
			for _, b := range s.readouts[p][:i] {
				var best candidate
				for verbA, byA := range shifts(a) {
					for verbB, byB := range shifts(b) {
						joint, added := respond(byA+byB), min(max(respond(byA)+respond(byB)-s.rest[p], 0), 1)
						if miss := min(math.Abs(joint-added), math.Abs(joint-s.rest[p])); miss > best.miss {
							best = candidate{Task{Doses: [2]Dose{{Target(a.Gene), verbs[verbA]}, {Target(b.Gene), verbs[verbB]}}}, miss}
						}
					}
				}
				if best.miss > Tolerance/2 {
					candidates = append(candidates, best)
				}
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.miss, a.miss) })
	for i := 0; i < len(candidates) && n > 0; i++ {
		task := &candidates[i].task
		slices.SortFunc(task.Doses[:], func(a, b Dose) int { return cmp.Compare(a.Target, b.Target) })
		if s.solve(task) {
			n--
		}
	}
	return n == 0
}
