// Package pool holds the episodes that a server has in play. It opens them
// within its limits, ends those that stand idle, and stores each one once.
package pool

import (
	"cmp"
	"container/list"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"luca/episode"
	"luca/record"
	"luca/world"
)

const (
	// Episodes with a footprint over large take turns to be generated, so that
	// their scratch memory stays bounded and small ones never wait behind them.
	large = 256 << 10
	// maxEnded bounds the ended episodes whose scores can still be asked for.
	maxEnded = 1 << 16
)

// Config is what a pool needs.
type Config struct {
	Limits
	// World finds a world by name, and the default one for an empty name.
	World  func(name string) (world.World, error)
	Secret episode.Secret
	// Store returns once a record is safe. If it is nil, nothing is stored.
	Store func(*record.Record) error
}

// A Pool is safe for concurrent use.
type Pool struct {
	config     Config
	envs       envs
	generating chan struct{}
	memory     atomic.Int64
	closed     atomic.Bool

	storing sync.RWMutex // read-locked by each store, so that Close can outwait them
	sealed  bool

	mu          sync.Mutex
	byKey, byID map[string]*Session
	playing     int
	ended       list.List // of *Session, oldest first
}

// New makes an empty pool.
func New(config Config) *Pool {
	return &Pool{config: config, generating: make(chan struct{}, runtime.GOMAXPROCS(0)), byKey: map[string]*Session{}, byID: map[string]*Session{}}
}

// Brief is what the requested episode's agent would be told. It opens nothing.
func (t *Pool) Brief(r Request) (world.Brief, error) {
	s, err := t.env(&r)
	if err != nil {
		return world.Brief{}, Invalid.Errorf("%v", err)
	}
	return *s.brief, nil
}

// Open starts an episode. It fails with an Error, or with ctx's.
func (t *Pool) Open(ctx context.Context, r Request) (*Session, error) {
	agent, agentSettings, err := r.Identity()
	if err != nil {
		return nil, err
	}
	if r.Seed == nil {
		r.Seed = new(RandomSeed())
	} else if *r.Seed < 0 || *r.Seed > record.MaxSeed {
		return nil, Invalid.Errorf("%v", errSeed)
	}
	st, err := t.env(&r)
	if err != nil {
		return nil, Invalid.Errorf("%v", err)
	}
	s := &Session{
		ID: record.Digest([]byte(rand.Text())), Key: rand.Text(), Agent: agent,
		pool: t, brief: st.brief, reward: cmp.Or(r.Reward, world.Composite),
	}
	if s.release, err = t.admit(st.footprint); err != nil {
		return nil, err
	}
	if s.live, err = t.start(ctx, st, s, st.Group(agent, agentSettings), *r.Seed); err == nil {
		err = t.seat(s)
	}
	if err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

// RandomSeed is a seed that nobody can guess.
func RandomSeed() int64 {
	var bytes [8]byte
	rand.Read(bytes[:])
	return int64(binary.LittleEndian.Uint64(bytes[:]) & record.MaxSeed)
}

// admit takes one episode's share of the limits.
func (t *Pool) admit(footprint int64) (release func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.playing >= t.config.Episodes {
		return nil, Full.Errorf("the server's limit of %d episodes in play is reached: end some, or raise --max-episodes", t.config.Episodes)
	}
	free, err := t.Hold(footprint)
	if err != nil {
		return nil, err
	}
	t.playing++
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.playing--
		free()
	}, nil
}

func (t *Pool) start(ctx context.Context, st *env, s *Session, group *record.Group, seed int64) (*episode.Live, error) {
	if st.footprint > large {
		select {
		case t.generating <- struct{}{}:
			defer func() { <-t.generating }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if t.closed.Load() {
		return nil, errClosed
	}
	live, err := st.Start(ctx, s.ID, group, seed, 0)
	if err != nil {
		return nil, Invalid.Errorf("%v", err)
	}
	select {
	case <-live.Done():
		skipped := live.End(nil)
		return nil, cmp.Or(t.store(skipped), Skipped.Errorf("%s; try another seed", skipped.Detail))
	default:
		return live, st.checkReward(ctx, s.reward, seed)
	}
}

func (t *Pool) seat(s *Session) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed.Load() {
		return errClosed
	}
	t.byKey[s.Key], t.byID[s.ID] = s, s
	s.used, s.timer = time.Now(), time.AfterFunc(t.Idle(), s.expire)
	return nil
}

func (t *Pool) store(r *record.Record) error {
	if t.config.Store == nil {
		return nil
	}
	t.storing.RLock()
	defer t.storing.RUnlock()
	if t.sealed {
		return errClosed
	}
	if err := t.config.Store(r); err != nil {
		return Unavailable.Errorf("the episode has ended but cannot be stored: the server's log says why")
	}
	return nil
}

// Find returns the episode that a key opens. One that has ended is found until
// many more have.
func (t *Pool) Find(key string) (*Session, error) { return t.find(t.byKey, key) }

// FindID is Find by a record's id, which is no secret: it is for the operator alone.
func (t *Pool) FindID(id string) (*Session, error) { return t.find(t.byID, id) }

func (t *Pool) find(index map[string]*Session, name string) (*Session, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if s := index[name]; s != nil {
		return s, nil
	}
	return nil, Unknown.Errorf("there is no such episode: it ended long ago, or the server has restarted")
}

// retire keeps an ended episode for those who will ask for its scores.
func (t *Pool) retire(s *Session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s.retired = t.ended.PushBack(s)
	if t.ended.Len() > maxEnded {
		t.remove(t.ended.Front().Value.(*Session))
	}
}

func (t *Pool) remove(s *Session) {
	delete(t.byKey, s.Key)
	delete(t.byID, s.ID)
	if s.retired != nil {
		t.ended.Remove(s.retired)
	}
}

// Close ends every episode in play. One that has been reached is stored in
// error, since it was not its agent that cut it short. Nothing is stored
// after Close returns.
func (t *Pool) Close() error {
	t.mu.Lock()
	t.closed.Store(true)
	seats := slices.Collect(maps.Values(t.byID))
	t.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(256) // so that many records share a write to disk
	for _, s := range seats {
		group.Go(func() error { return s.Leave(errShutdown) })
	}
	err := group.Wait()
	t.storing.Lock()
	defer t.storing.Unlock()
	t.sealed = true
	return err
}

var errShutdown = errors.New("the server shut down during the episode")
