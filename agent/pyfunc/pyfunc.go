// Package pyfunc lets a Python function play, given a session. Each episode
// gets a new interpreter, so nothing carries over from one to the next.
package pyfunc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"luca/agent"
	"luca/agent/program"
	"luca/python"
	"luca/record"
)

// A Function is an agent, known to load and to take a session.
type Function struct {
	// Sources are its file, and the modules beside it that the file imports.
	Sources program.Sources

	python, file, name string
	timeLimit          time.Duration
}

// Load imports a file once, to find any fault that would fail every episode.
// The interpreter is LUCA_PYTHON, or the one on the PATH. A time limit of zero
// is the default one.
func Load(file, name string, timeLimit time.Duration) (f *Function, err error) {
	f = &Function{name: name, timeLimit: timeLimit}
	if _, err := os.Stat(file); err != nil {
		return nil, fmt.Errorf("cannot read the agent's file: %w", err)
	}
	if f.file, err = filepath.Abs(file); err != nil {
		return nil, err
	}
	usual := "python3"
	if runtime.GOOS == "windows" {
		usual = "python"
	}
	if f.python, err = exec.LookPath(cmp.Or(os.Getenv("LUCA_PYTHON"), usual)); err != nil {
		return nil, fmt.Errorf("%s needs Python 3.9 or later, on the PATH or named by LUCA_PYTHON: %w", file, err)
	}
	neighbours, err := f.check()
	if err != nil {
		return nil, fmt.Errorf("cannot load %s:%s with %s: %w", file, name, f.python, err)
	}
	f.Sources, err = program.ReadSources(append([]string{f.file}, neighbours...))
	return f, err
}

func (f *Function) check() (neighbours []string, err error) {
	run, err := f.prepare("check")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(run.folder)
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(f.timeLimit, program.DefaultTimeLimit(0)))
	defer cancel()
	cmd := exec.CommandContext(ctx, run.Argv[0], run.Argv[1:]...)
	cmd.Env, cmd.WaitDelay = append(append(os.Environ(), run.Env...), "LUCA_SECRET=", "LUCA_TOKEN="), time.Second
	output, ended := cmd.CombinedOutput()
	report, err := os.ReadFile(run.report)
	if err != nil {
		ended = cmp.Or(ctx.Err(), ended, errors.New("it exits while it is being imported"))
		return nil, fmt.Errorf("%w\n%s", ended, tail(program.Redact(string(output))))
	}
	return neighbours, json.Unmarshal(report, &neighbours)
}

// Play is PlayAndReport without the output.
func (f *Function) Play(ctx context.Context, episode agent.Episode) error {
	_, err := f.PlayAndReport(ctx, episode)
	return err
}

// PlayAndReport calls the function, and keeps what it printed. Whatever goes
// wrong before the call is not the function's doing, and leaves no score.
func (f *Function) PlayAndReport(ctx context.Context, episode agent.Episode) (record.Notes, error) {
	run, err := f.prepare("play")
	if err != nil {
		return record.Notes{}, err
	}
	defer os.RemoveAll(run.folder)
	notes, reason := run.PlayAndReport(ctx, episode)
	stop, stopped := errors.AsType[agent.Stop](reason)
	if _, err := os.Stat(run.report); err != nil && (stopped || reason == nil) {
		reason = errors.New("the agent could not be loaded, or could not reach its episode: " + cmp.Or(stop.Detail, "it exited"))
	}
	return notes, reason
}

// A launch is one start of the runner, from a folder that its user must remove.
type launch struct {
	program.Program
	folder, report string
}

func (f *Function) prepare(mode string) (launch, error) {
	self, err := os.Executable()
	if err != nil {
		return launch{}, err
	}
	folder, err := os.MkdirTemp("", "luca-python-")
	if err != nil {
		return launch{}, err
	}
	if err := os.CopyFS(folder, python.Sources); err != nil {
		return launch{}, errors.Join(err, os.RemoveAll(folder))
	}
	report := filepath.Join(folder, "report")
	return launch{program.Program{
		// Unbuffered, so that a kill loses no output and a traceback comes last.
		Argv:      []string{f.python, "-u", filepath.Join(folder, python.Runner), mode, f.file, f.name, report},
		Env:       []string{"LUCA_BINARY=" + self, "PYTHONIOENCODING=utf-8"},
		Sources:   f.Sources,
		TimeLimit: f.timeLimit,
	}, folder, report}, nil
}

func tail(output string) string {
	const most = 20
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}
