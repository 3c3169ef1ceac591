package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// A Tracker follows a live episode for a trainer. All that it returns gives the
// truth away or plays the episode, so none of it may reach a policy that is being scored.
//
// Each method takes all of the episode's calls so far, and catches up with those
// that it has not seen, so a fork of an episode needs only a new Tracker. It does no
// work until it is asked. It is not safe for concurrent use.
type Tracker struct {
	env   *episode.Env
	seed  int64
	brief world.Brief

	rewarder, expert *follower
	potential        float64
	rewards          []float64 // by call
	advice           *Advice   // after expert.taken calls
}

// NewTracker follows an episode on the instance that seed draws. The brief is
// the one that the agent was given, and advice keeps to its tools.
func NewTracker(env *episode.Env, seed int64, brief world.Brief) *Tracker {
	return &Tracker{env: env, seed: seed, brief: brief}
}

// Rewards returns a step reward for each call: the change that it made in the
// Rewarder's potential. They add up to the potential now, less that at the start.
// The result must not be modified.
func (t *Tracker) Rewards(ctx context.Context, calls []record.Call) ([]float64, error) {
	if t.rewarder == nil {
		f, rewarder, err := start[Rewarder](ctx, t, "step rewards")
		if err != nil {
			return nil, err
		}
		t.rewarder, t.potential = f, rewarder.Potential()
	}
	t.rewards = append(t.rewards, make([]float64, max(len(calls)-len(t.rewards), 0))...)
	rewarder := t.rewarder.auditor.(Rewarder)
	err := t.rewarder.follow(ctx, calls, func(call int, reply world.Reply) error {
		reply, novel := rewarder.Novel(reply)
		if !novel {
			return nil
		}
		err := t.rewarder.auditor.Observe(reply)
		potential := rewarder.Potential()
		t.rewards[call], t.potential = potential-t.potential, potential
		return err
	})
	return slices.Clip(t.rewards[:len(calls)]), err
}

// Advise returns the call that the reference would make next, in an episode that has not ended.
func (t *Tracker) Advise(ctx context.Context, calls []record.Call) (Advice, error) {
	if t.expert == nil {
		f, _, err := start[Expert](ctx, t, "expert calls")
		if err != nil {
			return Advice{}, err
		}
		t.expert = f
	}
	err := t.expert.follow(ctx, calls, func(_ int, reply world.Reply) error {
		t.advice = nil
		return t.expert.auditor.Observe(reply)
	})
	if err != nil {
		return Advice{}, err
	}
	if t.advice == nil {
		advice, err := t.expert.auditor.(Expert).Advise()
		if err != nil {
			return Advice{}, err
		}
		t.advice = &advice
	}
	return *t.advice, nil
}

// start returns a new follower, if its auditor has an ability.
func start[Ability any](ctx context.Context, t *Tracker, what string) (f *follower, ability Ability, err error) {
	w, ok := t.env.World.(World)
	if ok {
		f, err = newFollower(ctx, w.Reference(), t.env, t.seed, t.brief)
		if err != nil {
			return nil, ability, err
		}
		ability, ok = f.auditor.(Ability)
	}
	if !ok {
		return nil, ability, fmt.Errorf("%w: the %s world gives no %s", errors.ErrUnsupported, t.env.World.About().Name, what)
	}
	return f, ability, nil
}

// Explain returns the reference's reason for each of a record's calls. It is
// empty for a call that the reference would not have made at that point.
func Explain(ctx context.Context, env *episode.Env, r *record.Record) ([]string, error) {
	t, reasons := NewTracker(env, r.Seed, env.Brief()), make([]string, len(r.Calls))
	for i, call := range r.Calls {
		advice, err := t.Advise(ctx, r.Calls[:i])
		if err != nil {
			return nil, err
		}
		if call.Refused || advice.Tool != call.Tool {
			continue
		}
		// Two spellings are one call if the world reads them alike.
		read := t.expert.episode.Clone().Call(advice.Tool, advice.Arguments).Read
		if read == nil && call.Read == nil || string(record.Encode(read)) == string(call.Read) {
			reasons[i] = advice.Reason
		}
	}
	return reasons, nil
}
