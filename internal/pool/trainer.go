package pool

import (
	"context"
	"errors"
	"log"
	"slices"

	"gonum.org/v1/gonum/floats"

	"luca/audit"
	"luca/episode"
	"luca/record"
)

// All that this file gives is for a trainer. No route that an agent holds may lead to it.

// MaxForks bounds the copies that one request makes.
const MaxForks = 1024

// trackerFootprint is what the reference holds while it follows an episode.
func trackerFootprint(e *env) int64 { return 1<<20 + 16*e.footprint }

// assist admits help that a policy under test must not have, and marks the
// episode, so that it is never pooled with those played unaided.
func (s *Session) assist(mark func(*Request)) error {
	if s.split != "train" {
		return Invalid.Errorf("fork and expert_call are for episodes on the train split only")
	}
	return s.amend(mark)
}

// Fork returns n copies of the episode, each of which goes on by itself from where this one stands.
func (s *Session) Fork(n int) (forks []*Session, err error) {
	if n < 1 || n > MaxForks {
		return nil, Invalid.Errorf("n must be a whole number from 1 to %d", MaxForks)
	}
	if err := s.assist(func(r *Request) { r.Forked = true }); err != nil {
		return nil, err
	}
	for range n {
		fork, err := s.fork()
		if err != nil {
			for _, made := range forks {
				_ = made.Discard() // which stores nothing
			}
			return nil, err
		}
		forks = append(forks, fork)
	}
	return forks, nil
}

func (s *Session) fork() (*Session, error) {
	s.mu.Lock()
	fork := s.pool.newSession(s.request)
	fork.request.Journal, fork.request.Opening = false, ""
	fork.Agent, fork.env, fork.seed, fork.split = s.Agent, s.env, s.seed, s.split
	fork.live, fork.swapped = s.live.Fork(fork.ID, nil), s.swapped
	fork.swapped.parts = slices.Clip(s.swapped.parts)
	s.mu.Unlock()
	if fork.live.Ended() {
		return nil, errEnded
	}
	if err := fork.admit(); err != nil {
		return nil, err
	}
	return fork.enter()
}

// ExpertCall is the call that the world's reference would make next. It is not played.
func (s *Session) ExpertCall(ctx context.Context) (advice audit.Advice, err error) {
	if err := s.assist(func(r *Request) { r.Advised = true }); err != nil {
		return advice, err
	}
	s.idle.Reset()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live.Ended() {
		return advice, errEnded
	}
	if !s.request.StepReward && s.tracker == nil {
		if err := s.share.add(trackerFootprint(s.env)); err != nil {
			return advice, err
		}
	}
	err = s.track(ctx, s.live.Calls(), func(t *audit.Tracker, calls []record.Call) (err error) {
		advice, err = t.Advise(ctx, calls)
		return err
	})
	return advice, err
}

// StepRewards has one reward for each call so far, if the episode was opened with them.
func (s *Session) StepRewards(ctx context.Context) ([]float64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.request.StepReward {
		return nil, Invalid.Errorf(`the episode has no step rewards: open it with "step_reward": true`)
	}
	if calls := s.live.Calls(); calls != nil {
		s.updateSteps(ctx, calls)
	}
	return s.steps, s.stepsErr
}

// updateSteps brings the step rewards up to date. It needs the lock.
func (s *Session) updateSteps(ctx context.Context, latest []record.Call) {
	s.stepsErr = s.track(ctx, latest, func(t *audit.Tracker, calls []record.Call) error {
		rewards, err := t.Rewards(ctx, calls)
		s.steps = append([]float64{}, rewards...)
		return err
	})
}

// track consults the reference on all the calls, given those that are in memory. It needs the lock.
func (s *Session) track(ctx context.Context, latest []record.Call, ask func(*audit.Tracker, []record.Call) error) error {
	if s.tracker == nil {
		s.tracker = audit.NewTracker(s.env.Env, s.seed, s.live.Brief())
	}
	err := s.withCalls(latest, func(calls []record.Call) error {
		return episode.Guard(func() error { return ask(s.tracker, calls) })
	})
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case errors.Is(err, errors.ErrUnsupported):
		return Invalid.Errorf("%v", err)
	}
	log.Print(err)
	return Unavailable.Errorf("the reference cannot follow the episode: the server's log says why")
}

// Return is all that the episode has paid so far: its step rewards, and its
// reward, which until the end is only its costs.
func (s *Session) Return(ctx context.Context) (sum float64, err error) {
	s.mu.Lock()
	r := s.request
	if s.result != nil {
		sum = s.result.Reward
	} else if !r.Reward.IsZero() {
		calls, _ := s.live.Size()
		sum = r.Reward.Pay(nil, calls, s.live.Spent())
	}
	s.mu.Unlock()
	if !r.StepReward {
		return sum, nil
	}
	steps, err := s.StepRewards(ctx)
	return sum + floats.Sum(steps), err
}
