package openenv

import (
	"crypto/rand"

	"luca/internal/awake"
	"luca/internal/pool"
)

// A named session is made over JSON-RPC, and outlives a socket that joins it.
// Its own fields are under the Env's lock.
type named struct {
	session
	release           func()
	idle              *awake.Timer
	attached, closing bool
}

var errNoSession = pool.Unknown.Errorf("there is no such session: it was closed, or stood idle too long")

func (e *Env) create() (id string, err error) {
	n := &named{session: session{env: e}}
	if n.release, err = e.pool.Hold(socketFootprint); err != nil {
		return "", err
	}
	id = rand.Text()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sessions[id] = n
	n.idle = awake.AfterFunc(e.pool.Idle(), func() { _, _ = e.destroy(id, false) })
	return id, nil
}

// find also puts off the session's expiry.
func (e *Env) find(id string) (*named, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	n := e.sessions[id]
	if n == nil {
		return nil, errNoSession
	}
	n.idle.Reset()
	return n, nil
}

func (e *Env) join(id string) (s *session, detach func(), err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	n := e.sessions[id]
	if n == nil {
		return nil, nil, errNoSession
	} else if n.attached {
		return nil, nil, pool.Unknown.Errorf("the session already has a socket")
	}
	n.attached = true
	return &n.session, func() {
		e.mu.Lock()
		closing := n.closing
		n.attached = false
		n.idle.Reset()
		e.mu.Unlock()
		if closing {
			_, _ = e.destroy(id, true)
		}
	}, nil
}

// destroy closes a session that has no socket. If its client asked, one that
// has is closed when the socket goes.
func (e *Env) destroy(id string, asked bool) (closed bool, err error) {
	e.mu.Lock()
	n := e.sessions[id]
	if n == nil {
		e.mu.Unlock()
		return false, errNoSession
	}
	n.closing, closed = n.closing || asked, !n.attached
	if closed {
		delete(e.sessions, id)
		n.idle.Stop()
	}
	e.mu.Unlock()
	if closed {
		n.close()
		n.release()
	}
	return closed, nil
}
