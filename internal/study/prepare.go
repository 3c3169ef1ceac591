package study

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"luca/world"
)

// maxPrimed bounds the instances that Prepare holds for Run, since each can be large.
const maxPrimed = 32

// Unready says why some of the study's agents cannot play yet, or is nil.
func (s *Study) Unready() error {
	var all []error
	for _, player := range s.players {
		if !slices.ContainsFunc(all, func(err error) bool { return fmt.Sprint(err) == fmt.Sprint(player.Unready) }) {
			all = append(all, player.Unready)
		}
	}
	return errors.Join(all...)
}

// Prepare draws the first instance of each condition, so that impossible
// settings fail before anything is written. Run then plays what it drew.
func (s *Study) Prepare(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var failed atomic.Bool
	failures := make([]error, len(s.envs))
	for i, env := range s.envs {
		if failed.Load() || ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			key := env.Key(s.Seeds[0].First)
			drawn, err := env.Condition.Open(ctx, key)
			if err != nil && !errors.Is(err, world.ErrSkipped) {
				failures[i] = err
				failed.Store(true)
			} else if err == nil && i < maxPrimed {
				p := &primed{Condition: env.Condition, key: key}
				p.drawn.Store(&drawn)
				env.Condition = p
			}
			return nil
		})
	}
	_ = group.Wait() // the first failure in the plan's order is the one to report, not the quickest
	for _, err := range failures {
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// primed is a condition that hands out, once, an episode that is already open.
type primed struct {
	world.Condition
	key   world.Key
	drawn atomic.Pointer[world.Episode]
}

func (p *primed) Open(ctx context.Context, key world.Key) (world.Episode, error) {
	if key == p.key {
		if drawn := p.drawn.Swap(nil); drawn != nil {
			return *drawn, nil
		}
	}
	return p.Condition.Open(ctx, key)
}
