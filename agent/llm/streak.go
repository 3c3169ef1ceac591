package llm

import (
	"errors"
	"fmt"
	"sync"

	"luca/agent"
)

// A doubtful failure may be one episode's bad luck, or a fault in the setup that every episode would meet.
type doubtful struct {
	cause, advice string
	again         bool // the episode failed in the same way in an earlier run
}

func (d doubtful) Error() string { return d.cause + ". " + d.advice }

// maxStreak is how many more doubtful failures in a row than episodes in play stop a run.
// Failures end sooner than other episodes do, so those still in play count in the model's favour.
const maxStreak = 3

// A streak counts one model's doubtful failures since its last scored episode.
type streak struct {
	mu             sync.Mutex
	inPlay, length int
}

func (s *streak) begin() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inPlay++
}

// end takes the reason that an episode ended for, and returns it or a halt.
func (s *streak) end(reason error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inPlay--
	if scored(reason) {
		s.length = 0
	}
	// Those that failed before come first in the next run, which must get past them.
	if d, ok := errors.AsType[doubtful](reason); ok && !d.again {
		s.length++
		if s.length >= maxStreak+s.inPlay {
			return agent.Halt{Cause: fmt.Sprintf("%d episodes in a row failed: %s", s.length, d.cause), Advice: d.advice}
		}
	}
	return reason
}

func scored(reason error) bool { return reason == nil || errors.As(reason, new(agent.Stop)) }
