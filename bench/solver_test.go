//go:build linux

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"luca/internal/lucatest"
	"luca/record"
	"luca/world"
	"luca/world/organism"
	"luca/world/portable"
)

// BenchmarkExperiment times one noisy single-gene measurement on medium, beside
// NumPy and SciPy solvers that must give the same answers.
func BenchmarkExperiment(b *testing.B) {
	python := lucatest.Python(b, "numpy", "scipy")
	for _, genes := range []int{20, 1280, 12800} {
		b.Run(fmt.Sprint("genes=", genes), func(b *testing.B) {
			const organisms = 3
			seconds, edges := map[string]float64{}, 0
			for b.Loop() {
				clear(seconds)
				edges = 0
				for seed := range int64(organisms) {
					condition, err := organism.World{}.Configure(world.Settings{"genes": fmt.Sprint(genes)}, nil)
					if err != nil {
						b.Fatal(err)
					}
					c := condition.(*organism.Condition)
					in, err := c.Draw(b.Context(), world.Key{}.For("benchmark", seed))
					if err != nil {
						b.Fatal(err)
					}
					for solver, each := range race(b, python, c.Config, in) {
						seconds[solver] += each / organisms
					}
					for _, gene := range in.Genes {
						edges += len(gene.Inputs)
					}
				}
			}
			fastestPeer := math.Inf(1)
			for solver, each := range seconds {
				if b.ReportMetric(each*1e6, solver+"-µs"); solver != "luca" {
					fastestPeer = min(fastestPeer, each)
				}
			}
			b.ReportMetric(fastestPeer/seconds["luca"], "times-faster")
			b.ReportMetric(seconds["luca"]*1e9*organisms/float64(edges), "luca-ns/edge")
		})
	}
}

// race returns each solver's seconds for one measurement, as the best of five rounds.
func race(b *testing.B, python string, config organism.Config, in *organism.Instance) map[string]float64 {
	dice := portable.NewStream(world.Key{})
	var doses []organism.Dose
	var levels [][2]int
	for range max(40, 20000/len(in.Genes)) {
		gene, level := dice.Below(len(in.Genes)), dice.Below(2)
		doses = append(doses, organism.Dose{Target: organism.Target(gene), Verb: organism.GeneVerbs()[level]})
		levels = append(levels, [2]int{gene, level})
	}

	seconds, answers := map[string]float64{"luca": math.Inf(1)}, make([]organism.Profile, len(doses))
	for range 5 {
		bench, start := organism.NewInstrument(config, in), time.Now()
		for i := range doses {
			answers[i] = bench.Measure(doses[i : i+1]).Exact
		}
		seconds["luca"] = min(seconds["luca"], time.Since(start).Seconds()/float64(len(doses)))
	}

	path := filepath.Join(b.TempDir(), "organism.json")
	file, err := in.Marshal()
	if err == nil {
		err = os.WriteFile(path, file, 0o644)
	}
	if err != nil {
		b.Fatal(err)
	}
	// OpenBLAS must pick its own best kernel.
	cmd := exec.Command("env", "-u", "OPENBLAS_CORETYPE", "-u", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS=1", python, "testdata/solvers.py", path)
	cmd.Stdin = bytes.NewReader(record.Encode(levels))
	var peers map[string]struct {
		Seconds float64
		Answers []organism.Profile
	}
	if err := json.Unmarshal([]byte(lucatest.Output(b, cmd)), &peers); err != nil {
		b.Fatal(err)
	}
	for name, peer := range peers {
		seconds[name] = peer.Seconds
		for i, answer := range answers {
			if answer.Distance(peer.Answers[i]) > 1e-5 {
				b.Fatalf("%s gives %v for %v, and we give %v", name, peer.Answers[i], doses[i], answer)
			}
		}
	}
	return seconds
}
