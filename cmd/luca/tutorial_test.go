package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"luca/internal/fakemodel"
	"luca/internal/lucatest"
	"luca/record"
	"luca/world/circuit"
	"luca/world/circuit/policy"
)

var wholeTutorial = flag.Bool("whole-tutorial", false, "play all of the tutorial's seeds, and check the numbers that it shows")

// standIn is the tutorial's model. High effort plans its experiments, where low effort takes
// them as listed. Without the Python tool, two providers' models fall short of the best reading.
func standIn(r *fakemodel.Request) fakemodel.Reply {
	body, n := r.Body.Raw, len(r.Results)
	call := fakemodel.Call{ID: fmt.Sprint("call_", n), Name: circuit.ToolObserve, Arguments: "{}"}
	reply := func() fakemodel.Reply {
		return fakemodel.Reply{Calls: []fakemodel.Call{call}, Input: len(body) / 4, Output: 200 + 600*strings.Count(body, `"high"`)}
	}
	if n == 0 {
		return reply()
	}
	var info circuit.Info
	_ = json.Unmarshal([]byte(r.Results[0]), &info)
	reader := policy.NewReader()
	reader.Observe(info.Initial[0])
	if n <= info.Budget {
		action := n - 1
		if strings.Contains(body, `"high"`) {
			action = plans()[info.Budget][n-1]
		}
		call.Name, call.Arguments = circuit.ToolExperiment, string(record.Encode(circuit.Experiment{ActionID: info.Experiments[action].ID}))
		return reply()
	}
	for _, result := range r.Results[1:] {
		var reading circuit.Observation
		_ = json.Unmarshal([]byte(result), &reading)
		reader.Observe(reading)
	}
	hasPython := strings.Contains(body, `"name":"python"`)
	// Every answer also slips a little, by chance.
	answer, slips := reader.Predict(), rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, r.API, r.Results, hasPython, strings.Contains(body, "Plan before")))))
	for i := range answer {
		for j := range answer[i] {
			if r.API != fakemodel.Messages && !hasPython {
				answer[i][j] *= 0.85
			}
			answer[i][j] += 0.01 * slips.NormFloat64()
		}
	}
	call.Name, call.Arguments = circuit.ToolPredict, string(record.Encode(circuit.Prediction{Prediction: answer}))
	return reply()
}

var plans = sync.OnceValue(func() map[int][]int {
	return map[int][]int{4: policy.Plan(policy.NewReader(), policy.Allowance{Budget: 4}), 8: policy.Plan(policy.NewReader(), policy.Allowance{Budget: 8})}
})

// TestTutorial runs the page's own study file and commands.
func TestTutorial(t *testing.T) {
	lucatest.Program(t, "bwrap")
	lucatest.Python(t, "numpy", "scipy")
	page, err := os.ReadFile(filepath.Join(lucatest.Root(), "docs", "tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks[block[1]] += block[2]
	}
	study, folder := blocks["yaml"], t.TempDir()
	if !*wholeTutorial {
		study = strings.NewReplacer("seeds: 0-19", "seeds: 0-7", "budget: [4, 8]", "budget: 4").Replace(study)
	}
	if err := os.WriteFile(filepath.Join(folder, "study.yaml"), []byte(study), 0o600); err != nil {
		t.Fatal(err)
	}
	server, printed := fakemodel.Start(t, standIn), ""
	for line := range strings.Lines(blocks["sh"]) {
		cmd := lucatest.Command(t, folder, strings.Fields(line)[1:]...)
		cmd.Env = append(cmd.Env, server.Env()...)
		printed += lucatest.Output(t, cmd)
	}

	// The effects that the stand-in was built with, each at a p below 0.05.
	const found = ` +(<0\.001|0\.0[0-4]\d) `
	for _, want := range []string{
		`(?s)Effects on earned.*reasoning_effort=high.* \+0\.\d+ \[.*?\]` + found + `.*Interactions`, `tools=python.* \+0\.\d+ \[.*\]` + found, `tools=python.* agent .*` + found,
		`design gap\n reasoning_effort=high.* -0\.\d+ \[.*\]` + found, `(?s)inference gap\n.* tools=python[^\n]* -0\.\d+ \[[^\n]*\]` + found,
	} {
		if !regexp.MustCompile(want).MatchString(printed) {
			t.Errorf("nothing printed matches %s", want)
		}
	}
	for line := range strings.Lines(blocks["text"]) {
		if *wholeTutorial && !strings.Contains(printed, line) {
			t.Errorf("the page shows what was not printed: %s", line)
		}
	}
	if t.Failed() {
		t.Log("\n" + printed)
	}
	tables, _ := os.ReadFile(filepath.Join(folder, "effects.tex"))
	figure, _ := os.ReadFile(filepath.Join(folder, regexp.MustCompile(`figures/.*pdf`).FindString(blocks["latex"])))
	if strings.Count(string(tables), `\toprule`) < 4 || !bytes.HasPrefix(figure, []byte("%PDF")) {
		t.Errorf("the figure has %d bytes, and the tables are:\n%s", len(figure), tables)
	}
	lucatest.Output(t, exec.Command(lucatest.Program(t, "pdflatex"), "-halt-on-error", "-output-directory", folder, filepath.Join(folder, "effects.tex")))
}
