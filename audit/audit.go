package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// Possible reports whether an episode was scored, in a world that has a reference.
func Possible(s *record.Summary) bool {
	_, ok := ReferenceOf(s.World)
	return ok && s.Status == record.Scored
}

// Due reports whether an episode can be audited, and has no audit by the current reference.
func Due(s *record.Summary) bool {
	reference, _ := ReferenceOf(s.World)
	return Possible(s) && (s.Audit == nil || s.Audit.Version != reference.Version())
}

// A Runner audits many records, and lets the reference play each instance at
// most once. The zero Runner is ready, and it is safe for concurrent use.
type Runner struct {
	// Stored, if set, finds an episode by its id, or returns nil. The reference's
	// own episodes are sought there, which spares playing them.
	Stored func(id string) (*record.Record, error)

	results sync.Map // of func() (result, error), by the id of the reference's episode
}

// A result is what is kept of the reference's own episode.
type result struct {
	scores world.Scores
	truth  string // a digest
}

func resultOf(r *record.Record) result { return result{r.Scores, record.Digest(r.Truth)} }

// Episode audits one record, which it does not modify. It refuses one that does not replay as stored.
func (a *Runner) Episode(ctx context.Context, env *episode.Env, r *record.Record) (*record.Audit, error) {
	w, ok := env.World.(World)
	if !ok || r.Status != record.Scored {
		return nil, fmt.Errorf("only a scored episode of a world with a reference can be audited, and this one has status %q in the %s world", r.Status, r.World)
	}
	if err := env.Verify(ctx, r); err != nil {
		return nil, err
	}
	return a.compute(ctx, w.Reference(), env, r)
}

// compute audits a record that replays.
func (a *Runner) compute(ctx context.Context, reference Reference, env *episode.Env, r *record.Record) (*record.Audit, error) {
	own, err := a.referenceResult(ctx, reference, env, r.Seed)
	if err != nil {
		return nil, fmt.Errorf("the reference could not play its world: %w", err)
	}
	f, err := newFollower(ctx, reference, env, r.Seed, env.Condition.Brief())
	if err != nil {
		return nil, err
	}
	audit := &record.Audit{Version: reference.Version(), Gaps: map[string]record.Gap{}}
	err = f.follow(ctx, r.Calls, func(call int, reply world.Reply) error {
		valuer, ok := f.auditor.(Valuer)
		if !ok {
			return f.auditor.Observe(reply)
		}
		step, err := valuer.Value(reply)
		if step != nil {
			step.Call = call
			audit.Steps = append(audit.Steps, *step)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	read, err := f.auditor.Scores()
	if err != nil {
		return nil, err
	}
	for score, reader := range read {
		audit.Gaps[score] = record.Gap{Agent: r.Scores[score], Reader: reader, Reference: own.scores[score]}
	}
	audit.OtherTasks = reference.SwapsTasks && record.Digest(record.Encode(f.episode.End().Truth)) != own.truth
	audit.Gain, audit.Best = meanBits(audit.Steps)
	if judge, ok := f.auditor.(Judge); ok {
		judge.Judge(r.Scores, audit)
	}
	if _, err := json.Marshal(audit); err != nil {
		return nil, fmt.Errorf("the reader's arithmetic failed on these experiments: %w", err)
	}
	return audit, nil
}

func meanBits(steps []record.Step) (gain, best *float64) {
	if len(steps) == 0 {
		return nil, nil
	}
	var gains, bests float64
	for _, step := range steps {
		gains, bests = gains+step.Gain, bests+step.Best
	}
	return new(gains / float64(len(steps))), new(bests / float64(len(steps)))
}

func (a *Runner) referenceResult(ctx context.Context, reference Reference, env *episode.Env, seed int64) (result, error) {
	id := record.ID(env.Group(reference.Agent.Name, reference.Agent.Settings()).Key(), env.Instance(seed), 0)
	once, _ := a.results.LoadOrStore(id, sync.OnceValues(func() (result, error) {
		if a.Stored != nil {
			r, err := a.Stored(id)
			if err != nil {
				return result{}, err
			}
			if r != nil && r.Ending == record.EndingFinished && env.Verify(ctx, r) == nil {
				return resultOf(r), nil
			}
		}
		return playReference(ctx, reference, env, seed)
	}))
	found, err := once.(func() (result, error))()
	if err != nil {
		a.results.Delete(id) // the cause may be one caller's context
	}
	return found, err
}

func playReference(ctx context.Context, reference Reference, env *episode.Env, seed int64) (result, error) {
	live, err := env.Start(ctx, "", env.Group(reference.Agent.Name, nil), seed, 0)
	if err != nil {
		return result{}, err
	}
	r, err := live.Play(ctx, reference.Agent.Agent)
	return resultOf(r), err
}
