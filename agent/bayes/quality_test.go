package bayes_test

import (
	"math"
	"testing"

	"luca/internal/lucatest"
)

// The three agents' experiments are pooled, which gives 540 intervals on 90
// episodes. Their coverage has a standard error near 0.015, so 85% or 95% would fail.
func TestScoresAndCalibration(t *testing.T) {
	var sure, right, intervals, covered float64
	for _, c := range []struct {
		args  string
		least map[string]float64
	}{
		{"-agent bayes -seeds 0-5", map[string]float64{"prediction": 0.83, "diagnosis": 0.88, "rescue": 0.9}},
		{"-agent causal-sweep -seeds 0-11", nil},
		{"-agent fives -seeds 0-11", nil},
	} {
		got := lucatest.Calibrate(t, "-split train "+c.args+" mode=disease")
		sure, right = sure+float64(got.Sure), right+got.Right*float64(got.Sure)
		intervals, covered = intervals+got.Intervals, covered+got.Coverage*got.Intervals
		for name, least := range c.least {
			if got.Scores[name] < least {
				t.Errorf("%s is %.3f, below %v", name, got.Scores[name], least)
			}
		}
	}
	t.Logf("%.0f of %.0f intervals held the truth, and %.0f of %.0f sure faults were true", covered, intervals, right, sure)
	if intervals != 540 || math.Abs(covered/intervals-0.9) > 0.03 || sure < 40 || right < 0.93*sure {
		t.Error("the reader is not calibrated")
	}
}

func TestBeatsCausalSweepOnALargerOrganism(t *testing.T) {
	const args = " -split train -seeds 0-4 mode=disease tier=medium genes=80"
	ours, theirs := lucatest.Calibrate(t, "-agent bayes"+args), lucatest.Calibrate(t, "-agent causal-sweep"+args)
	for _, name := range []string{"prediction", "diagnosis", "rescue"} {
		if ours.Scores[name] <= theirs.Scores[name] && ours.Scores[name] < 1 {
			t.Errorf("%s is %.3f, and causal-sweep's %.3f", name, ours.Scores[name], theirs.Scores[name])
		}
	}
}

// Calibrate fails if an episode does, as it would on a refused call.
func TestPlaysOddSettings(t *testing.T) {
	for _, settings := range []string{
		"mode=disease budget=0", "mode=disease budget=1 rules=published", "mode=disease genes=10 budget=500",
		"mode=disease tasks=rescue", "mode=disease tasks=diagnose variant=backwards", "num_tasks=12 vocabulary=real",
		"mode=disease noise=0", "mode=disease noise=1", "steepness=20 observability=1",
	} {
		t.Run(settings, func(t *testing.T) {
			if got := lucatest.Calibrate(t, "-split train -seeds 1 tier=medium "+settings); len(got.Scores) == 0 {
				t.Error("nothing was scored")
			}
		})
	}
}
