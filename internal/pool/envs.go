package pool

import (
	"context"
	"slices"
	"strings"
	"sync"

	"luca/episode"
	"luca/record"
	"luca/world"
)

const (
	maxEnvs = 1024
	// defaultFootprint stands for a world whose conditions have no Footprint method.
	defaultFootprint = 8 << 10
)

// An env is a configured condition, with what the pool has learnt of it.
type env struct {
	*episode.Env
	footprint int64

	mu      sync.Mutex
	rewards []string // nil until one is asked for
}

// envs keeps the conditions in use, since configuring one renders its prompt.
type envs struct {
	mu     sync.Mutex
	byName map[string]*env
}

func (p *Pool) env(r *Request) (*env, error) {
	w, err := p.config.World(r.World)
	if err != nil {
		return nil, err
	}
	if r.File != nil {
		return newEnv(w, r, p.config.Secret) // too large to keep
	}
	name := string(record.Encode([]any{w.About().Name, r.Split, r.Settings}))
	cache := &p.envs
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if s := cache.byName[name]; s != nil {
		return s, nil
	}
	s, err := newEnv(w, r, p.config.Secret)
	if err == nil && len(name) < 4096 {
		if cache.byName == nil || len(cache.byName) >= maxEnvs {
			cache.byName = map[string]*env{}
		}
		cache.byName[name] = s
	}
	return s, err
}

func newEnv(w world.World, r *Request, secret episode.Secret) (*env, error) {
	configured, err := episode.NewEnv(w, r.Settings, r.File, r.Split, secret)
	if err != nil {
		return nil, err
	}
	s := &env{Env: configured, footprint: defaultFootprint}
	if sized, ok := configured.Condition.(interface{ Footprint() int64 }); ok {
		s.footprint = sized.Footprint()
	}
	return s, nil
}

// checkReward admits the scores that an untouched episode has, since any other
// would leave some episodes with nothing to pay, unless more of one is worse.
func (s *env) checkReward(ctx context.Context, name string) error {
	if name == world.Earned || name == world.Composite {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for seed := int64(0); s.rewards == nil; seed++ {
		probe, err := s.Start(ctx, "", nil, seed, 0)
		if err != nil || seed > 1000 {
			return err
		}
		for _, score := range s.World.About().Scores {
			if _, has := probe.End(nil).Scores[score.Name]; has && score.Rewardable() {
				s.rewards = append(s.rewards, score.Name)
			}
		}
	}
	if !slices.Contains(s.rewards, name) {
		return Invalid.Errorf("%.40q is not a score that every episode with these settings has and of which more is better: choose a reward from %s", name, strings.Join(s.rewards, ", "))
	}
	return nil
}
