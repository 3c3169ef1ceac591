package study

import (
	"context"
	"errors"

	"luca/agent"
	"luca/agent/llm"
	"luca/internal/store"
	"luca/record"
)

var errInterrupted = errors.New("the run ended before the episode did")

// play plays and stores one episode, if it is missing. An error ends the run.
func (r *run) play(ctx context.Context, j job) error {
	status, err := read(r, r.db.Status, j.id)
	if err != nil {
		return err
	} else if status != "" && status != record.Failed {
		r.Observer.Ended(nil)
		return nil
	}
	live, err := j.env.Start(ctx, j.id, j.group, j.seed, j.repeat)
	if err != nil {
		return r.keep(j.env.Undrawn(j.id, j.group, j.seed, j.repeat, err))
	}

	var notes record.Notes
	played, reason := live.Play(ctx, agent.Func(func(ctx context.Context, episode agent.Episode) (err error) {
		switch player := j.player.Agent.(type) {
		case *llm.Agent:
			notes, err = player.Resume(ctx, episode, journal{r, j})
		case Reporter:
			notes, err = player.PlayAndReport(ctx, episode)
		default:
			err = player.Play(ctx, episode)
		}
		if ctx.Err() != nil {
			return errInterrupted // whatever the agent made of it
		}
		return err
	}))
	played.Annotate(notes)

	for cause, ending := range endings {
		if played.Status == record.Failed && errors.Is(reason, cause) {
			played.Ending = ending
		}
	}
	if halt, ok := errors.AsType[agent.Halt](reason); ok {
		halt.Cause = j.group.Label() + ": " + halt.Cause
		r.abort(halt)
	} else if errors.Is(reason, ErrCapped) {
		r.pause(ErrCapped)
	}
	return r.keep(played)
}

// endings names the errors that users need to tell apart.
var endings = map[error]string{
	errInterrupted: record.EndingInterrupted, ErrCapped: record.EndingPaused, llm.ErrMalformedCalls: record.EndingMalformedCalls,
}

func (r *run) keep(played *record.Record) error {
	r.Observer.Ended(&played.Summary)
	return r.db.Queue(played)
}

// journal is one episode's llm.Journal.
type journal struct {
	run *run
	job job
}

func (j journal) Entries() ([][]byte, error) {
	if j.run.Restart {
		return nil, j.run.db.ForgetTurns(j.job.id)
	}
	return read(j.run, j.run.db.Turns, j.job.id)
}

func (j journal) Reserve(expected record.Usage) (func(), error) { return j.run.meter.reserve(expected) }

func (j journal) Append(entry []byte, used record.Usage) error {
	at := store.Place{ID: j.job.id, GroupKey: j.job.key, Instance: j.job.env.Instance(j.job.seed), Repeat: j.job.repeat}
	if err := j.run.db.AppendTurn(at, entry, used); err != nil {
		j.run.abort(err) // nothing more may be paid for that cannot be kept
		return err
	}
	j.run.Observer.Spent(j.run.meter.add(used))
	if j.run.Cap.Cost > 0 && used.Cost == nil && used.Tokens() > 0 {
		return agent.Halt{Cause: "a reply came without its cost, so the cap cannot be kept", Advice: "Give --price-input and --price-output."}
	}
	return nil
}

func (j journal) Warn(kind, message string) { j.run.Observer.Warn(j.job.group.Label(), kind, message) }
