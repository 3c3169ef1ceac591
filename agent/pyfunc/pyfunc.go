// Package pyfunc lets a Python function play, given a session. Each episode
// gets a new process that loads the function afresh, so nothing carries
// over from one to the next.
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
	"sync"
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
	libraries          []string // that the file imports, and that are safe to import before a fork

	mu      sync.Mutex
	folder  string // holds the runner, from the first episode until Close
	forkers forkServers
}

// A survey is what the runner learns by loading the function.
type survey struct{ Neighbours, Libraries []string }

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
	found, err := f.check()
	if err != nil {
		return nil, fmt.Errorf("cannot load %s:%s with %s: %w", file, name, f.python, err)
	}
	f.libraries = found.Libraries
	f.Sources, err = program.ReadSources(append([]string{f.file}, found.Neighbours...))
	return f, err
}

func (f *Function) check() (found survey, err error) {
	run, err := f.program("check")
	if err != nil {
		return found, err
	}
	defer f.Close()
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(f.timeLimit, program.DefaultTimeLimit(0)))
	defer cancel()
	path := filepath.Join(f.folder, "survey.json")
	cmd := exec.CommandContext(ctx, run.Argv[0], append(run.Argv[1:], path)...)
	cmd.Env, cmd.WaitDelay = append(append(os.Environ(), run.Env...), "LUCA_SECRET=", "LUCA_TOKEN="), time.Second
	output, ended := cmd.CombinedOutput()
	report, err := os.ReadFile(path)
	if err != nil {
		ended = cmp.Or(ctx.Err(), ended, errors.New("it exits while it is being imported"))
		return found, fmt.Errorf("%w\n%s", ended, tail(program.Redact(string(output))))
	}
	err = json.Unmarshal(report, &found)
	return found, err
}

// Play is PlayAndReport without the output.
func (f *Function) Play(ctx context.Context, episode agent.Episode) error {
	_, err := f.PlayAndReport(ctx, episode)
	return err
}

// PlayAndReport calls the function, and keeps what it printed. Whatever goes
// wrong before the call is not the function's doing, and leaves no score.
func (f *Function) PlayAndReport(ctx context.Context, episode agent.Episode) (record.Notes, error) {
	run, err := f.program(playMode)
	if err != nil {
		return record.Notes{}, err
	}
	f.forkers.adopt(&run, f.libraries)
	return run.PlayAndReport(ctx, episode)
}

// Close frees what is kept between episodes, none of which may be in play.
func (f *Function) Close() error {
	f.forkers.close()
	folder := f.folder
	f.folder = ""
	return os.RemoveAll(folder)
}

// program is the runner in one of its modes.
func (f *Function) program(mode string) (program.Program, error) {
	self, err := os.Executable()
	if err != nil {
		return program.Program{}, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.folder == "" {
		folder, err := os.MkdirTemp("", "luca-python-")
		if err != nil {
			return program.Program{}, err
		}
		if err := os.CopyFS(folder, python.Sources); err != nil {
			return program.Program{}, errors.Join(err, os.RemoveAll(folder))
		}
		f.folder = folder
	}
	return program.Program{
		// Unbuffered, so that a kill loses no output and a traceback comes last.
		Argv:    []string{f.python, "-u", filepath.Join(f.folder, python.Runner), mode, f.file, f.name},
		Env:     []string{"LUCA_BINARY=" + self, "PYTHONIOENCODING=utf-8"},
		Sources: f.Sources, TimeLimit: f.timeLimit, Connects: true,
	}, nil
}

func tail(output string) string {
	const most = 20
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}
