// Package pool holds the episodes that a server has in play. It opens them
// within its limits, finds them by key, and gives up the places of those that
// end or stand idle. Each is an episode.Live, which does the rest.
package pool

import (
	"container/list"
	"log"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"luca/episode"
	"luca/internal/awake"
	"luca/internal/store"
	"luca/record"
	"luca/world"
)

const (
	// maxEnded bounds the ended episodes whose scores can still be asked for.
	// Each holds endedFootprint, beside its truth.
	maxEnded       = 1 << 16
	endedFootprint = 2 << 10
)

// Config is what a pool needs.
type Config struct {
	Limits
	// World finds a world by name, and the default one for an empty name.
	World  func(name string) (world.World, error)
	Secret episode.Secret
	// Store returns once a record is safe. If it is nil, nothing is stored.
	Store func(*record.Record) error
	// Journal keeps the episodes that ask to outlive the process. If it is nil, none may.
	Journal *store.DB
}

// A Pool is safe for concurrent use.
type Pool struct {
	config     Config
	envs       cache[string, env]
	recent     [recentEnvs]atomic.Pointer[env]
	envsBuilt  atomic.Uint64
	instances  cache[instance, *episode.Live]
	generating chan struct{}
	memory     atomic.Int64
	closed     atomic.Bool

	swap                  swap
	transcripts, messages queue // that are in use whole

	storing sync.RWMutex // read-locked by each write, so that Close can outwait them
	sealed  bool

	mu          sync.Mutex
	byKey, byID map[string]*Session
	leases      map[string]bool
	playing     int
	journaled   []*Session // in play, oldest first
	ended       list.List  // of *Session, oldest first
	endedBytes  int64
}

// New makes an empty pool.
func New(config Config) *Pool {
	return &Pool{
		config: config, generating: make(chan struct{}, runtime.GOMAXPROCS(0)),
		transcripts: newQueue(config.Memory / 4), messages: newQueue(copies * episode.MaxArguments),
		byKey: map[string]*Session{}, byID: map[string]*Session{}, leases: map[string]bool{},
	}
}

func (p *Pool) add(s *Session) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Load() {
		return errClosed
	}
	if s.lease != "" && !p.leases[s.lease] {
		return errNoLease
	}
	p.byKey[s.Key], p.byID[s.ID] = s, s
	if s.request.Journal {
		p.journaled = append(p.journaled, s)
	}
	s.idle = awake.AfterFunc(p.Idle(), s.expire)
	return nil
}

func (p *Pool) store(r *record.Record) error {
	if p.config.Store == nil {
		return nil
	}
	return p.write(func() error { return p.config.Store(r) })
}

// write changes the database, unless the pool has closed. The cause of a failure goes only to the log.
func (p *Pool) write(change func() error) error {
	p.storing.RLock()
	defer p.storing.RUnlock()
	if p.sealed {
		return errClosed
	}
	if err := change(); err != nil {
		log.Print(err)
		return Unavailable.Errorf("the episode cannot be stored: the server's log says why")
	}
	return nil
}

// Find returns the episode that a key opens. One that has ended is found until
// many more have.
func (p *Pool) Find(key string) (*Session, error) { return p.find(p.byKey, key) }

// FindID is Find by a record's id, which is no secret: it is for the operator alone.
func (p *Pool) FindID(id string) (*Session, error) { return p.find(p.byID, id) }

func (p *Pool) find(index map[string]*Session, name string) (*Session, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := index[name]; s != nil {
		return s, nil
	}
	return nil, Unknown.Errorf("there is no such episode: it ended long ago, or the server has restarted")
}

// retire keeps an ended episode for those who will ask for its scores.
func (p *Pool) retire(s *Session, bytes int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.journaled = slices.DeleteFunc(p.journaled, func(each *Session) bool { return each == s })
	s.retired, s.remains = p.ended.PushBack(s), endedFootprint+int64(bytes)
	p.endedBytes += s.remains
	for p.ended.Len() > maxEnded || p.endedBytes > max(16<<20, p.config.Memory/16) {
		p.remove(p.ended.Front().Value.(*Session))
	}
}

func (p *Pool) forget(s *Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.remove(s)
}

func (p *Pool) remove(s *Session) {
	delete(p.byKey, s.Key)
	delete(p.byID, s.ID)
	if s.retired != nil {
		p.ended.Remove(s.retired)
		p.endedBytes -= s.remains
		s.retired = nil
	}
}

// leaveAll leaves the episodes that match.
func (p *Pool) leaveAll(reason error, match func(*Session) bool) error {
	p.mu.Lock()
	sessions := slices.Collect(maps.Values(p.byID))
	p.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(256) // so that many records share a write to disk
	for _, s := range sessions {
		if match(s) {
			group.Go(func() error { return s.Leave(reason) })
		}
	}
	return group.Wait()
}

// Close ends every episode in play. One that has reached its agent is stored in
// error, since it was not its agent that cut it short, unless it has a journal
// to go on from. Nothing is stored after Close returns.
func (p *Pool) Close() error {
	p.closed.Store(true)
	err := p.leaveAll(errShutdown, func(*Session) bool { return true })
	p.storing.Lock()
	defer p.storing.Unlock()
	p.sealed = true
	return err
}
