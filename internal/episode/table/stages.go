package table

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"luca/internal/episode"
	"luca/record"
	"luca/world"
)

const (
	maxStages = 1024
	// defaultFootprint stands for a world whose conditions have no Footprint method.
	defaultFootprint = 8 << 10
)

// A stage is a configured condition, with what the table has learnt of it.
type stage struct {
	*episode.Stage
	brief     *world.Brief
	footprint int64

	mu      sync.Mutex
	rewards []string // nil until one is asked for
}

// stages keeps the conditions in use, since configuring one renders its prompt.
type stages struct {
	mu     sync.Mutex
	byName map[string]*stage
}

func (t *Table) stage(r *Request) (*stage, error) {
	w, err := t.config.World(r.World)
	if err != nil {
		return nil, err
	}
	if r.File != nil {
		return newStage(w, r, t.config.Secret) // too large to keep
	}
	name := string(record.Encode([]any{w.About().Name, r.Split, r.Settings}))
	cache := &t.stages
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if s := cache.byName[name]; s != nil {
		return s, nil
	}
	s, err := newStage(w, r, t.config.Secret)
	if err == nil && len(name) < 4096 {
		if cache.byName == nil || len(cache.byName) >= maxStages {
			cache.byName = map[string]*stage{}
		}
		cache.byName[name] = s
	}
	return s, err
}

func newStage(w world.World, r *Request, secret episode.Secret) (*stage, error) {
	configured, err := episode.NewStage(w, r.Settings, r.File, r.Split, secret)
	if err != nil {
		return nil, err
	}
	s := &stage{Stage: configured, brief: new(configured.Condition.Brief()), footprint: defaultFootprint}
	if sized, ok := configured.Condition.(interface{ Footprint() int64 }); ok {
		s.footprint = sized.Footprint()
	}
	return s, nil
}

// checkReward admits the scores that an untouched episode has, since any other
// would leave some episodes with nothing to pay.
func (s *stage) checkReward(name string, seed int64) error {
	if name == world.Composite {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rewards == nil {
		probe, err := s.Condition.Open(s.Key(seed))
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
