package pool

import (
	"container/list"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"luca/agent"
	"luca/episode"
	"luca/record"
	"luca/world"
)

// The endings that a pool gives.
const (
	EndingIdle      = "idle"      // no call came within the idle limit
	EndingAbandoned = "abandoned" // its client disconnected, or began another episode
)

// callOverhead is what a call holds beyond its text, in the record and the world.
const callOverhead = 512

// A Session is one episode at a pool. It is safe for concurrent use.
type Session struct {
	ID    string // the record's
	Key   string // unguessable: whoever holds it may play
	Agent string

	pool    *Pool
	brief   *world.Brief
	reward  string
	retired *list.Element // under the pool's lock

	mu      sync.Mutex
	live    *episode.Live // nil once the episode is stored
	release func()
	calls   int
	reached bool  // by its agent, if only to read the prompt
	grown   int64 // bytes held beyond the footprint
	used    time.Time
	timer   *time.Timer
	result  *Result
	gone    error // why the episode takes no calls, if its agent may not know
}

// Result is what an ended episode tells its agent.
type Result struct {
	Done   bool         `json:"done"`
	Ending string       `json:"ending"`
	Scores world.Scores `json:"scores"`
	Reward float64      `json:"reward"`
}

// Brief is what the agent is told.
func (s *Session) Brief() world.Brief { return *s.brief }

// Reach notes that the episode's agent has started. It is then stored even if
// it makes no call, since to drop it would flatter the agent.
func (s *Session) Reach() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reached = true
}

// Calls are those made so far. Once the episode has ended they are in its record alone.
func (s *Session) Calls() []record.Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.live == nil {
		return nil
	}
	return s.live.Calls()
}

// Result is nil until the episode is scored and stored.
func (s *Session) Result() *Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.result
}

// Call plays one call. A reply that is Done comes once the episode is stored.
// An error is an Error, and never the agent's mistake.
func (s *Session) Call(tool string, arguments json.RawMessage) (agent.Reply, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.pool
	switch {
	case t.closed.Load():
		return agent.Reply{}, errClosed
	case s.gone != nil:
		return agent.Reply{}, s.gone
	case s.live == nil:
		return episode.AfterEnd(), nil
	case t.memory.Load() > t.config.Memory && tool != world.EndTool:
		s.used = time.Now()
		return agent.Reply{}, t.errMemory()
	}
	reply := s.live.Call(tool, arguments)
	s.calls, s.reached, s.used = s.calls+1, true, time.Now()
	grown := int64(s.live.Size() + s.calls*callOverhead)
	t.memory.Add(grown - s.grown)
	if s.grown = grown; reply.Done {
		return reply, s.finish(nil, true)
	}
	return reply, nil
}

// End ends the episode, if it has not ended, and stores it even if it was
// never called. The reason is as for episode.Live.End; after one that leaves
// the episode unscored, End fails with Gone.
func (s *Session) End(reason error) (Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.result == nil && s.pool.closed.Load() {
		return Result{}, errClosed
	}
	if err := s.finish(reason, true); err != nil {
		return Result{}, err
	}
	if s.result == nil {
		return Result{}, s.gone
	}
	return *s.result, nil
}

// Leave is End for one who will not ask again. An episode that was never
// reached is dropped, since nobody played it.
func (s *Session) Leave(reason error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pool.closed.Load() {
		reason = errShutdown // which is why its client left
	} else if time.Since(s.used) >= s.pool.Idle() {
		reason = s.pool.idleStop() // likewise
	}
	if err := s.finish(reason, s.reached); err != nil {
		return err
	}
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.pool.remove(s)
	return nil
}

func (s *Session) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	idle := s.pool.Idle()
	if s.live == nil {
		return
	} else if left := idle - time.Since(s.used); left > 0 {
		s.timer.Reset(left)
		return
	}
	stop := s.pool.idleStop()
	if s.finish(stop, s.reached) != nil {
		s.timer.Reset(idle)
	}
	s.gone = Gone.Errorf("the episode was ended because %s: --idle sets that limit", stop.Detail)
}

func (t *Pool) idleStop() agent.Stop {
	return agent.Stop{Ending: EndingIdle, Detail: fmt.Sprintf("no call came for %v", t.Idle())}
}

// finish ends the episode and frees what it held. If it cannot be stored it is
// kept, and each later attempt to end it tries again.
func (s *Session) finish(reason error, keep bool) error {
	if s.live == nil {
		return nil
	}
	s.gone = Gone.Errorf("the episode was ended without a score")
	if keep {
		r := s.live.End(reason)
		if err := s.pool.store(r); err != nil {
			s.gone = err
			return err
		}
		if r.Status == record.Scored {
			s.gone, s.result = nil, &Result{true, r.Ending, r.Scores, r.Scores[s.reward]}
		}
	}
	s.live = nil
	s.timer.Stop()
	s.release()
	s.pool.memory.Add(-s.grown)
	s.pool.retire(s)
	return nil
}
