// Package pool holds the episodes that a server has in play. It opens them
// within its limits, ends those that stand idle, and stores each one once.
package pool

import (
	"cmp"
	"container/list"
	"context"
	"crypto/rand"
	"encoding/binary"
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
	// Episodes with a footprint over large take turns to be generated, so that
	// their scratch memory stays bounded and small ones never wait behind them.
	large = 256 << 10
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
	envs       envs
	generating chan struct{}
	memory     atomic.Int64
	closed     atomic.Bool

	storing sync.RWMutex // read-locked by each write, so that Close can outwait them
	sealed  bool

	mu          sync.Mutex
	byKey, byID map[string]*Session
	playing     int
	journaled   []*Session // in play, oldest first
	ended       list.List  // of *Session, oldest first
	endedBytes  int64
}

// New makes an empty pool.
func New(config Config) *Pool {
	return &Pool{config: config, generating: make(chan struct{}, runtime.GOMAXPROCS(0)), byKey: map[string]*Session{}, byID: map[string]*Session{}}
}

// Brief checks a request, and returns what its episode's agent would be told. It opens nothing.
func (p *Pool) Brief(ctx context.Context, r Request) (world.Brief, error) {
	env, _, err := p.check(ctx, &r)
	if err != nil {
		return world.Brief{}, err
	}
	return env.Brief(), nil
}

func (p *Pool) check(ctx context.Context, r *Request) (*env, *record.Group, error) {
	r.Reward = cmp.Or(r.Reward, world.Earned)
	agent, agentSettings, err := r.Identity()
	if err != nil {
		return nil, nil, err
	}
	if r.Seed != nil && (*r.Seed < 0 || *r.Seed > record.MaxSeed) {
		return nil, nil, Invalid.Errorf("%v", errSeed)
	}
	if r.Journal && p.config.Journal == nil {
		return nil, nil, Invalid.Errorf("this server stores no episodes, so none is resumable: start it without --no-store")
	}
	env, err := p.env(r)
	if err == nil {
		err = env.checkReward(ctx, r.Reward)
	}
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), Invalid.Errorf("%v", err))
	}
	return env, env.Group(agent, agentSettings), nil
}

// Open starts an episode. It fails with an Error, or with ctx's.
func (p *Pool) Open(ctx context.Context, r Request) (*Session, error) {
	seed := RandomSeed()
	if r.Seed != nil {
		seed = *r.Seed
	}
	return p.open(ctx, p.newSession(r), seed)
}

func (p *Pool) newSession(r Request) *Session {
	return &Session{ID: record.Digest([]byte(rand.Text())), Key: rand.Text(), pool: p, request: r}
}

func (p *Pool) open(ctx context.Context, s *Session, seed int64) (*Session, error) {
	env, group, err := p.check(ctx, &s.request)
	if err != nil {
		return nil, err
	}
	if s.share, err = p.admit(env.footprint+int64(len(s.request.SystemPrompt)), group.Budget); err != nil {
		return nil, err
	}
	s.Agent = group.Agent
	if s.live, err = p.start(ctx, env, s.ID, group, seed); err == nil {
		err = p.keep(s, group, seed)
	}
	if err == nil {
		err = p.add(s)
	}
	if err != nil {
		s.share.release()
		return nil, err
	}
	s.settle()
	return s, nil
}

// RandomSeed is a seed that nobody can guess.
func RandomSeed() int64 {
	var bytes [8]byte
	rand.Read(bytes[:])
	return int64(binary.LittleEndian.Uint64(bytes[:]) & record.MaxSeed)
}

func (p *Pool) start(ctx context.Context, env *env, id string, group *record.Group, seed int64) (*episode.Live, error) {
	if env.footprint > large {
		select {
		case p.generating <- struct{}{}:
			defer func() { <-p.generating }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if p.closed.Load() {
		return nil, errClosed
	}
	live, err := env.Start(ctx, id, group, seed, 0)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), Invalid.Errorf("%v", err))
	}
	if live.Ended() {
		skipped := live.End(nil)
		return nil, cmp.Or(p.store(skipped), Skipped.Errorf("%s; try another seed", skipped.Detail))
	}
	return live, ctx.Err() // or a client that has gone would hold a place
}

// keep makes the opening call, and gives the episode its storage.
func (p *Pool) keep(s *Session, group *record.Group, seed int64) error {
	s.live.Describe(group.AgentSettings, s.request.SystemPrompt)
	if s.request.Opening != "" {
		s.live.Call(s.request.Opening, nil)
	}
	storage := episode.Storage{Put: p.store}
	if s.request.Journal {
		storage.Journal = journal{p}
		if err := s.beginJournal(group, seed); err != nil {
			return err
		}
	}
	return s.live.Keep(storage)
}

func (p *Pool) add(s *Session) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Load() {
		return errClosed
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

func (p *Pool) sessions() []*Session {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Values(p.byID))
}

// Close ends every episode in play. One that has reached its agent is stored in
// error, since it was not its agent that cut it short, unless it has a journal
// to go on from. Nothing is stored after Close returns.
func (p *Pool) Close() error {
	p.closed.Store(true)
	var group errgroup.Group
	group.SetLimit(256) // so that many records share a write to disk
	for _, s := range p.sessions() {
		group.Go(func() error { return s.Leave(errShutdown) })
	}
	err := group.Wait()
	p.storing.Lock()
	defer p.storing.Unlock()
	p.sealed = true
	return err
}
