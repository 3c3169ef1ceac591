package web

import (
	"crypto/rand"
	"errors"
	"net/http"
	"sync"
	"time"

	"luca/internal/store"
	"luca/record"
	"luca/report/analysis"
	"luca/view"
)

// maxIndexed bounds the episodes whose numbers are held in memory.
const maxIndexed = 2_000_000

// An index holds the numbers of every episode in memory, and follows the database.
type index struct {
	mu   sync.RWMutex
	db   *store.DB
	feed *store.Feed
	err  error // of the latest catching up

	// These may be read within read.
	analysis.Dataset
	version string
	started map[string]time.Time // by id
	traits  map[*record.Group]traits
}

// traits are what a group can be filtered by.
type traits map[string]string

func newIndex(db *store.DB) *index {
	return &index{db: db, feed: db.Feed(), version: rand.Text(), started: map[string]time.Time{}, traits: map[*record.Group]traits{}}
}

// read runs do while the index holds still. It first catches up with the
// database, unless that would mean waiting for another reader.
func (x *index) read(do func() error) error {
	if x.mu.TryLock() {
		x.err = x.catchUp()
		for errors.Is(x.err, store.ErrStale) {
			x.feed, x.Dataset, x.version = x.db.Feed(), analysis.Dataset{}, rand.Text()
			clear(x.started)
			clear(x.traits)
			x.err = x.catchUp()
		}
		x.mu.Unlock()
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	if x.err != nil {
		return x.err
	}
	return do()
}

func (x *index) catchUp() error {
	behind, err := x.feed.Behind()
	if err != nil {
		return err
	} else if int64(len(x.started))+behind > maxIndexed {
		return refuse(http.StatusInsufficientStorage, "this page holds up to %s episodes, and the database has more: use `luca report`", view.Count(maxIndexed))
	}
	version := rand.Text()
	return x.feed.Next(func(s *record.Summary) {
		x.Add(s)
		x.version, x.started[s.ID] = version, s.Meta.Started
		if x.traits[s.Group] == nil {
			x.traits[s.Group] = traitsOf(s.Group)
		}
	})
}
