// Package program lets an outside program, in any language, play an episode
// through its HTTP and MCP routes. It is no sandbox: the program can read
// whatever its user can.
package program

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"luca/agent"
	"luca/internal/awake"
	"luca/internal/routes"
	"luca/record"
)

// EndingTimeLimit is the ending of a program that was stopped for running too long.
const EndingTimeLimit = "time_limit"

// grace is how long a program may run on after its episode has ended.
const grace = 10 * time.Second

// longSuspension is enough for a program's own requests to have timed out.
const longSuspension = 3 * time.Second

// DefaultTimeLimit grows with the budget, so that a large instance is playable.
func DefaultTimeLimit(budget int) time.Duration {
	return 30*time.Minute + time.Duration(budget)*30*time.Second
}

// A Program is an agent that is started once for each episode, with
// LUCA_EPISODE_URL and LUCA_MCP_URL set.
type Program struct {
	// Argv is the program and its arguments. If it is empty, the system's shell runs Command.
	Argv    []string
	Command string
	Env     []string // beside those of our own that it inherits
	Sources Sources  // which must stay as they are
	// TimeLimit bounds each episode, but for any time that we are suspended. Zero stands for DefaultTimeLimit.
	TimeLimit time.Duration
	// Connects says that it asks for its episode as soon as it has loaded. If it never does, it is not scored.
	Connects bool
	// Run, if set, stands in for starting Argv or Command. It stops the program when ctx
	// ends, and leaves nothing of its process group. An error is never the program's doing.
	Run func(ctx context.Context, env []string, output io.Writer) (Exit, error)
}

// Play is PlayAndReport without the output.
func (p Program) Play(ctx context.Context, episode agent.Episode) error {
	_, err := p.PlayAndReport(ctx, episode)
	return err
}

// PlayAndReport runs the program, and keeps what it printed. A crash or a
// timeout is the program's own doing; a failure to start and ctx's end are not.
// No process that it started is left in its process group.
func (p Program) PlayAndReport(ctx context.Context, episode agent.Episode) (record.Notes, error) {
	if err := p.Sources.check(); err != nil {
		return record.Notes{}, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return record.Notes{}, fmt.Errorf("cannot listen for the program: %w", err)
	}
	limit := cmp.Or(p.TimeLimit, DefaultTimeLimit(episode.Brief().Budget))
	running, stop := context.WithCancel(ctx)
	defer stop()
	timer := awake.AfterFunc(limit, stop)
	defer timer.Stop()
	_, suspendedBefore := awake.Elapsed()

	secrets := findSecrets(append(os.Environ(), p.Env...))
	served := &served{episode: episode, key: rand.Text(), secrets: secrets, ended: sync.OnceFunc(func() { time.AfterFunc(grace, stop) })}
	server := routes.NewServer(served)
	go server.Serve(listener) //nolint:errcheck // it runs until it is closed
	defer server.Close()

	printed := newOutput(secrets)
	if p.Run == nil {
		p.Run = p.execute
	}
	exit, err := p.Run(running, p.environment("http://"+listener.Addr().String()+routes.Prefix+served.key), printed)
	timedOut := timer.Expired()
	_, suspended := awake.Elapsed()

	notes := record.Notes{Output: printed.String()}
	switch {
	case err != nil:
		return notes, cmp.Or(ctx.Err(), fmt.Errorf("cannot start the program: %s", secrets.redact(err.Error())))
	case shuttingDown(ctx, exit):
		return notes, ctx.Err()
	case p.Connects && !served.reached.Load():
		return notes, fmt.Errorf("the agent could not be loaded: %v: %s", exit, lastLine(notes.Output))
	case exit == 0:
		return notes, nil
	case timedOut:
		return notes, agent.Stop{Ending: EndingTimeLimit, Detail: fmt.Sprintf("the program was stopped after %v", limit)}
	case !served.reached.Load() && p.Command != "" && neverStarted(p.Command, exit, lastLine(notes.Output)):
		return notes, fmt.Errorf("cannot start the program: %s", lastLine(notes.Output))
	case suspended-suspendedBefore >= longSuspension:
		return notes, fmt.Errorf("the program failed after the run was suspended, which may be why: %s", lastLine(notes.Output))
	default:
		return notes, agent.Stop{Ending: record.EndingCrashed, Detail: strings.TrimSuffix(exit.String()+": "+lastLine(notes.Output), ": ")}
	}
}

func (p Program) execute(ctx context.Context, env []string, output io.Writer) (Exit, error) {
	cmd := shell(ctx, p.Command)
	if len(p.Argv) > 0 {
		cmd = inOwnGroup(exec.CommandContext(ctx, p.Argv[0], p.Argv[1:]...))
	}
	cmd.Env, cmd.Stdout, cmd.Stderr = env, output, output
	cmd.Cancel, cmd.WaitDelay = func() error { return killGroup(cmd.Process) }, 2*time.Second
	err := cmd.Run()
	if cmd.ProcessState == nil {
		return 0, err
	}
	_ = killGroup(cmd.Process) // which fails if nothing is left of it
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return -Exit(status.Signal()), nil
	}
	return Exit(cmd.ProcessState.ExitCode()), nil
}

// Exit is a process's exit status or, negated, the signal that ended it.
type Exit int

func (e Exit) String() string {
	if e < 0 {
		return "signal: " + syscall.Signal(-e).String()
	}
	return fmt.Sprintf("exit status %d", int(e))
}

// wasSignalled reports whether a process, or a shell's child, was asked to end.
func (e Exit) wasSignalled() bool {
	return slices.ContainsFunc([]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM}, func(signal syscall.Signal) bool {
		return e == -Exit(signal) || e == 128+Exit(signal)
	})
}

func (p Program) environment(url string) []string {
	env := slices.DeleteFunc(append(os.Environ(), p.Env...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return isOurs(name)
	})
	// A proxy would be asked for its own loopback address.
	direct := cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"))
	if direct != "*" {
		direct = strings.TrimPrefix(direct+",127.0.0.1", ",")
	}
	return append(env, "no_proxy="+direct, "NO_PROXY="+direct, "LUCA_EPISODE_URL="+url, "LUCA_MCP_URL="+url+"/mcp")
}

// shuttingDown reports whether ctx has ended. A scheduler signals all of a
// job's processes at once, so a program that was signalled may die just before.
func shuttingDown(ctx context.Context, exit Exit) bool {
	if exit.wasSignalled() {
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	return ctx.Err() != nil
}

func lastLine(output string) string {
	output = strings.TrimSpace(output)
	return fmt.Sprintf("%.300s", output[strings.LastIndexByte(output, '\n')+1:])
}
