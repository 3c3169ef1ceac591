package pool

import (
	"container/list"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"luca/agent"
	"luca/audit"
	"luca/episode"
	"luca/internal/awake"
	"luca/record"
	"luca/world"
)

// The endings that a pool gives.
const (
	EndingIdle      = "idle"      // no call came within the idle limit
	EndingAbandoned = "abandoned" // its client disconnected, or began another episode
)

// A Session is an episode's place in a pool: its key, its idle timer and its
// share of the limits. It is safe for concurrent use.
type Session struct {
	ID    string // the record's
	Key   string // unguessable: whoever holds it may play
	Agent string

	pool   *Pool
	live   *episode.Live
	idle   *awake.Timer
	seed   int64
	split  string
	lease  string
	origin *origin    // if it has a journal
	bulk   sync.Mutex // see TakeTurn

	retired *list.Element // under the pool's lock
	remains int64         // the bytes that it holds once retired

	mu       sync.Mutex
	request  Request
	share    share
	result   *Result
	steps    []float64 // its step rewards
	stepsErr error
	// The rest are dropped once the episode is stored.
	env      *env
	unplayed **episode.Live // which stays in the pool's cache while it is held
	tracker  *audit.Tracker
	swapped  swapped
}

// Result is what an ended episode tells its agent.
type Result struct {
	Done   bool         `json:"done"`
	Ending string       `json:"ending"`
	Scores world.Scores `json:"scores"`
	Reward float64      `json:"reward"`
	// Detail and Truth are for the harness alone.
	Detail string          `json:"-"`
	Truth  json.RawMessage `json:"-"`
}

// Brief is what the agent is told.
func (s *Session) Brief() world.Brief { return s.live.Brief() }

// Request is what opened the episode, with its seed if that was given. It is blank once the episode is stored.
func (s *Session) Request() Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.request
}

// Advance notes contact with the agent other than a call.
func (s *Session) Advance(contact episode.Contact) error { return s.live.Advance(contact) }

// Touched reports whether the agent has done anything.
func (s *Session) Touched() bool { return s.live.Contact() == episode.Started }

// Calls are those made so far. They are nil once the episode is stored.
func (s *Session) Calls() (calls []record.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.withCalls(s.live.Calls(), func(all []record.Call) error { calls = all; return nil }) // a failure is logged
	return calls
}

// Ended reports whether the episode has ended. If it then has no Result, End says why.
func (s *Session) Ended() bool { return s.live.Ended() }

// Result is nil until the episode is scored and stored.
func (s *Session) Result() *Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.result
}

// Call plays one call. A reply that is Done comes once the episode is stored.
// An error is an Error, and never the agent's mistake.
func (s *Session) Call(tool string, arguments json.RawMessage) (agent.Reply, error) {
	if s.pool.closed.Load() {
		return agent.Reply{}, errClosed
	}
	s.idle.Reset()
	reply, err := s.live.Step(tool, arguments)
	s.settle()
	full := s.makeRoom()
	switch {
	case err != nil:
		return agent.Reply{}, err
	case full != nil:
		return agent.Reply{}, s.Refuse(full)
	case reply.Ending == EndingIdle:
		return agent.Reply{}, Gone.Errorf("the episode was ended because %s: --idle sets that limit", s.pool.idleStop().Detail)
	case reply.Done && reply.Scores == nil:
		return agent.Reply{}, ErrUnscored
	}
	return reply, nil
}

// End ends the episode, if it has not ended, and stores it even if it was
// never called. The reason is as for episode.Live.Finish; after one that leaves
// the episode unscored, End fails with ErrUnscored. If the episode cannot be
// stored it is kept, and each later attempt to end it tries again.
func (s *Session) End(reason error) (Result, error) {
	if s.pool.closed.Load() && !s.live.Stored() {
		return Result{}, errClosed
	}
	_, err := s.live.Finish(reason)
	s.settle()
	if err != nil {
		return Result{}, err
	}
	if result := s.Result(); result != nil {
		return *result, nil
	}
	return Result{}, ErrUnscored
}

// Leave is episode.Live.Leave, for one who will not ask again.
func (s *Session) Leave(reason error) error {
	if s.pool.closed.Load() { // which is why its client left
		reason = errShutdown
		if s.Request().Journal {
			reason = episode.Unfinished(episode.Resumable)
		}
	} else if s.idle.Expired() && !s.patient() { // likewise
		reason = s.pool.idleStop()
	}
	err := s.live.Leave(reason)
	s.settle()
	if err == nil {
		s.pool.forget(s)
	}
	return err
}

// Discard drops an episode that its agent has not touched.
func (s *Session) Discard() error {
	if s.live.CatchUp() || s.Touched() {
		return Invalid.Errorf("the episode has been played, so it can be ended but not discarded")
	}
	return s.Leave(episode.Unfinished("it was discarded"))
}

func (s *Session) patient() bool { return s.Request().Patient && s.Touched() }

func (s *Session) expire() {
	// Another server on the same database may be the one that its agent calls.
	if s.live.CatchUp() || !s.patient() && s.live.Leave(s.pool.idleStop()) != nil {
		s.idle.Reset()
	}
	s.settle()
}

func (p *Pool) idleStop() agent.Stop {
	return agent.Stop{Ending: EndingIdle, Detail: fmt.Sprintf("no call came for %v", p.config.Idle)}
}

// settle counts what the episode now holds, and gives up its place once it is stored.
func (s *Session) settle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.live.Stored() {
		s.count()
		return
	}
	s.idle.Stop()
	r := s.live.Release()
	if r == nil {
		return
	}
	if r.Status == record.Scored {
		calls, _ := s.live.Size()
		s.result = &Result{true, r.Ending, r.Scores, s.request.Reward.Pay(r.Scores, calls, s.live.Spent()), r.Detail, r.Truth}
	}
	if s.request.StepReward && s.result != nil {
		s.updateSteps(context.Background(), r.Calls)
	} else {
		s.steps, s.stepsErr = nil, ErrUnscored
	}
	if s.request.Journal {
		s.pool.dropJournal(s.ID)
	}
	s.request, s.env, s.unplayed, s.tracker, s.swapped = Request{StepReward: s.request.StepReward}, nil, nil, nil, swapped{}
	s.share.release()
	s.pool.retire(s, len(r.Truth)+8*len(s.steps))
}
