package pool

import (
	"context"
	"maps"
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

// An environment is a configured condition, with what the pool has learnt of it.
type env struct {
	*episode.Env
	brief     *world.Brief
	footprint int64

	mu      sync.Mutex
	rewards []string // nil until one is asked for
}

// environments keeps the conditions in use, since configuring one renders its prompt.
type envs struct {
	mu     sync.Mutex
	byName map[string]*env
}

func (t *Pool) env(r *Request) (*env, error) {
	w, err := t.config.World(r.World)
	if err != nil {
		return nil, err
	}
	if r.File != nil {
		return newEnv(w, r, t.config.Secret) // too large to keep
	}
	name := string(record.Encode([]any{w.About().Name, r.Split, r.Settings}))
	cache := &t.envs
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if s := cache.byName[name]; s != nil {
		return s, nil
	}
	s, err := newEnv(w, r, t.config.Secret)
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
	s := &env{Env: configured, brief: new(configured.Condition.Brief()), footprint: defaultFootprint}
	if sized, ok := configured.Condition.(interface{ Footprint() int64 }); ok {
		s.footprint = sized.Footprint()
	}
	return s, nil
}

// checkReward admits the scores that an untouched episode has, since any other
// would leave some episodes with nothing to pay.
func (s *env) checkReward(ctx context.Context, name string, seed int64) error {
	if name == world.Composite {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rewards == nil {
		probe, err := s.Condition.Open(ctx, s.Key(seed))
		if err != nil {
			return err
		}
		s.rewards = slices.Sorted(maps.Keys(probe.End().Scores))
	}
	if !slices.Contains(s.rewards, name) {
		return Invalid.Errorf("not every episode with these settings has the score %.40q: choose a reward from %s", name, strings.Join(s.rewards, ", "))
	}
	return nil
}
