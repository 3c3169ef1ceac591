package study

import (
	"context"
	"errors"

	"luca/agent"
	"luca/agent/llm"
	"luca/episode"
	"luca/internal/store"
	"luca/record"
)

// play plays and stores one episode, if it is missing. An error ends the run.
func (r *run) play(ctx context.Context, j job) error {
	status, err := read(r, r.db.Status, j.id)
	if err != nil {
		return err
	} else if status.Final() { // as a merge may have made it, while the job waited
		r.Observer.Ended(nil)
		return nil
	}
	live, err := j.env.Start(ctx, j.id, j.group, j.seed, j.repeat)
	if err != nil {
		return r.keep(j.env.Undrawn(j.id, j.group, j.seed, j.repeat, err))
	}

	if err := live.Keep(episode.Storage{Put: r.keep}); err != nil || live.Ended() {
		return err
	}
	// A kill must leave a trace of a program's episode, as a model's leaves its turns.
	if _, outside := j.player.Agent.(episode.Harness); outside {
		if err := live.Checkpoint(); err != nil {
			return err
		}
	}
	_, reason := live.Play(ctx, r.agent(j))
	if halt, ok := errors.AsType[agent.Halt](reason); ok {
		halt.Cause = j.group.Label() + ": " + halt.Cause
		r.abort(halt)
	} else if errors.Is(reason, ErrCapped) {
		r.pause(ErrCapped)
	}
	_, err = live.Finish(reason)
	return err
}

// agent is a job's player. A model goes on from the turns that it has been paid for.
func (r *run) agent(j job) agent.Agent {
	model := j.player.model()
	if model == nil {
		return j.player.Agent
	}
	return episode.HarnessFunc(func(ctx context.Context, e agent.Episode) (record.Notes, error) {
		notes, err := model.Resume(ctx, e, journal{r, j})
		for cause, ending := range endings {
			if errors.Is(err, cause) {
				return notes, episode.Fault{Ending: ending, Err: err}
			}
		}
		return notes, err
	})
}

// endings names the errors that users need to tell apart.
var endings = map[error]string{ErrCapped: record.EndingPaused, llm.ErrMalformedCalls: record.EndingMalformedCalls}

func (r *run) keep(played *record.Record) error {
	err := r.db.Queue(played)
	if err == nil && played.Status != record.Unfinished {
		r.Observer.Ended(&played.Summary)
	}
	return err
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
