//go:build linux

package bench

import (
	"strings"
	"testing"

	"luca/internal/lucatest"
)

// reportEpisodeCost runs luca in dir, and reports what each of its episodes cost.
func reportEpisodeCost(b *testing.B, dir string, episodes float64, args string) {
	cmd := lucatest.Command(b, dir, strings.Fields(args)...)
	b.StartTimer()
	lucatest.Output(b, cmd)
	b.StopTimer()
	b.ReportMetric(1000*cpuSeconds(cmd.ProcessState)/episodes, "cpu-ms/episode")
	b.ReportMetric(peakMB(cmd.ProcessState), "peak-MB")
}

func BenchmarkCircuitRun(b *testing.B) {
	for _, agent := range []string{"random", "classical", "bayes"} {
		b.Run(agent, func(b *testing.B) {
			b.StopTimer()
			for range b.N {
				reportEpisodeCost(b, b.TempDir(), 5000, "run --world circuit --seeds 0-4999 --agent "+agent)
			}
		})
	}
}

// BenchmarkAudit audits one agent. The cost includes the reference's own play,
// unless that is already stored.
func BenchmarkAudit(b *testing.B) {
	for _, c := range []struct {
		name     string
		episodes float64
		agent    string
		run      string
	}{
		{"circuit", 2000, "classical", "--world circuit --seeds 0-1999"},
		{"genes=20", 30, "causal-sweep", "--mode disease --seeds 0-9"},
		{"genes=20,stored", 30, "causal-sweep", "--mode disease --seeds 0-9 --agent bayes"},
		{"genes=1280", 1, "causal-sweep", "--mode disease --tier medium --genes 1280 --seeds 0"},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.StopTimer()
			for range b.N {
				dir := b.TempDir()
				lucatest.Run(b, dir, strings.Fields("run --agent "+c.agent+" "+c.run)...)
				reportEpisodeCost(b, dir, c.episodes, "audit --agent "+c.agent)
			}
		})
	}
}
