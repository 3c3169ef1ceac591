// Package sandbox runs a model's Python code where it can see nothing but its
// own files and readings. All of a session's state is those, and each result
// holds what it changed, so a session can be rebuilt without running any code again.
package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// The limits, in bytes but for MaxFiles.
const (
	MaxMemory  = 1 << 30 // of address space
	MaxDisk    = 16 << 20
	MaxFiles   = 1000
	MaxWritten = 128 << 20 // over a session, since every version of a file is stored
	MaxOutput  = 1 << 20   // at which code is stopped
	MaxShown   = 10_000    // of that output
)

// wallFactor bounds the time of code that waits, against its limit on CPU time.
const wallFactor = 4

// startTime allows for a container's image to be fetched.
const startTime = 10 * time.Minute

// running lets each piece of code have a CPU, so that a busy run does not use up its time.
var running = make(chan struct{}, runtime.GOMAXPROCS(0))

// Result is what came of running some code.
type Result struct {
	Output string `json:"output"`
	Error  string `json:"error,omitempty"` // the limit that stopped it; an exception is part of Output
	// Files holds the content of each file that changed, and nil for each that is gone. A folder's name ends in a slash.
	Files map[string][]byte `json:"files,omitempty"`
}

// A Session is one episode's use of the sandbox, which starts when it is first needed.
type Session struct {
	Command Command
	Seconds int      // of CPU time for each piece of code
	Modules []string // to load beside NumPy before any code runs

	files         map[string][]byte
	readings      []json.RawMessage
	runs, written int

	process *process
	sent    int // how many of the readings the process has
}

// Check starts the sandbox once, to find any fault that would fail every episode.
func (c Command) Check(ctx context.Context) error {
	s := Session{Command: c, Seconds: 30, Modules: []string{"scipy"}}
	defer s.Close()
	return s.start(ctx)
}

// AddReading adds an item to the list in readings.json.
func (s *Session) AddReading(reading json.RawMessage) { s.readings = append(s.readings, reading) }

// Restore brings the session to the state that it had after an earlier Run.
func (s *Session) Restore(result Result) {
	if s.files == nil {
		s.files = map[string][]byte{}
	}
	for name, content := range result.Files {
		s.files[name] = content
		if content == nil {
			delete(s.files, name)
		}
	}
	s.runs, s.written = s.runs+1, s.written+size(result.Files)
}

func size(files map[string][]byte) (n int) {
	for name, content := range files {
		n += len(name) + len(content)
	}
	return n
}

// Run runs some code. Whatever the code does gives a Result, and an error means that the sandbox is broken.
func (s *Session) Run(ctx context.Context, code string) (Result, error) {
	select {
	case running <- struct{}{}:
		defer func() { <-running }()
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
	// Only code that brings down a new sandbox too is to blame. If that were an error, it would be a way out of a bad score.
	result := Result{Error: "The code crashed the sandbox. Its changes to files were undone."}
	for range 2 {
		if err := s.start(ctx); err != nil {
			return Result{}, err
		}
		var r reply
		request := map[string]any{"code": code, "seed": s.runs, "readings": append([]json.RawMessage{}, s.readings[s.sent:]...)}
		s.sent = len(s.readings)
		if s.process.exchange(request, &r, time.Duration(wallFactor*s.Seconds)*time.Second+time.Minute) == nil {
			result = s.result(r)
			break
		}
		s.process = nil
	}
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	s.Restore(result)
	return result, nil
}

// A reply is the driver's.
type reply struct {
	Output []byte
	Limit  string
	Signal int
	Files  map[string][]byte // nil if they are over a limit
}

func (s *Session) result(r reply) Result {
	result := Result{Output: string(r.Output), Files: r.Files}
	if n := len(r.Output); n > MaxShown {
		result.Output = fmt.Sprintf("%s\n[%d bytes left out]\n%s", r.Output[:MaxShown/2], n-MaxShown, r.Output[n-MaxShown/2:])
	}
	result.Output = strings.ToValidUTF8(result.Output, "?")
	switch {
	case r.Limit == "time":
		result.Error = fmt.Sprintf("The code was stopped at its time limit of %d s.", s.Seconds)
	case r.Limit == "output":
		result.Error = fmt.Sprintf("The code was stopped at its output limit of %d MiB.", MaxOutput>>20)
	case r.Signal != 0:
		result.Error = fmt.Sprintf("The code was killed by signal %d.", r.Signal)
	}
	if r.Files == nil || s.written+size(r.Files) > MaxWritten {
		s.Close()
		result.Files, result.Error = nil, strings.TrimSpace(result.Error+fmt.Sprintf(
			" Its changes to files were undone: the limit is %d readable files, %d MiB at once and %d MiB written in all.", MaxFiles, MaxDisk>>20, MaxWritten>>20))
	}
	return result
}

// start starts the sandbox with the session's files, unless it is running.
func (s *Session) start(ctx context.Context) error {
	if s.process != nil {
		return nil
	}
	self, _ := os.Executable()
	database, _ := filepath.Abs("luca.db") // a container that shows either has been given too much
	setup := map[string]any{
		"files": s.files, "modules": append([]string{"numpy.random"}, s.Modules...), "unseen": []string{self, database},
		"limits": map[string]int64{
			"seconds": int64(s.Seconds), "wall_seconds": int64(wallFactor * s.Seconds), "memory": MaxMemory, "disk": MaxDisk, "files": MaxFiles, "output": MaxOutput,
		},
	}
	p, err := start(ctx, s.Command)
	if err == nil {
		err = p.exchange(setup, new(reply), startTime)
	}
	if err != nil {
		return fmt.Errorf("the sandbox did not start: %w", err)
	}
	s.process, s.sent = p, 0
	return nil
}

// Close stops the sandbox. The session can still be used.
func (s *Session) Close() {
	if s.process != nil {
		s.process.close()
		s.process = nil
	}
}
