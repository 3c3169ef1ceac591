// Package awake keeps time only while this process runs. A limit on an agent
// must not run out while we are suspended, as by Ctrl-Z or a closed lid, since
// nothing answers its calls then.
package awake

import (
	"sync"
	"time"
)

// A suspension is any gap longer than maxGap between two looks at the clock, of
// which there is one every tick.
const (
	tick   = 100 * time.Millisecond
	maxGap = time.Second
)

var clock struct {
	sync.Mutex
	last             time.Time
	awake, suspended time.Duration
}

// Elapsed returns the time for which the process has run, and that for which
// it has been suspended, since the first call.
func Elapsed() (awake, suspended time.Duration) {
	clock.Lock()
	defer clock.Unlock()
	now := time.Now()
	if clock.last.IsZero() {
		clock.last = now
		go func() {
			for range time.Tick(tick) {
				Elapsed()
			}
		}()
	}
	// Only the wall clock runs while the whole machine sleeps.
	if gap := max(now.Sub(clock.last), now.Round(0).Sub(clock.last.Round(0))); gap > maxGap {
		clock.suspended += gap
	} else {
		clock.awake += now.Sub(clock.last)
	}
	clock.last = now
	return clock.awake, clock.suspended
}

// A Timer calls a function once it has not been reset for some waking time. It
// is safe for concurrent use.
type Timer struct {
	limit time.Duration

	mu    sync.Mutex
	since time.Duration
	timer *time.Timer
	armed bool
}

// AfterFunc starts a timer.
func AfterFunc(limit time.Duration, f func()) *Timer {
	t := &Timer{limit: limit, armed: true}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.since, _ = Elapsed()
	t.timer = time.AfterFunc(limit, func() {
		if t.fire() {
			f()
		}
	})
	return t
}

func (t *Timer) fire() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if left := t.left(); t.armed && left > 0 {
		t.timer.Reset(left)
		return false
	}
	fired := t.armed
	t.armed = false
	return fired
}

func (t *Timer) left() time.Duration {
	now, _ := Elapsed()
	return t.limit - (now - t.since)
}

// Expired reports whether the limit has passed since the last reset.
func (t *Timer) Expired() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.left() <= 0
}

// Reset starts the count again, even after the timer has fired or been stopped.
func (t *Timer) Reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.since, _ = Elapsed()
	if !t.armed {
		t.armed = true
		t.timer.Reset(t.limit)
	}
}

// Stop keeps the timer from firing until it is reset.
func (t *Timer) Stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.armed = false
	t.timer.Stop()
}
