// Package agent is the contract for anything that plays an episode.
package agent

import (
	"context"
	"encoding/json"
	"fmt"

	"luca/world"
)

// An Agent plays episodes, many at once if asked.
type Agent interface {
	// Play returns nil, or a Stop, to be scored on what it did. Any other error
	// says that the fault was not the agent's, and leaves the episode unscored.
	Play(ctx context.Context, episode Episode) error
}

// Episode is an agent's whole view of the world. It is safe for concurrent use.
type Episode interface {
	Brief() world.Brief
	Call(tool string, arguments json.RawMessage) Reply
	// Dice keys the agent's own random choices. It differs between repeats.
	Dice() world.Key
}

// Reply answers a call.
type Reply struct {
	Result any             // one of the world's message types, or a world.Refusal
	JSON   json.RawMessage // Result, encoded; must not be modified
	Done   bool            // the episode has ended
	// Ending and Scores come with Done. Scores is nil if the episode was not scored.
	Ending string
	Scores world.Scores
}

// Stop is an ending that is the agent's own doing, such as a crash, a refusal
// to go on or a limit reached.
type Stop struct {
	Ending string // a short snake_case name, kept in the record
	Detail string
}

func (s Stop) Error() string { return s.Ending + ": " + s.Detail }

// Func makes an Agent of a function.
type Func func(ctx context.Context, episode Episode) error

// Play calls f.
func (f Func) Play(ctx context.Context, episode Episode) error { return f(ctx, episode) }

// Ask calls a tool with arguments encoded as JSON, and returns its typed
// result. A refusal comes back as the error.
func Ask[Result any](episode Episode, tool string, arguments any) (Result, error) {
	var none Result
	encoded := json.RawMessage("{}")
	if arguments != nil {
		var err error
		if encoded, err = json.Marshal(arguments); err != nil {
			return none, fmt.Errorf("%s: %w", tool, err)
		}
	}
	switch result := episode.Call(tool, encoded).Result.(type) {
	case world.Refusal:
		return none, fmt.Errorf("%s: %w", tool, result)
	case Result:
		return result, nil
	default:
		return none, fmt.Errorf("%s returned %T, not %T", tool, result, none)
	}
}
