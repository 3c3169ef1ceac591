package study

import (
	"errors"
	"fmt"
	"sync"

	"luca/record"
)

// A Cap bounds what a study's models may use, over all its runs. Zero is no bound.
type Cap struct {
	Tokens int64
	Cost   float64 // in US dollars
}

// ErrCapped pauses an episode, and ends a run.
var ErrCapped = errors.New("the study has reached its cap")

// share checks a cap, and returns one shard's part of it.
func (c Cap) share(shard Shard, players []Player) (Cap, error) {
	for _, player := range players {
		if model := player.model(); c.Cost > 0 && model != nil && !model.Priced() {
			return Cap{}, fmt.Errorf("%s has no price, so its cost cannot be capped: give --price-input and --price-output, or cap its tokens with --max-total-tokens", player.Name)
		}
	}
	return Cap{(c.Tokens + shard.Count - 1) / shard.Count, c.Cost / float64(shard.Count)}, nil
}

// ReachedBy reports whether this much use would pause a study.
func (c Cap) ReachedBy(u record.Usage) bool { return c.reachedBy(u.Tokens(), u.Dollars()) }

func (c Cap) reachedBy(tokens int64, cost float64) bool {
	return c.Tokens > 0 && tokens >= c.Tokens || c.Cost > 0 && cost >= c.Cost
}

// A meter holds a run to its cap. It sets aside what each request in flight
// is expected to use, so that a thousand at once do not each pass the cap.
type meter struct {
	cap Cap

	mu             sync.Mutex
	released       sync.Cond
	spent          record.Usage
	inFlight       int
	reservedTokens int64
	reservedCost   float64
}

func newMeter(limit Cap, spent record.Usage) *meter {
	m := &meter{cap: limit, spent: spent}
	m.released.L = &m.mu
	return m
}

// reserve waits only while other requests are in flight, and so needs no context.
func (m *meter) reserve(expected record.Usage) (release func(), err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for {
		if m.cap.ReachedBy(m.spent) {
			return nil, ErrCapped
		}
		if m.inFlight == 0 || !m.cap.reachedBy(m.spent.Tokens()+m.reservedTokens, m.spent.Dollars()+m.reservedCost) {
			break
		}
		m.released.Wait()
	}
	m.setAside(expected, 1)
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.setAside(expected, -1)
		m.released.Broadcast()
	}, nil
}

func (m *meter) setAside(u record.Usage, sign int) {
	m.inFlight += sign
	m.reservedTokens += int64(sign) * u.Tokens()
	m.reservedCost += float64(sign) * u.Dollars()
}

// add returns the new total.
func (m *meter) add(used record.Usage) record.Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.spent = m.spent.Plus(used)
	return m.spent
}
