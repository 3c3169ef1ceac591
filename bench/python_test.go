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
			reportScript(b, lucatest.Python(b), "python_speed.py", size.genes, size.episodes)
		})
	}
}

// BenchmarkPythonAgent plays the manual's agent with luca run, which gives each episode a process.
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

// BenchmarkVector steps the vector environments from Python, taking turns with EnvPool's CartPole.
func BenchmarkVector(b *testing.B) {
	for _, rows := range []int{64, 1024, 4096} {
		b.Run(fmt.Sprintf("num_envs=%d", rows), func(b *testing.B) {
			reportScript(b, lucatest.Python(b, "envpool", "gymnasium"), "vector_speed.py", rows)
		})
	}
}

// reportScript runs one of the scripts in testdata, which prints its metrics as JSON.
func reportScript(b *testing.B, python, script string, numbers ...int) {
	root, binary := lucatest.Root(), lucatest.Binary(b)
	arguments := []string{filepath.Join(root, "bench", "testdata", script)}
	for _, n := range numbers {
		arguments = append(arguments, strconv.Itoa(n))
	}
	for b.Loop() {
		cmd := exec.CommandContext(b.Context(), python, arguments...)
		cmd.Dir, cmd.Env = b.TempDir(), append(os.Environ(), "LUCA_BINARY="+binary, "PYTHONPATH="+filepath.Join(root, "python"))
		var metrics map[string]float64
		if err := json.Unmarshal([]byte(lucatest.Output(b, cmd)), &metrics); err != nil {
			b.Fatal(err)
		}
		for unit, value := range metrics {
			b.ReportMetric(value, unit)
		}
	}
}
