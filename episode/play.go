package episode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	"luca/agent"
	"luca/record"
)

// ErrInterrupted is the reason for an episode whose context ended during Play.
var ErrInterrupted error = Fault{record.EndingInterrupted, errors.New("the run ended before the episode did")}

// A Harness is an Agent that plays on behalf of a model or a program, and has
// more for the record than its calls.
type Harness interface {
	PlayAndReport(ctx context.Context, episode agent.Episode) (record.Notes, error)
}

// HarnessFunc makes an Agent and a Harness of a function.
type HarnessFunc func(ctx context.Context, episode agent.Episode) (record.Notes, error)

// PlayAndReport calls f.
func (f HarnessFunc) PlayAndReport(ctx context.Context, episode agent.Episode) (record.Notes, error) {
	return f(ctx, episode)
}

// Play is PlayAndReport without the notes.
func (f HarnessFunc) Play(ctx context.Context, episode agent.Episode) error {
	_, err := f(ctx, episode)
	return err
}

// Play lets an agent play to the end, and returns the record with the reason
// that the agent gave. A panic is the agent's own crash, and is scored; a
// Harness's is not its agent's doing. If storing fails, Finish says why.
func (l *Live) Play(ctx context.Context, player agent.Agent) (r *record.Record, reason error) {
	l.mu.Lock()
	l.awaitingNotes = true
	l.mu.Unlock()
	var notes record.Notes
	if !l.Ended() {
		notes, reason = run(ctx, player, view{l})
	}
	if ctx.Err() != nil {
		reason = ErrInterrupted // whatever the agent made of it
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.record.Annotate(notes)
	l.awaitingNotes = false
	_ = l.finish(reason)
	return new(l.record), reason
}

func run(ctx context.Context, player agent.Agent, episode agent.Episode) (notes record.Notes, reason error) {
	harness, harnessed := player.(Harness)
	bug := Guard(func() error {
		if harnessed {
			notes, reason = harness.PlayAndReport(ctx, episode)
		} else {
			reason = player.Play(ctx, episode)
		}
		return nil
	})
	switch {
	case bug == nil:
		return notes, reason
	case harnessed:
		return notes, bug
	}
	return notes, agent.Stop{Ending: record.EndingCrashed, Detail: bug.Error()}
}

// view keeps an agent from the record, which holds the seed.
type view struct{ agent.Episode }

// Guard turns a panic into an error, so that one episode's bug ends no other.
func Guard(f func() error) (err error) {
	defer func() {
		if bug := recover(); bug != nil {
			err = fmt.Errorf("panic: %.300s%s", fmt.Sprint(bug), panicSite())
		}
	}()
	return f()
}

func panicSite() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") || !more {
			return fmt.Sprintf(", in %s at %s:%d", frame.Function, path.Base(frame.File), frame.Line)
		}
	}
}

// Play has a named agent play a seed, as `luca run` does and under the same id.
// The error is that of opening the episode, or of an agent that left it unscored.
func (e *Env) Play(ctx context.Context, player agent.Builtin, seed int64) (*record.Record, error) {
	group := e.Group(player.Name, player.Settings())
	live, err := e.Start(ctx, record.ID(group.Key(), e.Instance(seed), 0), group, seed, 0)
	if err != nil {
		return nil, err
	}
	r, reason := live.Play(ctx, player.Agent)
	if r.Status == record.Failed {
		return nil, cmp.Or(reason, errors.New(r.Detail))
	}
	return r, nil
}
