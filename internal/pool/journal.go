package pool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"luca/internal/store"
	"luca/record"
)

// origin is what, beside its request and seed, decides an episode's instance.
type origin struct {
	WorldVersion int
	Secret       string
}

// state is what a journal keeps beside the calls.
type state struct {
	Key     string
	Request Request
	Origin  origin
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
	j := store.Journal{ID: s.ID, Seed: s.seed, State: record.Encode(state{s.Key, s.request, *s.origin})}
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
		var kept state
		if err = json.Unmarshal(j.State, &kept); err == nil {
			_, err = (&Session{ID: j.ID, Key: kept.Key, pool: p, seed: j.Seed, origin: &kept.Origin, request: kept.Request}).open(ctx)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("episode %s cannot go on: %w", j.ID, err))
		}
	}
	return errors.Join(failures...)
}

// Journaled lists the episodes with a journal that are not yet stored, oldest first.
func (p *Pool) Journaled() []*Session {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.journaled)
}
