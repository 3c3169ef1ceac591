package pool

import (
	"cmp"
	"math"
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

// Hold counts bytes against the memory limit until release is called. Whatever
// is new may fill three quarters of it, which leaves the episodes in play room
// to finish.
func (t *Pool) Hold(bytes int64) (release func(), err error) {
	return t.hold(bytes, t.config.Memory/4*3)
}

// HoldForCall is Hold for what an episode in play needs, which may fill all of it.
func (t *Pool) HoldForCall(bytes int64) (release func(), err error) {
	return t.hold(bytes, t.config.Memory)
}

func (t *Pool) hold(bytes, ceiling int64) (release func(), err error) {
	if bytes > ceiling {
		return nil, Invalid.Errorf("this needs about %d MiB, too much of the server's %d MiB: raise --max-memory", bytes>>20+1, t.config.Memory>>20)
	}
	if t.memory.Add(bytes) > ceiling {
		t.memory.Add(-bytes)
		return nil, t.errMemory()
	}
	return func() { t.memory.Add(-bytes) }, nil
}

func (t *Pool) errMemory() error {
	return Full.Errorf("the server's memory limit of %d MiB is reached: end some episodes, or raise --max-memory", t.config.Memory>>20)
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
func (t *Pool) Load() Load {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Load{t.playing, t.config.Episodes, t.memory.Load(), t.config.Memory, t.config.Idle.Seconds()}
}

// Idle is how long anything may go unused.
func (t *Pool) Idle() time.Duration { return cmp.Or(t.config.Idle, math.MaxInt64) }
