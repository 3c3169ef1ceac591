package bayes_test

import (
	"testing"

	"luca/internal/lucatest"
)

// These samples are small, so their bounds are wider than docs/bayes.md's figures.

func TestScoresAndCalibration(t *testing.T) {
	for _, c := range []struct {
		args  string
		least map[string]float64
	}{
		{"-agent bayes -seeds 0-5", map[string]float64{"prediction": 0.83, "diagnosis": 0.88, "rescue": 0.9}},
		{"-agent causal-sweep -seeds 0-11", nil},
		{"-agent fives -seeds 0-11", nil},
	} {
		t.Run(c.args, func(t *testing.T) {
			got := lucatest.Calibrate(t, "-split train "+c.args+" mode=disease")
			if got.Sure < 5 || got.Right < 0.87 || got.Coverage < 0.8 || got.Coverage > 0.97 {
				t.Errorf("the reader is not calibrated: %+v", got)
			}
			for name, least := range c.least {
				if got.Scores[name] < least {
					t.Errorf("%s is %.3f, below %v", name, got.Scores[name], least)
				}
			}
		})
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
