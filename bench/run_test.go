//go:build linux

package bench

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"luca/internal/lucatest"
)

// timeCommand runs luca and reports its rate, processor time and memory for so many items.
func timeCommand(b *testing.B, dir string, items int, unit, args string) {
	b.Helper()
	cmd := lucatest.Command(b, dir, strings.Fields(args)...)
	var stderr strings.Builder
	cmd.Stdout, cmd.Stderr = io.Discard, &stderr
	forgetPeak()
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%v: %s", err, &stderr)
	}
	b.ReportMetric(float64(items)/time.Since(start).Seconds(), unit+"s/s")
	b.ReportMetric(1000*cpuSeconds(cmd.ProcessState)/float64(items), "cpu-ms/"+unit)
	b.ReportMetric(peakMB(cmd.ProcessState), "peak-MB")
}

const sweep = "run --agent causal-sweep --tier medium --mode healthy --split train"

// BenchmarkRun plays and stores medium healthy causal-sweep episodes.
func BenchmarkRun(b *testing.B) {
	for _, size := range []struct{ genes, seeds int }{{20, 1}, {20, 10_000}, {20, 100_000}, {1280, 40}, {12800, 2}} {
		b.Run(fmt.Sprintf("genes=%d/seeds=%d", size.genes, size.seeds), func(b *testing.B) {
			for b.Loop() {
				timeCommand(b, b.TempDir(), size.seeds, "episode", fmt.Sprintf("%s --genes %d --seeds 1-%d", sweep, size.genes, size.seeds))
			}
		})
	}
}

// BenchmarkStored times each command that goes through stored episodes.
func BenchmarkStored(b *testing.B) {
	const episodes = 20_000
	dir, run := b.TempDir(), fmt.Sprintf("%s --seeds 1-%d", sweep, episodes)
	lucatest.Run(b, dir, strings.Fields(run)...)
	for _, command := range [][2]string{
		{"resume", run}, {"export", "export"}, {"export-csv", "export --format csv"}, {"verify", "verify"}, {"merge", "merge luca.db --db merged.db"},
	} {
		b.Run(command[0], func(b *testing.B) {
			for b.Loop() {
				timeCommand(b, dir, episodes, "episode", command[1])
				_ = os.Remove(filepath.Join(dir, "merged.db"))
			}
		})
	}
}

// BenchmarkGenerate draws an organism with its tasks, and exports it.
func BenchmarkGenerate(b *testing.B) {
	for _, tier := range []string{"easy", "medium", "hard"} {
		for _, mode := range []string{"healthy", "disease"} {
			b.Run(fmt.Sprintf("genes=12800/%s/%s", tier, mode), func(b *testing.B) {
				var slowest, peak float64
				for b.Loop() {
					for seed := range 5 {
						cmd := lucatest.Command(b, b.TempDir(), "organism", "export", "--genes", "12800", "--tier", tier, "--mode", mode, "--split", "train", "--seed", fmt.Sprint(seed))
						start := time.Now()
						if err := cmd.Run(); err != nil {
							b.Fatal(err)
						}
						slowest, peak = max(slowest, time.Since(start).Seconds()), max(peak, peakMB(cmd.ProcessState))
					}
				}
				b.ReportMetric(slowest, "slowest-s")
				b.ReportMetric(peak, "peak-MB")
			})
		}
	}
}

// BenchmarkCheck checks the guarantees on the six conditions.
func BenchmarkCheck(b *testing.B) {
	for b.Loop() {
		timeCommand(b, b.TempDir(), 6000, "organism", "organism check --seeds 0-999")
	}
}
