package pool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"luca/episode"
	"luca/internal/store"
	"luca/record"
	"luca/reward"
	"luca/world"
)

// origin is what, beside its request and seed, decides an episode's instance.
type origin struct {
	WorldVersion int    `json:"WorldVersion"`
	Secret       string `json:"Secret"`
}

// state is what a journal keeps beside the calls. Its JSON is part of the
// database's format: a field may be added, if its zero value is the earlier behaviour.
type state struct {
	Key     string        `json:"Key"`
	Request storedRequest `json:"Request"`
	Origin  origin        `json:"Origin"`
}

// storedRequest is a Request as a journal has it. Each converts to the other, so
// neither can change unless both do.
type storedRequest struct {
	World         string            `json:"World"`
	Settings      world.Settings    `json:"Settings"`
	File          []byte            `json:"File"`
	Split         string            `json:"Split"`
	Seed          *int64            `json:"Seed"`
	Reward        reward.Reward     `json:"Reward"`
	StepReward    bool              `json:"StepReward"`
	Agent         string            `json:"Agent"`
	AgentVersion  string            `json:"AgentVersion"`
	AgentSettings map[string]string `json:"AgentSettings"`
	SystemPrompt  string            `json:"SystemPrompt"`
	Via           string            `json:"Via"`
	Forked        bool              `json:"Forked"`
	Advised       bool              `json:"Advised"`
	Lease         string            `json:"Lease"`
	Journal       bool              `json:"Journal"`
	Opening       string            `json:"Opening"`
	Patient       bool              `json:"Patient"`
}

// journal is the pool's episode.Journal.
type journal struct{ pool *Pool }

func (j journal) AppendCall(id string, known int, next *record.Call) (missed []record.Call, err error) {
	failure := j.pool.write(func() error {
		missed, err = j.pool.config.Journal.AppendCall(id, known, next)
		return err
	})
	return missed, failure
}

// beginJournal makes a new episode's journal, or checks that a restored one has the instance that it had.
func (s *Session) beginJournal(group *record.Group) error {
	now := &origin{group.WorldVersion, group.Secret}
	if s.origin == nil {
		s.origin = now
		return s.putJournal()
	}
	if *s.origin != *now {
		return errors.New("it was begun under another LUCA_SECRET, or another version of its world")
	}
	return nil
}

func (s *Session) putJournal() error {
	if !s.request.Journal {
		return nil
	}
	j := store.Journal{ID: s.ID, Seed: s.seed, State: record.Encode(state{s.Key, storedRequest(s.request), *s.origin})}
	return s.pool.write(func() error { return s.pool.config.Journal.PutJournal(j) })
}

// dropJournal forgets an episode that has ended, unless only the pool's closing ended it.
func (p *Pool) dropJournal(id string) {
	if !p.closed.Load() {
		_ = p.write(func() error { return p.config.Journal.DropJournal(id) }) // Restore passes over one that has a final record
	}
}

// Restore reopens the episodes that an earlier process left in the journal. The
// error names those that could not be, which stay there.
func (p *Pool) Restore(ctx context.Context) error {
	journals, err := p.config.Journal.Journals()
	failures := []error{err}
	for _, j := range journals {
		if err := p.restore(ctx, j); err != nil {
			failures = append(failures, fmt.Errorf("episode %s cannot go on: %w", j.ID, err))
		}
	}
	return errors.Join(failures...)
}

func (p *Pool) restore(ctx context.Context, j store.Journal) error {
	var kept state
	if err := json.Unmarshal(j.State, &kept); err != nil {
		return err
	}
	status, err := p.config.Journal.Status(j.ID)
	if err != nil {
		return err
	}
	s, err := (&Session{ID: j.ID, Key: kept.Key, pool: p, seed: j.Seed, origin: &kept.Origin, request: Request(kept.Request)}).open(ctx)
	if err != nil || status != record.Unfinished {
		return err
	}
	return s.Advance(episode.Started) // it has a record, so its agent reached it, if only to read the prompt
}

// Journaled lists the episodes with a journal that are not yet stored, oldest first.
func (p *Pool) Journaled() []*Session {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.journaled)
}
