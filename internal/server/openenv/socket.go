package openenv

import (
	"context"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"luca/internal/episode/routes"
)

// socketFootprint is what a socket's buffers and goroutines hold.
const socketFootprint = 48 << 10

func (e *Env) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // of the origin, which the caller has checked
	if err != nil {
		return
	}
	defer conn.Close(websocket.StatusNormalClosure, "")
	conn.SetReadLimit(routes.MaxBody)
	s, detach, err := e.attach(r.URL.Query().Get("session_id"))
	if err != nil {
		_ = conn.Write(r.Context(), websocket.MessageText, e.failureFrame(err))
		return
	}
	defer detach()

	ctx, hangUp := context.WithCancel(r.Context())
	defer hangUp()
	idle := time.AfterFunc(e.table.Idle(), hangUp)
	defer idle.Stop()
	// Closing unblocks a read or a write, at less cost than a context for each.
	defer context.AfterFunc(ctx, func() { _ = conn.CloseNow() })()

	// Reading goes on during a long reset, since that is what answers pings.
	messages := make(chan []byte)
	go func() {
		defer close(messages)
		defer hangUp()
		for {
			_, message, err := conn.Read(context.Background())
			if err != nil {
				return
			}
			select {
			case messages <- message:
			case <-ctx.Done():
				return
			}
		}
	}()
	for message := range messages {
		idle.Reset(e.table.Idle())
		reply := s.handle(ctx, message)
		if reply == nil || conn.Write(context.Background(), websocket.MessageText, reply) != nil {
			return
		}
	}
}

// attach finds a socket's session: the named one, or else one that ends with it.
func (e *Env) attach(id string) (s *session, detach func(), err error) {
	if id != "" {
		return e.join(id)
	}
	release, err := e.table.Hold(socketFootprint)
	if err != nil {
		return nil, nil, err
	}
	s = &session{env: e}
	return s, func() { s.close(); release() }, nil
}
