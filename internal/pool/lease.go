package pool

import (
	"crypto/rand"

	"luca/episode"
)

var errNoLease = Gone.Errorf("there is no such lease: its connection has closed, or the server has restarted")

// Lease ties episodes to a client. Those that are opened with its id give up
// their places when end is called: unfinished if they were touched, since we
// cannot tell why their client went, and otherwise dropped.
func (p *Pool) Lease() (id string, end func()) {
	id = rand.Text()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leases[id] = true
	return id, func() {
		p.mu.Lock()
		delete(p.leases, id)
		p.mu.Unlock()
		_ = p.leaveAll(episode.Unfinished("its client has gone"), func(s *Session) bool { return s.lease == id }) // one that cannot be stored is kept
	}
}
