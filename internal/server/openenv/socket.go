package openenv

import (
	"context"
	"errors"
	"io"
	"log"
	"math"
	"net/http"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"luca/internal/awake"
	"luca/internal/pool"
	"luca/internal/routes"
)

const (
	// socketFootprint is what a socket's buffers and goroutine hold.
	socketFootprint = 32 << 10
	// patience is how long an answer may keep a socket's pings waiting.
	patience = time.Second
)

// A socket answers one client's messages, in order.
type socket struct {
	conn    *websocket.Conn
	session *session
	ctx     context.Context // which closes it
	hangUp  func()
	idle    *awake.Timer
	relief  *time.Timer // starts another reader
	turn    sync.Mutex  // held from a message's reading to its reply

	answering atomic.Bool
}

func (e *Env) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // of the origin, which the caller has checked
	if err != nil {
		return
	}
	conn.SetReadLimit(routes.MaxBody)
	session, detach, err := e.attach(r.URL.Query().Get("session_id"))
	if err != nil {
		_ = conn.Write(r.Context(), websocket.MessageText, e.failureFrame(err))
		_ = conn.Close(websocket.StatusTryAgainLater, "")
		return
	}
	s := &socket{conn: conn, session: session}
	s.ctx, s.hangUp = context.WithCancel(e.ctx)
	s.idle = awake.AfterFunc(e.pool.Idle(), s.expire)
	s.relief = time.AfterFunc(math.MaxInt64, s.serve)
	s.relief.Stop()
	context.AfterFunc(s.ctx, func() {
		s.idle.Stop()
		detach() // first, so that a client that has closed finds its episode stored
		_ = conn.Close(websocket.StatusNormalClosure, "")
	})
	go s.serve() // and the request's memory is freed
}

// expire hangs up on an idle client. One that waits for an answer is not idle, and has the timer reset by it.
func (s *socket) expire() {
	if !s.answering.Load() {
		s.hangUp()
	}
}

// serve reads and answers in one goroutine, which is the quickest way. Pings
// are answered only by a read, so during a slow answer another takes over.
// Reads and writes need no context, since closing ends them.
func (s *socket) serve() {
	for s.serveOne() {
		continue
	}
}

// serveOne reports whether this goroutine is to read the next message.
func (s *socket) serveOne() bool {
	_, reader, err := s.conn.Reader(context.Background())
	if err != nil {
		s.hangUp()
		return false
	}
	meter := s.session.env.pool.Meter(reader)
	defer meter.Close()
	message, err := io.ReadAll(meter)
	refusal, refused := errors.AsType[pool.Error](err)
	if refused { // the rest is passed over, so that the client can read why
		message = nil
		meter.Close()
		_, err = io.Copy(io.Discard, reader)
	}
	if err != nil {
		s.hangUp()
		return false
	}

	s.turn.Lock()
	defer s.turn.Unlock()
	s.relief.Reset(patience)
	s.answering.Store(true)
	var reply []byte
	if refused {
		reply = s.session.env.failureFrame(s.session.refuse(refusal))
	} else {
		reply = s.answer(message)
	}
	meter.Close() // before the reply, which the client may be slow to read
	s.answering.Store(false)
	s.idle.Reset()
	open := reply != nil && s.conn.Write(context.Background(), websocket.MessageText, reply) == nil
	if !open {
		s.idle.Stop()
		s.hangUp()
	}
	return s.relief.Stop() && open
}

// answer does what net/http does for a request: a bug that one client meets
// must not take everyone's episodes with it.
func (s *socket) answer(message []byte) (reply []byte) {
	defer func() {
		if bug := recover(); bug != nil {
			log.Printf("panic serving a socket: %v\n%s", bug, debug.Stack())
			reply = s.session.env.failureFrame(nil)
		}
	}()
	if s.ctx.Err() != nil {
		return nil
	}
	return s.session.handle(s.ctx, message)
}

// attach finds a socket's session: the named one, or else one that ends with it.
func (e *Env) attach(id string) (s *session, detach func(), err error) {
	if id != "" {
		return e.join(id)
	}
	release, err := e.pool.Hold(socketFootprint)
	if err != nil {
		return nil, nil, err
	}
	s = &session{env: e}
	return s, func() { s.close(); release() }, nil
}
