package analysis_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"luca/record"
	"luca/report/analysis"
)

type reference struct {
	A, B                     []float64
	P, R, Rho, Low, High, SD float64
}

// fromSciPy reads the cases of one kind that testdata/reference.py printed.
func fromSciPy(t *testing.T, kind string) []reference {
	t.Helper()
	var file struct{ Cases map[string][]reference }
	text, err := os.ReadFile("testdata/reference.json")
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil || len(file.Cases[kind]) == 0 {
		t.Fatalf("no cases of %s: %v", kind, err)
	}
	return file.Cases[kind]
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}

// onSeeds puts values on seeds 0, 1, 2 and so on.
func onSeeds(values ...float64) analysis.Sample {
	s := analysis.Sample{Values: values}
	for seed := range values {
		s.Instances = append(s.Instances, record.Instance{Seed: int64(seed)})
	}
	return s
}

func TestWilcoxonAgreesWithSciPy(t *testing.T) {
	for _, c := range fromSciPy(t, "wilcoxon") {
		near(t, "p", analysis.Wilcoxon(onSeeds(c.A...).Minus(onSeeds(c.B...)).Values), c.P, 1e-9*c.P)
		near(t, "p the other way", analysis.Wilcoxon(onSeeds(c.B...).Minus(onSeeds(c.A...)).Values), c.P, 1e-9*c.P)
	}
	near(t, "p of no difference", analysis.Wilcoxon(make([]float64, 20)), 1, 0)
	near(t, "p of one difference", analysis.Wilcoxon([]float64{0, 0.5, 0}), 1, 0)
	near(t, "p of twenty alike", analysis.Wilcoxon(slices.Repeat([]float64{1. / 6}, 20)), 2./(1<<20), 0)
}

func TestIntervalsAgreeWithSciPy(t *testing.T) {
	for kind, c := range map[string]struct {
		estimate func([]float64) analysis.Estimate
		// share is the error allowed, as a share of the interval's width. Gaffke's
		// is taken from a fitted beta distribution.
		share float64
	}{"binomial": {analysis.Mean, 1e-9}, "gaffke": {analysis.Mean, 0.08}, "difference": {analysis.Difference, 0.04}} {
		for _, want := range fromSciPy(t, kind) {
			got, tolerance := c.estimate(want.A), c.share*(want.High-want.Low)
			near(t, kind+" low", got.Low, want.Low, tolerance)
			near(t, kind+" high", got.High, want.High, tolerance)
		}
	}
}

func TestCorrelationsAgreeWithSciPy(t *testing.T) {
	for _, c := range fromSciPy(t, "correlation") {
		r := analysis.Pearson(onSeeds(c.A...), onSeeds(c.B...))
		near(t, "r", r.Value, c.R, 1e-12)
		near(t, "low", r.Low, c.Low, 1e-9)
		near(t, "high", r.High, c.High, 1e-9)
		each, _ := analysis.Agreement([]analysis.Sample{onSeeds(c.A...), onSeeds(c.B...)})
		near(t, "rho", each[0].Value, c.Rho, 1e-12)
		near(t, "rho the other way", each[1].Value, c.Rho, 1e-12)
	}
	if r := analysis.Pearson(onSeeds(1, 2, 3, 4, 5), onSeeds(0.1+0.2, 0.3, 0.3, 0.3, 0.3)); r.N != 0 {
		t.Errorf("a constant has the correlation %v", r)
	}
}

func TestAFewSeedsProveNothing(t *testing.T) {
	for n := 1; n <= 6; n++ {
		for _, sign := range []float64{1, -1} {
			if e := analysis.Difference(slices.Repeat([]float64{sign}, n)); (e.Low <= 0 && e.High >= 0) != (n < 6) {
				t.Errorf("%d differences of %v give %v", n, sign, e)
			}
		}
	}
	perfect := analysis.Pearson(onSeeds(0, 0, 0, 1), onSeeds(0, 0, 0, 1))
	near(t, "low", perfect.Low, math.Tanh(math.Atanh(0.8)-1.959964), 1e-6)
	near(t, "high", perfect.High, 1, 1e-6)
}

func TestSignFlipAgreesWithSciPy(t *testing.T) {
	for _, c := range fromSciPy(t, "sign_flip") {
		tolerance := 1e-9
		if len(c.A) > 14 { // where both draw their signs at random
			tolerance = 4 * math.Sqrt(c.P/(1<<14))
		}
		near(t, "p", analysis.SignFlip(analysis.Differences(c.A)), c.P, tolerance+1./(1<<14))
	}
	near(t, "p of no difference", analysis.SignFlip(analysis.Differences(make([]float64, 20))), 1, 0)
}

func TestSpreadAgreesWithNumPy(t *testing.T) {
	for _, c := range fromSciPy(t, "spread") {
		spread := analysis.SpreadOf(c.A)
		near(t, "SD", spread.SD, c.SD, 1e-12)
		for i, want := range c.B {
			near(t, "a quartile", spread.Quartiles[i], want, 1e-12)
		}
	}
}

func TestHolm(t *testing.T) {
	// In order: 0.005 × 5, 0.01 × 4, 0.03 × 3, then 0.04 × 2 raised to the one before, and 0.6 × 1.
	for i, p := range analysis.Holm([]float64{0.01, 0.04, 0.03, 0.005, 0.6}) {
		near(t, "p", p, []float64{0.04, 0.09, 0.09, 0.025, 0.6}[i], 1e-12)
	}
	near(t, "a large p", analysis.Holm([]float64{0.7, 0.8})[0], 1, 0)
}
