package analysis_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"luca/record"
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

func expectCoverage(t *testing.T, estimate func([]float64) analysis.Estimate, n, trials int, kinds map[string]func(*rand.Rand) float64) {
	for name, draw := range kinds {
		t.Run(name, func(t *testing.T) {
			values, truth := population(draw)
			covered := rate(values, n, trials, func(sample []float64) bool {
				e := estimate(sample)
				return e.Low <= truth && truth <= e.High
			})
			t.Logf("covered %.1f%%", 100*covered)
			if covered < 0.94 {
				t.Error("which is under 94%")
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
	expectCoverage(t, analysis.Mean, 20, 2000, kinds)
}

func minus(a, b func(*rand.Rand) float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return a(r) - b(r) }
}

func TestIntervalsOfDifferencesCoverAtTwentySeeds(t *testing.T) {
	expectCoverage(t, analysis.Difference, 20, 1000, map[string]func(*rand.Rand) float64{
		"prediction": minus(outOf(6, 0.9), outOf(6, 0.7)), "nearly all ties": minus(outOf(6, 0.995), outOf(6, 0.97)),
		"diagnosis": minus(outOf(1, 0.55), outOf(1, 0.2)), "rare diagnosis": minus(outOf(1, 0.12), outOf(1, 0.01)),
		"composite": minus(composite, composite), "reward": minus(reward, reward),
	})
}

// among draws each value with the chance that follows it, and otherwise 0.
func among(valuesAndChances ...float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 {
		u := r.Float64()
		for pair := range slices.Chunk(valuesAndChances, 2) {
			u -= pair[1]
			if u < 0 {
				return pair[0]
			}
		}
		return 0
	}
}

func TestIntervalsCoverSparseDifferences(t *testing.T) {
	for _, n := range []int{6, 10, 20, 50} {
		expectCoverage(t, analysis.Difference, n, 1000, map[string]func(*rand.Rand) float64{
			fmt.Sprint(n, " rare wins"): among(1, 0.1), fmt.Sprint(n, " some wins"): among(1, 0.3), fmt.Sprint(n, " nearly all wins"): among(1, 0.9),
			fmt.Sprint(n, " wins and rare losses"): among(1, 0.3, -1, 0.08), fmt.Sprint(n, " small wins and rare large ones"): among(1./6, 0.12, 1, 0.08),
			fmt.Sprint(n, " small wins and rare large losses"): among(1./6, 0.3, -1, 0.08),
		})
	}
}

func TestASparseIntervalAgreesWithTheExactTest(t *testing.T) {
	for _, n := range []int{10, 20, 200} {
		for wins := range 9 {
			d := append(slices.Repeat([]float64{1}, wins), make([]float64, n-wins)...)
			if e, p := analysis.Difference(d), analysis.Wilcoxon(d); e.Low > 0 && p >= analysis.Alpha || wins > 6 && e.Low <= 0 {
				t.Errorf("%d wins in %d give %v, and p is %v", wins, n, e, p)
			}
		}
	}
}

func TestIntervalsOfCostsCoverAndStretchBothWays(t *testing.T) {
	costs := func(values []float64) analysis.Estimate {
		var d analysis.Dataset
		g := new(record.Group)
		for seed, cost := range values {
			s := scored(g, seed, 0, 0)
			s.Meta.Usage = &record.Usage{Cost: &cost}
			d.Add(s)
		}
		return d.Pools[0].Sample(analysis.Cost).Mean()
	}
	if e := costs(slices.Repeat([]float64{0.02}, 10)); math.Abs(e.High+e.Low-0.04) > 1e-9 || e.High < 0.025 {
		t.Errorf("ten costs of 0.02 give %v", e)
	}
	expectCoverage(t, costs, 10, 500, map[string]func(*rand.Rand) float64{
		"log-normal":  func(r *rand.Rand) float64 { return 0.05 * math.Exp(0.8*r.NormFloat64()) },
		"exponential": func(r *rand.Rand) float64 { return 0.05 * r.ExpFloat64() },
	})
}

func TestReachCoversAndFindsItsCrossing(t *testing.T) {
	sizes, random := []float64{4, 8, 16, 32, 64, 128}, rand.New(rand.NewPCG(3, 3))
	// Against a reference of 0.8, the agent crosses 0.64 at the size truth.
	reach := func(truth, noise float64) (analysis.Estimate, bool) {
		var margins []analysis.Estimate
		for _, size := range sizes {
			agent, reference := make([]float64, 10), make([]float64, 10)
			for i := range agent {
				hardness := noise * (random.Float64() - 0.5)
				agent[i] = min(1, max(0, 0.64-0.1*math.Log2(size/truth)+hardness+noise*(random.Float64()-0.5)))
				reference[i] = 0.8 + hardness
			}
			margins = append(margins, analysis.Margin(onSeeds(agent...), onSeeds(reference...)))
		}
		return analysis.Reach(sizes, margins)
	}
	e, within := reach(24, 0)
	near(t, "reach", e.Value, 24, 1e-6)
	if never, fell := reach(1000, 0); !within || fell || never.Value != 128 || !math.IsInf(never.High, 1) || never.Low > 128 {
		t.Errorf("an agent that never falls has %v", never)
	}
	if always, fell := reach(1, 0); fell || always.Value != 4 || always.Low != 0 {
		t.Errorf("an agent that starts behind has %v", always)
	}
	covered, closed := 0, 0
	for range 300 {
		e, _ := reach(24, 0.3)
		if e.Low <= 24 && 24 <= e.High && e.Low <= e.Value && e.Value <= e.High {
			covered++
		}
		if e.Low > 0 && e.High < 128 {
			closed++
		}
	}
	t.Logf("of 300 ladders, %d covered and %d were closed", covered, closed)
	if covered < 285 || closed < 100 {
		t.Fail()
	}
	behind, reference := onSeeds(0.1, 0.2, 0.15, 0.05, 0.12, 0.3, 0.22, 0.08), onSeeds(0.8, 0.9, 0.7, 0.8, 0.75, 0.9, 0.85, 0.95)
	if !analysis.HasFallen(behind, reference) || analysis.HasFallen(reference, reference) || analysis.HasFallen(onSeeds(0, 0, 0, 0, 0), reference) {
		t.Error("HasFallen is wrong")
	}
}

func TestTheSeedsNeededAreEnoughAndNotFarMore(t *testing.T) {
	values, truth := population(minus(outOf(6, 0.8), outOf(6, 0.72)))
	for _, tests := range []int{1, 6} {
		n := int(analysis.SeedsNeeded(analysis.Differences(values), truth, tests))
		power := rate(values, n, 500, func(sample []float64) bool { return analysis.Wilcoxon(sample) < analysis.Alpha/float64(tests) })
		t.Logf("%d seeds for %d tests detect %.0f%%", n, tests, 100*power)
		if power < analysis.Power || power > 0.93 {
			t.Error("which is not what was planned")
		}
	}
	near(t, "the seeds for a huge difference", analysis.SeedsNeeded(analysis.Differences(values), 100, 1), 6, 0)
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
