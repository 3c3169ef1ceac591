package organism_test

import (
	"math"
	"slices"
	"testing"

	"luca/world/organism"
	"luca/world/organism/guarantee"
	"luca/world/portable"
)

func TestTheSolverAgreesWithThePlainEquations(t *testing.T) {
	for settings, seeds := range map[string]int{
		"tier=easy": 10, "tier=hard mode=disease": 40, "tier=hard mode=disease genes=13": 10,
		"tier=hard genes=80 rules=published": 2, "mode=disease genes=700": 2, "tier=easy mode=disease genes=2001": 1,
	} {
		c := configure(t, settings, nil)
		for seed := range seeds {
			in, dice := draw(t, c, seed), portable.NewStream(keyOf(seed))
			solver := organism.NewSolver(in.Organism)
			for range 12 {
				var doses []organism.Dose
				for deck := dice.Deck(len(in.Genes) + len(in.Signals)); len(doses) == 0 || dice.Chance(0.6) && deck.Left() > 0; {
					dose, verbs := organism.Dose{Target: organism.Target(deck.Deal())}, organism.GeneVerbs()
					if in.Signal(dose.Target) != nil {
						verbs = organism.SignalVerbs()
					}
					dose.Verb = verbs[dice.Below(len(verbs))]
					doses = append(doses, dose)
				}
				got, settled := solver.Phenotypes(doses...)
				if want, _ := guarantee.PlainSolve(in.Organism, doses...); !settled || got.Distance(want) > 1e-5 {
					t.Fatalf("%s, seed %d, %v: got %v (settled: %v), want %v", settings, seed, doses, got, settled, want)
				}
			}
		}
	}
}

func TestVerbsOnTheFaultyTarget(t *testing.T) {
	c, seen := configure(t, "mode=disease", nil), map[organism.FaultType]bool{}
	for seed := range 12 {
		in := draw(t, c, seed)
		solver, target := organism.NewSolver(in.Organism), in.Fault.Target
		seen[in.Fault.Type] = true
		if same, _ := solver.Phenotypes(organism.Dose{Target: target, Verb: in.Fault.Type.Mimic()}); same.Distance(in.Express(in.Rest)) > 1e-5 {
			t.Errorf("%s changes an organism with %s", in.Fault.Type.Mimic(), in.Fault.Type)
		}
		for verb, want := range map[organism.FaultType]map[organism.Verb]float64{
			organism.LockHigh: {organism.Block: 0, organism.Dampen: 0.15},
			organism.LockLow:  {organism.Boost: 1, organism.Dampen: 0},
		}[in.Fault.Type] {
			if state, _ := solver.Settle(in.Rest, organism.Dose{Target: target, Verb: verb}); math.Abs(state[target]-want) > 1e-9 {
				t.Errorf("%s on %s gives %v, want %v", verb, in.Fault.Type, state[target], want)
			}
		}
	}
	if len(seen) != 3 {
		t.Errorf("only %v were tried", seen)
	}
}

// ring is a loop of genes, each repressing the next.
func ring(genes int, steepness float64) *organism.Organism {
	o := &organism.Organism{Steepness: steepness}
	for i := range genes {
		o.Genes = append(o.Genes, organism.Gene{Bias: 0.5, Inputs: []organism.Term{{Gene: (i + 1) % genes, Weight: -1}}})
	}
	return o
}

func TestOscillationIsDampedOrReported(t *testing.T) {
	// A gene that represses itself flips for ever, and half steps settle it at 0.5.
	state, settled := organism.NewSolver(ring(1, 8)).Settle([]float64{0.9})
	if !settled || math.Abs(state[0]-0.5) > 1e-6 {
		t.Errorf("got %v (settled: %v), want 0.5", state, settled)
	}
	// Three in a ring keep turning, with half steps too.
	if state, settled := organism.NewSolver(ring(3, 20)).Settle([]float64{0.9, 0.1, 0.4}); settled {
		t.Errorf("a repressilator settled at %v", state)
	}
}

func TestSettlingAllocatesNothing(t *testing.T) {
	in := draw(t, configure(t, "genes=700 mode=disease", nil), 0)
	solver, doses := organism.NewSolver(in.Organism), slices.Clone(in.Tasks[0].Doses[:])
	if n := testing.AllocsPerRun(10, func() { solver.Phenotypes(doses...) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
