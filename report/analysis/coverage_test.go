package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"luca/report/analysis"
)

// population draws 2,000 seeds' scores, whose mean is then the truth.
func population(draw func(*rand.Rand) float64) (values []float64, mean float64) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		values = append(values, draw(random))
		mean += values[len(values)-1] / 2000
	}
	return values, mean
}

// rate is how often something holds of samples of n from some values.
func rate(values []float64, n, trials int, holds func([]float64) bool) float64 {
	random, sample, count := rand.New(rand.NewPCG(2, 2)), make([]float64, n), 0
	for range trials {
		for i := range sample {
			sample[i] = values[random.IntN(len(values))]
		}
		if holds(sample) {
			count++
		}
	}
	return float64(count) / float64(trials)
}

// outOf is the share of k tries that succeed, each with chance p.
func outOf(k int, p float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) (share float64) {
		for range k {
			if r.Float64() < p {
				share += 1 / float64(k)
			}
		}
		return share
	}
}

func reward(r *rand.Rand) float64 { return 1 / (1 + 0.45*r.ExpFloat64()) }

func composite(r *rand.Rand) float64 {
	return (outOf(6, 0.85)(r) + outOf(1, 0.3)(r) + outOf(1, 0.8)(r)) / 3
}

func expectCoverage(t *testing.T, estimate func([]float64) analysis.Estimate, trials int, kinds map[string]func(*rand.Rand) float64) {
	for name, draw := range kinds {
		t.Run(name, func(t *testing.T) {
			values, truth := population(draw)
			covered := rate(values, 20, trials, func(sample []float64) bool {
				e := estimate(sample)
				return e.Low <= truth && truth <= e.High
			})
			if t.Logf("covered %.1f%%", 100*covered); covered < 0.92 {
				t.Error("which is under 92%")
			}
		})
	}
}

func TestIntervalsOfMeansCoverAtTwentySeeds(t *testing.T) {
	kinds := map[string]func(*rand.Rand) float64{
		"easy prediction": outOf(6, 0.99), "hard prediction": outOf(6, 0.55), "disease composite": composite, "circuit reward": reward,
		"no experiments": func(r *rand.Rand) float64 { return 1 / (1 + 150*r.ExpFloat64()) },
		"rare crashes":   func(r *rand.Rand) float64 { return outOf(6, 0.9)(r) * outOf(1, 0.93)(r) },
		"all or nothing": func(r *rand.Rand) float64 { return outOf(6, 0.15+0.8*outOf(1, 0.5)(r))(r) },
	}
	for _, p := range []float64{0.01, 0.05, 0.12, 0.17, 0.3, 0.5, 0.83, 0.9, 0.97} {
		kinds[fmt.Sprint("diagnosis at ", p)] = outOf(1, p)
	}
	expectCoverage(t, analysis.Mean, 2000, kinds)
}

func minus(a, b func(*rand.Rand) float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return a(r) - b(r) }
}

func TestIntervalsOfDifferencesCoverAtTwentySeeds(t *testing.T) {
	expectCoverage(t, analysis.Difference, 400, map[string]func(*rand.Rand) float64{
		"prediction": minus(outOf(6, 0.9), outOf(6, 0.7)), "nearly all ties": minus(outOf(6, 0.995), outOf(6, 0.97)),
		"diagnosis": minus(outOf(1, 0.55), outOf(1, 0.2)), "rare diagnosis": minus(outOf(1, 0.12), outOf(1, 0.01)),
		"composite": minus(composite, composite), "reward": minus(reward, reward),
	})
}

func TestTheSeedsNeededAreEnoughAndNotFarMore(t *testing.T) {
	values, truth := population(minus(outOf(6, 0.8), outOf(6, 0.72)))
	for _, tests := range []int{1, 6} {
		n := int(analysis.SeedsNeeded(values, truth, tests))
		power := rate(values, n, 500, func(sample []float64) bool { return analysis.Wilcoxon(sample) < analysis.Alpha/float64(tests) })
		if t.Logf("%d seeds for %d tests detect %.0f%%", n, tests, 100*power); power < analysis.Power || power > 0.93 {
			t.Error("which is not what was planned")
		}
	}
	near(t, "the seeds for a huge difference", analysis.SeedsNeeded(values, 100, 1), 6, 0)
}

func TestEqualScoresLeaveRoomForDoubt(t *testing.T) {
	for _, n := range []int{1, 20, 1000, 1_000_000} {
		for _, score := range []float64{0, 2. / 3, 1} {
			// No more than this share of seeds could be different and yet all be missed.
			missed := 1 - math.Pow(0.025, 1/float64(n))
			e := analysis.Mean(slices.Repeat([]float64{score}, n))
			near(t, "low", e.Low, score*(1-missed), 1e-3*missed)
			near(t, "high", e.High, score+(1-score)*missed, 1e-3*missed)
		}
	}
	if e := analysis.Difference(make([]float64, 20)); e.Low > -0.1 || e.High < 0.1 {
		t.Errorf("twenty ties give %v", e)
	}
}

func TestAnyIntervalHoldsItsMean(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.Float64Range(0, 1), 1, 30).Draw(t, "scores")
		if e := analysis.Mean(scores); !(0 <= e.Low && e.Low <= e.Value && e.Value <= e.High && e.High <= 1+1e-12 && e.Low < e.High) {
			t.Fatalf("the mean is %v", e)
		}
		if e := analysis.Difference(scores); !(-1 <= e.Low && e.Low <= e.Value && e.Value <= e.High && e.High <= 1 && e.Low < e.High) {
			t.Fatalf("the difference is %v", e)
		}
	})
}
