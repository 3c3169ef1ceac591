package pool

import (
	"cmp"
	"errors"
	"math"
	"sync"
	"time"

	"luca/episode"
)

// Limits bound what a pool holds.
type Limits struct {
	Episodes int           // in play at once
	Memory   int64         // bytes, by our own estimate, of all that is in play
	Idle     time.Duration // without a call, after which an episode is ended; 0 for never
}

// DefaultLimits suit a trainer on one machine.
var DefaultLimits = Limits{Episodes: 32768, Memory: 4 << 30, Idle: time.Hour}

const (
	// callOverhead is what a call holds beyond its text, in the record and the world.
	callOverhead = 512
	// allowance is the part of a transcript that always stays in memory.
	allowance = 4 << 10
	// SmallMessage is the most that a message may bring without being counted.
	SmallMessage = 16 << 10
	// copies is how many times over bulky text is held, while it is read or stored.
	copies = 4
)

// ceiling is how much of the memory may be held for long. The rest is for
// transcripts while they are stored.
func (p *Pool) ceiling() int64 { return p.config.Memory / 4 * 3 }

// Hold counts bytes against the memory limit until release is called.
func (p *Pool) Hold(bytes int64) (release func(), err error) {
	if bytes > p.ceiling() {
		return nil, Invalid.Errorf("this needs about %d MiB, too much of the server's %d MiB: raise --max-memory", bytes>>20+1, p.config.Memory>>20)
	}
	if !p.take(bytes) {
		return nil, p.errMemory()
	}
	return func() { p.memory.Add(-bytes) }, nil
}

func (p *Pool) take(bytes int64) bool {
	if p.memory.Add(bytes) > p.ceiling() {
		p.memory.Add(-bytes)
		return false
	}
	return true
}

func (p *Pool) errMemory() error {
	return Full.Errorf("the server's memory limit of %d MiB is reached: end some episodes, or raise --max-memory", p.config.Memory>>20)
}

// capacity bounds a transcript by what there is memory to store. It does not
// depend on the load, and leaves room for every call of the budget to name
// every part of the instance, so only a flood reaches it.
func (p *Pool) capacity(e *env) int {
	const least = 8 << 20
	return int(min(episode.MaxTranscript, max(least, p.config.Memory/4/copies, int64(e.Brief().Budget)*e.footprint/4)))
}

// TakeTurn waits until no other large message of the episode is held. An agent
// could otherwise fill the disk with many, and so have a poor episode left unscored.
func (s *Session) TakeTurn() (done func()) {
	s.bulk.Lock()
	return sync.OnceFunc(s.bulk.Unlock)
}

// A share is what one episode holds of the limits.
type share struct {
	pool     *Pool
	reserved int64 // what it was admitted with
	excess   int64 // of its transcript, over the allowance
}

// admit takes an episode's share.
func (p *Pool) admit(footprint int64) (s share, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.playing >= p.config.Episodes {
		return s, Full.Errorf("the server's limit of %d episodes in play is reached: end some, or raise --max-episodes", p.config.Episodes)
	}
	s = share{pool: p}
	if err = s.add(footprint + allowance); err == nil {
		p.playing++
	}
	return s, err
}

func (s *share) add(bytes int64) error {
	_, err := s.pool.Hold(bytes)
	if err == nil {
		s.reserved += bytes
	}
	return err
}

// count brings the share up to date with the calls that are in memory. It needs the lock.
func (s *Session) count() {
	calls, bytes := s.live.Size()
	excess := int64(max(0, bytes-s.swapped.bytes+(calls-s.swapped.calls)*callOverhead-allowance))
	s.pool.memory.Add(excess - s.share.excess)
	s.share.excess = excess
}

func (s *share) release() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.pool.playing--
	s.pool.memory.Add(-s.reserved - s.excess)
	s.reserved, s.excess = 0, 0
}

// Refuse ends the episode in error because the server could not take its call,
// which must not count against its agent. It returns what to tell the client.
func (s *Session) Refuse(cause error) error {
	if s.Ended() {
		return cause
	}
	_, _ = s.End(cause)
	code := Gone
	if known, ok := errors.AsType[Error](cause); ok {
		code = known.Code
	}
	return code.Errorf("the episode was ended without a score, since %v", cause)
}

// Load is how full a pool is.
type Load struct {
	Episodes    int     `json:"episodes"`
	MaxEpisodes int     `json:"max_episodes"`
	Memory      int64   `json:"memory_bytes"`
	MaxMemory   int64   `json:"max_memory_bytes"`
	IdleSeconds float64 `json:"idle_seconds"`
}

// Load reports what is in play beside the limits.
func (p *Pool) Load() Load {
	p.mu.Lock()
	defer p.mu.Unlock()
	return Load{p.playing, p.config.Episodes, p.memory.Load(), p.config.Memory, p.config.Idle.Seconds()}
}

// Idle is how long anything may go unused.
func (p *Pool) Idle() time.Duration { return cmp.Or(p.config.Idle, math.MaxInt64) }
