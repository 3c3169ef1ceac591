package web

import (
	"crypto/rand"
	"errors"
	"net/http"
	"sync"

	"luca/internal/filter"
	"luca/internal/store"
	"luca/record"
	"luca/report/analysis"
	"luca/view"
)

// maxIndexed bounds the episodes whose numbers are held in memory.
const maxIndexed = 2_000_000

// An index holds the numbers of every episode in memory, and follows the database.
type index struct {
	db  *store.DB
	mu  sync.RWMutex
	err error // of the latest catching up
	contents
}

// contents may be used within read.
type contents struct {
	analysis.Dataset
	feed    *store.Feed
	version string
	endings map[string]bool
	groups  map[string]*group // by key
}

// A group has what it can be filtered by.
type group struct {
	*record.Group
	values  map[string]string
	implied []string // the settings that follow from its others
}

func newGroup(g *record.Group) *group {
	indexed := &group{Group: g, values: filter.Values(g)}
	for _, s := range g.About().Settings {
		if s.Implied != nil && g.Settings[s.Name] == "" && s.Name != "budget" {
			indexed.implied = append(indexed.implied, s.Name)
		}
	}
	return indexed
}

// read runs do while the index holds still. It first catches up with the
// database, unless that would mean waiting for another reader.
func (x *index) read(do func() error) error {
	if x.mu.TryLock() {
		x.err = x.catchUp()
		for errors.Is(x.err, store.ErrStale) {
			x.feed = nil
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

var errReplaced = refuse(http.StatusConflict, "the database file has been replaced or removed since the server opened it: restart `luca serve` to see what is there now")

func (x *index) catchUp() error {
	if x.db.Replaced() {
		return errReplaced
	}
	version := rand.Text()
	if x.feed == nil {
		x.contents = contents{feed: x.db.Feed(), version: rand.Text(), endings: map[string]bool{}, groups: map[string]*group{}}
	}
	behind, err := x.feed.Behind()
	if err != nil {
		return err
	} else if int64(count(x.Pools))+behind > maxIndexed {
		return refuse(http.StatusInsufficientStorage, "this page holds up to %s episodes, and the database has more: use `luca report`", view.Count(maxIndexed))
	}
	return x.feed.Next(func(s *record.Summary) {
		x.Add(s)
		x.version, x.endings[s.Ending] = version, true
		if len(x.Pools) > len(x.groups) {
			x.groups[s.Key()] = newGroup(s.Group)
		}
	})
}
