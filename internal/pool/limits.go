package pool

import (
	"cmp"
	"errors"
	"io"
	"math"
	"sync"
	"time"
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
	// An episode is admitted with room for a call of callAllowance bytes for each
	// unit of its budget, and for freeCalls more. It is never refused within that.
	callAllowance = 1 << 10
	freeCalls     = 16
	// SmallMessage is the most that a message may bring without being counted.
	SmallMessage = 16 << 10
	// copies is how many times over bulky text is held, while it is read or stored.
	copies = 4
)

// Hold counts bytes against the memory limit until release is called. Whatever
// is new may fill three quarters of it, and the rest is for episodes in play.
func (p *Pool) Hold(bytes int64) (release func(), err error) {
	ceiling := p.config.Memory / 4 * 3
	if bytes > ceiling {
		return nil, Invalid.Errorf("this needs about %d MiB, too much of the server's %d MiB: raise --max-memory", bytes>>20+1, p.config.Memory>>20)
	}
	if !p.take(bytes, ceiling) {
		return nil, p.errMemory()
	}
	return func() { p.memory.Add(-bytes) }, nil
}

func (p *Pool) take(bytes, ceiling int64) bool {
	if p.memory.Add(bytes) > ceiling {
		p.memory.Add(-bytes)
		return false
	}
	return true
}

func (p *Pool) errMemory() error {
	return Full.Errorf("the server's memory limit of %d MiB is reached: end some episodes, or raise --max-memory", p.config.Memory>>20)
}

// A Meter reads a message, and counts a large one against the memory limit as
// it arrives. Past that limit it fails with Full.
type Meter struct {
	pool       *Pool
	from       io.Reader
	read, held int64
}

// Meter starts to read a message. The caller must close it when it is done with the bytes.
func (p *Pool) Meter(message io.Reader) *Meter { return &Meter{pool: p, from: message} }

func (m *Meter) Read(into []byte) (int, error) {
	n, err := m.from.Read(into)
	m.read += int64(n)
	if due := copies*(m.read-SmallMessage) - m.held; due > 0 {
		// Stalled messages must not take the room that transcripts grow into.
		if !m.pool.take(due, m.pool.config.Memory/8*7) {
			return 0, m.pool.errMemory()
		}
		m.held += due
	}
	return n, err
}

// Close stops counting the message.
func (m *Meter) Close() error {
	m.pool.memory.Add(-m.held)
	m.held = 0
	return nil
}

// TakeTurn waits until no other large message of the episode is held. An agent
// could otherwise fill the memory with many, and so have a poor episode left unscored.
func (s *Session) TakeTurn() (done func()) {
	s.bulk.Lock()
	return sync.OnceFunc(s.bulk.Unlock)
}

// A share is what one episode holds of the limits.
type share struct {
	pool      *Pool
	reserved  int64 // what it was admitted with
	allowance int64 // for its transcript, within that
	excess    int64
}

// admit takes an episode's share, with room to spend its whole budget.
func (p *Pool) admit(footprint int64, budget int) (s share, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.playing >= p.config.Episodes {
		return s, Full.Errorf("the server's limit of %d episodes in play is reached: end some, or raise --max-episodes", p.config.Episodes)
	}
	s = share{pool: p, allowance: int64(budget+freeCalls) * callAllowance}
	if err = s.add(footprint + s.allowance); err == nil {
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

func (s *share) grow(calls, bytes int) {
	excess := max(0, int64(bytes+calls*callOverhead)-s.allowance)
	if excess > s.allowance {
		excess *= copies
	}
	s.pool.memory.Add(excess - s.excess)
	s.excess = excess
}

func (s *share) release() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.pool.playing--
	s.pool.memory.Add(-s.reserved - s.excess)
	s.reserved, s.excess = 0, 0
}

// overdrawn reports whether the episode is past its allowance, and there is no more to give it.
func (s *Session) overdrawn() bool {
	if s.pool.memory.Load() <= s.pool.config.Memory {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.share.excess > 0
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
