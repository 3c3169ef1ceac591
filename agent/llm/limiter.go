package llm

import "sync"

// A limiter bounds the requests in flight to one endpoint. It stands open until
// the provider throttles one; then it halves, and widens again with each
// success. Those who wait go through in order.
type limiter struct {
	mu        sync.Mutex
	inside    int
	width     float64 // 0 while open
	cuts      int
	successes int64
	waiting   []chan struct{}
}

// widening is slow enough that a throttled endpoint is probed, not flooded.
const widening = 0.25

// enter waits for a place, and returns a ticket for throttled. Those inside
// leave as soon as their context ends, so that nobody needs one to wait here.
func (g *limiter) enter() (ticket int) {
	turn := make(chan struct{})
	g.mu.Lock()
	g.waiting = append(g.waiting, turn)
	g.admit()
	g.mu.Unlock()
	<-turn
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.cuts
}

func (g *limiter) admit() {
	for len(g.waiting) > 0 && (g.width == 0 || g.inside < int(g.width)) {
		close(g.waiting[0])
		g.waiting, g.inside = g.waiting[1:], g.inside+1
	}
}

func (g *limiter) leave(succeeded bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.inside--
	if succeeded {
		g.successes++
		if g.width > 0 {
			g.width += widening
		}
	}
	g.admit()
}

// throttled narrows the limiter, once for all the requests that were inside
// together. It returns how many requests have ever succeeded.
func (g *limiter) throttled(ticket int) (successes int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if ticket == g.cuts {
		if g.width == 0 || float64(g.inside) < g.width {
			g.width = float64(g.inside)
		}
		g.width, g.cuts = max(1, g.width/2), g.cuts+1
	}
	return g.successes
}
