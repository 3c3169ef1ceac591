package portable_test

import (
	"math"
	"slices"
	"testing"

	"luca/world/portable"
)

func TestFunctionsAgreeWithPackageMath(t *testing.T) {
	s := portable.NewStream([32]byte{})
	for range 20000 {
		x, y := s.Uniform(-40, 40), s.Uniform(-0.999, 0.999)
		for name, pair := range map[string][2]float64{
			"Exp":   {portable.Exp(x) / math.Exp(x), 1},
			"Log":   {portable.Log(math.Exp(x)), x},
			"Tanh":  {portable.Tanh(x / 10), math.Tanh(x / 10)},
			"Atanh": {portable.Atanh(y), math.Atanh(y)},
			"Logit": {portable.Sigmoid(portable.Logit(math.Abs(y))), math.Abs(y)},
		} {
			if !(math.Abs(pair[0]-pair[1]) < 2e-14) {
				t.Fatalf("%s near %v or %v: got %v, want %v", name, x, y, pair[0], pair[1])
			}
		}
	}
	if portable.Sigmoid(-1000) != 0 || portable.Sigmoid(1000) != 1 || portable.Tanh(1000) != 1 {
		t.Error("the extremes do not saturate")
	}
}

func TestNormalHasItsMomentsAndTails(t *testing.T) {
	s := portable.NewStream([32]byte{1})
	const n = 200000
	var sum, squares, beyond float64
	for range n {
		x := s.Normal()
		if sum, squares = sum+x, squares+x*x; math.Abs(x) > 1.96 {
			beyond++
		}
	}
	if math.Abs(sum/n) > 0.01 || math.Abs(squares/n-1) > 0.01 || math.Abs(beyond/n-0.05) > 0.002 {
		t.Errorf("mean %v, variance %v, share beyond 1.96 %v", sum/n, squares/n, beyond/n)
	}
}

func TestSuccessesGiveEachTrialItsChance(t *testing.T) {
	s := portable.NewStream([32]byte{2})
	for _, p := range []float64{0, 1e-30, 0.1, 0.5, 1} {
		const rounds = 20000
		var hits [5]float64
		for range rounds {
			for trial := range s.Successes(len(hits), p) {
				hits[trial]++
			}
		}
		for trial, n := range hits {
			if math.Abs(n/rounds-p) > 0.012 {
				t.Errorf("trial %d succeeds at a rate of %v, want %v", trial, n/rounds, p)
			}
		}
	}
}

func TestShufflesAreUniform(t *testing.T) {
	s := portable.NewStream([32]byte{3})
	for name, shuffle := range map[string]func() []int{
		"Perm": func() []int { return s.Perm(3) },
		"Deck": func() []int { d := s.Deck(3); return []int{d.Deal(), d.Deal(), d.Deal()} },
	} {
		counts := map[[3]int]int{}
		for range 12000 {
			counts[[3]int(shuffle())]++
		}
		for order, n := range counts {
			if slices.Sort(order[:]); order != [3]int{0, 1, 2} || n < 1850 || n > 2150 {
				t.Errorf("%s: %v", name, counts)
			}
		}
	}
}
