package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"luca/internal/fakemodel"
)

var (
	sampleBinary = flag.String("sample-binary", "", "the released `binary` with which TestWriteSample writes")
	samplePath   = flag.String("sample", "", "the `path` that it writes to, less .db and .jsonl")
)

// sampleStudy has a model for each API, one of them labelled.
const sampleStudy = `tier: easy
mode: healthy
budget: 4
retries: 0
agents:
  - anthropic/m
  - openai/m
  - {name: vllm/m, label: keen, temperature: 0.5}
`

const (
	sampleSecret      = "LUCA_SECRET=sample"
	sampleExperiments = 3 // in each of a model's episodes
	samplePaidTurns   = 3 // in each of those that are half finished
)

// sampleRuns are the runs of a sample that finished. The last is under its secret.
var sampleRuns = []string{
	"run study.yaml --seeds 0",
	"run --agent causal-sweep --tier easy --mode disease --budget 6 --seeds 0-1",
	"run --agent random --file organism.json --budget 3",
	"run --agent classical --world circuit --seeds 0",
	"run --agent heuristic --tier easy --mode healthy --budget 3 --seeds 0",
}

// A sampler runs a binary in a folder that has a sample's inputs.
type sampler struct {
	*testing.T
	binary, dir string
	env         []string
}

func newSampler(t *testing.T, binary string, model func(*fakemodel.Request) fakemodel.Reply) sampler {
	s := sampler{t, binary, t.TempDir(), append(fakemodel.Start(t, model).Env(), "LUCA_SECRET=")}
	s.write("study.yaml", sampleStudy)
	s.write("organism.json", s.run("organism export --tier easy --mode healthy --seed 4"))
	return s
}

func (s sampler) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s sampler) write(name, content string) {
	s.check(os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o644))
}

func (s sampler) read(path string) string {
	content, err := os.ReadFile(path)
	s.check(err)
	return string(content)
}

func (s sampler) command(line string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), s.binary, strings.Fields(line)...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, append(append(os.Environ(), s.env...), env...), new(strings.Builder)
	return cmd
}

func (s sampler) run(line string, env ...string) string {
	s.Helper()
	cmd := s.command(line, env...)
	out, err := cmd.Output()
	if err != nil {
		s.Fatalf("luca %s: %v\n%s%s", line, err, out, cmd.Stderr)
	}
	return string(out)
}

func (s sampler) playRuns() {
	for _, line := range sampleRuns[:len(sampleRuns)-1] {
		s.run(line)
	}
	s.run(sampleRuns[len(sampleRuns)-1], sampleSecret)
}

// experiment makes one measurement in a stdio episode, leaves it open, and returns the budget that is left.
func (s sampler) experiment() int64 {
	cmd := s.command("mcp --agent desktop --world circuit")
	in, err := cmd.StdinPipe()
	s.check(err)
	out, err := cmd.StdoutPipe()
	s.check(err)
	s.check(cmd.Start())
	replies := bufio.NewReader(out)
	ask := func(message string) string {
		fmt.Fprintln(in, message)
		reply, err := replies.ReadString('\n')
		s.check(err)
		return reply
	}
	ask(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"c","version":"1"}}}`)
	reply := ask(`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" +
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"run_experiment","arguments":{"action_id":"clamp-u-0"}}}`)
	s.check(in.Close())
	_, _ = io.Copy(io.Discard, replies)
	s.check(cmd.Wait())
	return gjson.Get(gjson.Get(reply, "result.content.0.text").Str, "budget_remaining").Int()
}

// TestWriteSample makes the sample of a format that is about to be released:
//
//	go test ./cmd/luca -run WriteSample -sample-binary $PWD/luca -sample testdata/format-N-in-progress
func TestWriteSample(t *testing.T) {
	if *samplePath == "" {
		t.Skip("writes only when given -sample and -sample-binary")
	}
	var failing atomic.Bool
	var victim atomic.Pointer[exec.Cmd]
	s := newSampler(t, *sampleBinary, func(r *fakemodel.Request) fakemodel.Reply {
		if !failing.Load() || len(r.Results) < samplePaidTurns {
			return fakemodel.Scientist(sampleExperiments)(r)
		}
		if run := victim.Load(); run != nil {
			_ = run.Process.Kill()
		}
		return fakemodel.Reply{Status: http.StatusInternalServerError, Body: `{"error":{"message":"down"}}`}
	})
	s.playRuns()
	s.run("audit", sampleSecret)
	s.experiment()

	// Seed 1 ends in error for each model, and seed 2 is killed before it has a record.
	failing.Store(true)
	for _, agent := range []string{"anthropic/m", "openai/m", "keen"} {
		_ = s.command("run study.yaml --seeds 1 --agent " + agent).Run()
	}
	killed := s.command("run study.yaml --seeds 2 --agent keen")
	s.check(killed.Start())
	victim.Store(killed)
	_ = killed.Wait()

	s.check(os.WriteFile(*samplePath+".jsonl", []byte(s.run("export")), 0o644)) // which also folds in the log
	s.check(os.WriteFile(*samplePath+".db", []byte(s.read(filepath.Join(s.dir, "luca.db"))), 0o644))
}
