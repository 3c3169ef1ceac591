package pool

import (
	"cmp"
	"context"
	"errors"

	"luca/episode"
	"luca/record"
)

const (
	// defaultFootprint stands for a world whose conditions have no Footprint method.
	defaultFootprint = 8 << 10
	// Instances with a footprint over large take turns to be generated, so that
	// their scratch memory stays bounded and small ones never wait behind them.
	large = 256 << 10
	// recentEnvs are kept even when no episode is in play on them.
	recentEnvs = 1024
)

// An env is a configured condition and reward, with the bytes that an episode of it holds.
type env struct {
	*episode.Env
	footprint int64
}

// An instance names what the rollouts of one seed share.
type instance struct {
	env  *env
	seed int64
}

func (p *Pool) env(ctx context.Context, r *Request) (*env, error) {
	w, err := p.config.World(r.World)
	if err != nil {
		return nil, err
	}
	name := record.Encode([]any{w.About().Name, r.Split, r.Settings, r.Reward.String(), r.File != nil, record.Digest(r.File)})
	var built bool
	e, err := p.envs.get(ctx, record.Digest(name), func() (e env, err error) {
		if e.Env, err = episode.NewEnv(w, r.Settings, r.File, r.Split, p.config.Secret); err != nil {
			return e, err
		}
		built, e.footprint = true, defaultFootprint
		if sized, ok := e.Condition.(interface{ Footprint() int64 }); ok {
			e.footprint = sized.Footprint()
		}
		if r.Reward.IsZero() {
			return e, nil
		}
		release, err := p.Hold(e.footprint) // for the instance on which the reward is checked
		if err != nil {
			return e, err
		}
		defer release()
		err = p.inTurn(ctx, &e, func() (err error) {
			e.Env, err = e.WithReward(ctx, r.Reward)
			return err
		})
		return e, err
	})
	if built && r.File == nil {
		p.recent[p.envsBuilt.Add(1)%recentEnvs].Store(e)
	}
	return e, err
}

// unplayed returns an episode that nobody plays, for each rollout of its seed to be a fork of.
func (p *Pool) unplayed(ctx context.Context, e *env, seed int64) (**episode.Live, error) {
	return p.instances.get(ctx, instance{e, e.Instance(seed).Seed}, func() (live *episode.Live, err error) {
		err = p.inTurn(ctx, e, func() (err error) {
			live, err = e.Start(ctx, "", nil, seed, 0)
			return err
		})
		return live, err
	})
}

func (p *Pool) inTurn(ctx context.Context, e *env, generate func() error) error {
	if e.footprint > large {
		select {
		case p.generating <- struct{}{}:
			defer func() { <-p.generating }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if p.closed.Load() {
		return errClosed
	}
	return generate()
}

// invalid makes an Error of a failure to configure or generate, unless ctx was its cause.
func invalid(ctx context.Context, err error) error {
	if _, known := errors.AsType[Error](err); known {
		return err
	}
	return cmp.Or(ctx.Err(), Invalid.Errorf("%v", err))
}
