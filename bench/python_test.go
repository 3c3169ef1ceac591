//go:build linux

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"luca/internal/lucatest"
)

// BenchmarkPythonSession has one thread of Python open episodes, block each gene in turn, and end them.
func BenchmarkPythonSession(b *testing.B) {
	for _, size := range []struct{ genes, episodes int }{{20, 500}, {1280, 5}} {
		b.Run(fmt.Sprintf("genes=%d", size.genes), func(b *testing.B) {
			python, root, binary := lucatest.Python(b), lucatest.Root(), lucatest.Binary(b)
			for b.Loop() {
				cmd := exec.CommandContext(b.Context(), python, filepath.Join(root, "bench", "testdata", "python_speed.py"),
					strconv.Itoa(size.genes), strconv.Itoa(size.episodes))
				cmd.Dir, cmd.Env = b.TempDir(), append(os.Environ(), "LUCA_BINARY="+binary, "PYTHONPATH="+filepath.Join(root, "python"))
				var metrics map[string]float64
				if err := json.Unmarshal([]byte(lucatest.Output(b, cmd)), &metrics); err != nil {
					b.Fatal(err)
				}
				for unit, value := range metrics {
					b.ReportMetric(value, unit)
				}
			}
		})
	}
}

// BenchmarkPythonAgent plays the manual's agent with luca run, which starts an interpreter for each episode.
func BenchmarkPythonAgent(b *testing.B) {
	for _, size := range []struct{ genes, episodes int }{{20, 100}, {1280, 10}} {
		b.Run(fmt.Sprintf("genes=%d", size.genes), func(b *testing.B) {
			lucatest.Python(b)
			lucatest.Binary(b)
			var cpu float64
			for b.Loop() {
				cmd := lucatest.Command(b, b.TempDir(), "run", "--agent", filepath.Join(lucatest.Root(), "examples", "additive.py:run"),
					"--tier=medium", "--mode=healthy", "--genes", strconv.Itoa(size.genes), "--seeds", fmt.Sprintf("1-%d", size.episodes))
				lucatest.Output(b, cmd)
				cpu += cpuSeconds(cmd.ProcessState)
			}
			episodes := float64(b.N * size.episodes)
			b.ReportMetric(episodes/b.Elapsed().Seconds(), "episodes/s")
			b.ReportMetric(1000*cpu/episodes, "cpu-ms/episode")
		})
	}
}
