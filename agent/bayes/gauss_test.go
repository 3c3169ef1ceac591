package bayes

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	gonum "gonum.org/v1/gonum/mat"
)

func (m *mat) dense() *gonum.SymDense {
	return gonum.NewSymDense(3, append(append(m[0][:], m[1][:]...), m[2][:]...))
}

func randomMatrix(dice *rand.Rand, scales vec) (m mat) {
	for _, scale := range scales {
		m.addOuter(scale, vec{dice.NormFloat64(), dice.NormFloat64(), dice.NormFloat64()})
	}
	return m
}

// One large eigenvalue and two small ones is what a precisely measured gene gives.
func TestInvertKeepsItsDigits(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		m, floor := randomMatrix(dice, vec{1e4, 1e-5, 1e-5}), diagonal(1e-6)
		m.add(1, &floor)
		var want gonum.Dense
		if err := want.Inverse(m.dense()); err != nil {
			t.Fatal(err)
		}
		wantDet := gonum.Det(m.dense())
		if det := m.invert(); math.Abs(det/wantDet-1) > 1e-4 || !gonum.EqualApprox(m.dense(), &want, 1e-4*gonum.Norm(&want, 2)) {
			t.Fatalf("got %v and %v, want %v and %v", m, det, want.RawMatrix().Data, wantDet)
		}
	}
}

func TestRaiseLiftsOnlyTheLowEigenvalues(t *testing.T) {
	dice := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		m := randomMatrix(dice, vec{100, 1, -5})
		var before, after gonum.EigenSym
		before.Factorize(m.dense(), false)
		m.raise(0.1)
		after.Factorize(m.dense(), false)
		for i, was := range before.Values(nil) {
			if got := after.Values(nil)[i]; math.Abs(got-max(was, 0.1)) > 1e-3 {
				t.Fatalf("the eigenvalue %v became %v", was, got)
			}
		}
	}
}

func TestSiteGivesTheExactPosteriorsMoments(t *testing.T) {
	const blur = 0.06
	n := noise{reading: blur * blur}
	for _, c := range []struct {
		belief  scalar
		reading float64
	}{{scalar{0, 4}, 0.5}, {scalar{1, 1}, 0.85}, {scalar{0, 4}, 1}, {scalar{-1, 4}, 0}, {scalar{0, 0.01}, 0.3}} {
		moment := func(power float64) float64 {
			return quad.Fixed(func(z float64) float64 {
				likelihood := density((sigmoid(z) - c.reading) / blur)
				if c.reading == 0 || c.reading == 1 {
					likelihood = below(-math.Abs(sigmoid(z)-c.reading) / blur)
				}
				return math.Pow(z, power) * likelihood * density((z-c.belief.mean)/math.Sqrt(c.belief.variance))
			}, -12, 12, 4000, nil, 0)
		}
		mean := moment(1) / moment(0)
		want := scalar{mean, moment(2)/moment(0) - mean*mean}

		site := (&Reader{noise: n}).site(c.belief, c.reading, false)
		variance := 1 / (1/site.variance + 1/c.belief.variance)
		got := scalar{variance * (site.mean/site.variance + c.belief.mean/c.belief.variance), variance}
		if math.Abs(got.mean-want.mean) > 0.02 || math.Abs(got.variance/want.variance-1) > 0.05 {
			t.Errorf("%v: got %v, want %v", c, got, want)
		}
	}
}
