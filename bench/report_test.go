//go:build linux

package bench

import (
	"strings"
	"testing"

	"luca/internal/lucatest"
)

// BenchmarkReport reads a database of 100,000 episodes. The target is 5 s and 500 MB.
func BenchmarkReport(b *testing.B) {
	for _, c := range []struct{ name, args string }{
		{"episodes=560", "report --format html --seeds 0-19"},
		{"episodes=100000/html", "report --format html"},
		{"episodes=100000/table", "report"},
		{"episodes=100000/figures", "report --format json --figures " + b.TempDir()},
		{"episodes=100000/compare", "compare causal-sweep heuristic"},
	} {
		b.Run(c.name, func(b *testing.B) {
			folder := hundredThousand(b)
			for b.Loop() {
				cmd := lucatest.Command(b, folder, strings.Fields(c.args)...)
				lucatest.Output(b, cmd)
				b.ReportMetric(cpuSeconds(cmd.ProcessState), "cpu-s")
				b.ReportMetric(peakMB(cmd.ProcessState), "peak-MB")
			}
		})
	}
}
