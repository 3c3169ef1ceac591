package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"luca/internal/lucatest"
)

const baselines = "random,heuristic,causal-sweep"

var meta = regexp.MustCompile(`"meta":\{[^{}]*\}`)

// recordsIn exports a folder's database, less what may differ between runs.
func recordsIn(t *testing.T, dir string) string {
	t.Helper()
	return meta.ReplaceAllString(lucatest.Run(t, dir, "export"), `"meta":{}`)
}

// portableRuns cover every world, and every path of generation.
var portableRuns = [][]string{
	{"run", "--agent", baselines, "--rules", "standard,published", "--variant", "forward,backwards", "--seeds", "0-4"},
	{"run", "--agent", "causal-sweep", "--tier", "hard", "--mode", "disease", "--genes", "700,2001", "--budget", "20", "--seeds", "0"},
	{"run", "--agent", "no-experiments,random,classical", "--world", "circuit", "--seeds", "0-19"},
	{"run", "--agent", "bayes", "--world", "pathway", "--genes", "5", "--noise", "0.05", "--feedback", "0,0.4", "--seeds", "0"},
}

func playPortably(t *testing.T, command func(dir string, args ...string) *exec.Cmd, flags ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, args := range portableRuns {
		lucatest.Output(t, command(dir, append(args[:len(args):len(args)], flags...)...))
	}
	return recordsIn(t, dir)
}

func TestRecordsDependOnNeitherWorkersNorCPU(t *testing.T) {
	native := func(dir string, args ...string) *exec.Cmd { return lucatest.Command(t, dir, args...) }
	want := playPortably(t, native, "--workers", "1")
	if n := strings.Count(want, "\n"); n != 424 {
		t.Fatalf("%d records, want 424", n)
	}
	if playPortably(t, native, "--workers", "8") != want {
		t.Error("8 workers give other records than 1")
	}

	t.Run("arm64", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("needs Linux")
		}
		qemu := lucatest.Program(t, "qemu-aarch64-static")
		binary := filepath.Join(t.TempDir(), "luca")
		build := exec.Command("go", "build", "-o", binary, ".")
		build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
		lucatest.Output(t, build)

		emulated := func(dir string, args ...string) *exec.Cmd {
			cmd := native(dir, args...)
			cmd.Path, cmd.Args = qemu, append([]string{qemu, binary}, args...)
			return cmd
		}
		if playPortably(t, emulated) != want {
			t.Error("an arm64 build gives other records")
		}

		// A fused multiply-add may change one result in a million, so look for it too.
		code := lucatest.Output(t, exec.Command("go", "tool", "objdump", "-s", `^luca/(world(/\w+(/baseline|/policy|/bayes)?)?|agent/lab)\.`, binary))
		if fused := regexp.MustCompile(`\S+\.go:\d+.*\sFN?M(ADD|SUB)D`).FindAllString(code, 10); fused != nil || !strings.Contains(code, "FMULD") {
			t.Errorf("wrap these products in float64():\n%s", strings.Join(fused, "\n"))
		}
	})
}

// The figures are as easy, medium and hard. Ours are exact, since these agents
// play alike on every CPU. The others come from an independent prototype, on other
// organisms, and are held to three standard errors of a mean of 200 against one of 1,000.
func TestBaselinesLandOnTheReferenceFigures(t *testing.T) {
	dir := t.TempDir()
	common := []string{"run", "--rules", "standard,published", "--seeds", "0-999"}
	lucatest.Run(t, dir, append(common, "--agent", baselines, "--mode", "healthy")...)
	lucatest.Run(t, dir, append(common, "--agent", "causal-sweep", "--mode", "disease")...)
	means, squares := map[string]float64{}, map[string]float64{}
	for _, row := range readCSV(t, lucatest.Run(t, dir, "export", "--format", "csv")) {
		for _, score := range []string{"prediction", "diagnosis", "rescue"} {
			var value float64
			_, _ = fmt.Sscan(row[score], &value) // a score that was not asked stays 0
			name := strings.Join([]string{row["rules"], row["agent"], row["mode"], score, row["tier"]}, " ")
			means[name], squares[name] = means[name]+value/1000, squares[name]+value*value/1000
		}
	}
	for figure, want := range map[string]struct{ ours, prototype [3]float64 }{
		"published random healthy prediction":       {[3]float64{.667, .656, .479}, [3]float64{.67, .66, .50}},
		"published heuristic healthy prediction":    {[3]float64{.971, .861, .564}, [3]float64{.97, .86, .55}},
		"published causal-sweep healthy prediction": {[3]float64{.996, .964, .748}, [3]float64{1.0, .97, .72}},
		"published causal-sweep disease diagnosis":  {[3]float64{.018, .111, .426}, [3]float64{.05, .13, .41}},
		"published causal-sweep disease rescue":     {[3]float64{.740, .693, .751}, [3]float64{.78, .69, .76}},
		"standard random healthy prediction":        {[3]float64{.580, .469, .348}, [3]float64{.57, .47, .34}},
		"standard heuristic healthy prediction":     {[3]float64{.690, .669, .462}, [3]float64{.70, .68, .47}},
		"standard causal-sweep healthy prediction":  {[3]float64{.908, .844, .606}, [3]float64{.90, .81, .59}},
		"standard causal-sweep disease diagnosis":   {[3]float64{.096, .230, .516}, [3]float64{.12, .23, .47}},
		"standard causal-sweep disease rescue":      {[3]float64{.730, .653, .805}, [3]float64{.81, .64, .75}},
	} {
		for i, tier := range []string{"easy", "medium", "hard"} {
			got := means[figure+" "+tier]
			if math.Abs(got-want.ours[i]) > 0.001 {
				t.Errorf("%s on %s is %.4f, and was %.3f", figure, tier, got, want.ours[i])
			}
			const rounding = 0.005
			tolerance := rounding + 3*math.Sqrt((squares[figure+" "+tier]-got*got)*(1./200+1./1000))
			if math.Abs(got-want.prototype[i]) > tolerance {
				t.Errorf("%s on %s is %.4f, want %.2f ± %.3f", figure, tier, got, want.prototype[i], tolerance)
			}
		}
	}
}

func readCSV(t *testing.T, text string) (rows []map[string]string) {
	t.Helper()
	cells, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range cells[1:] {
		row := map[string]string{}
		for i, column := range cells[0] {
			row[column] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}
