//go:build linux

package bench

import (
	"fmt"
	"testing"

	"luca/internal/lucatest"
)

// BenchmarkBayes plays the costliest tier and mode. The cost includes the world's
// own, and the fitting of the prior, which a process does once for each condition.
func BenchmarkBayes(b *testing.B) {
	for _, c := range []struct {
		rules           string
		genes, episodes int
	}{{"standard", 20, 1}, {"standard", 20, 30}, {"published", 20, 30}, {"standard", 160, 10}, {"standard", 1280, 2}, {"published", 1280, 2}} {
		b.Run(fmt.Sprintf("%s,genes=%d,episodes=%d", c.rules, c.genes, c.episodes), func(b *testing.B) {
			b.StopTimer()
			for range b.N {
				reportEpisodeCost(b, b.TempDir(), float64(c.episodes),
					fmt.Sprintf("run --agent bayes --tier hard --mode disease --rules %s --genes %d --seeds 0-%d", c.rules, c.genes, c.episodes-1))
			}
		})
	}
}

// BenchmarkBayesCalibration reports the reader's calibration on each kind of
// experiments, and the agent's own scores, over the three tiers.
func BenchmarkBayesCalibration(b *testing.B) {
	for _, agent := range []string{"bayes", "causal-sweep", "fives"} {
		b.Run(agent, func(b *testing.B) {
			for range b.N {
				c := lucatest.Calibrate(b, "-seeds 0-29 -agent "+agent+" mode=disease")
				b.ReportMetric(c.Right, "right-when-sure")
				b.ReportMetric(c.Coverage, "coverage")
				for name, score := range c.Scores {
					b.ReportMetric(score, name)
				}
			}
		})
	}
}
