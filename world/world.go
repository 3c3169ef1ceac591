// Package world is the contract between a hidden system and everything that
// plays, records or serves it.
//
// A World is a family of systems. Its settings pick a Condition, and a Key
// picks one instance of that. An instance is a pure function of its condition
// and key, and an episode of those and its calls, on every CPU.
package world

import (
	"context"
	"encoding/json"
	"errors"
)

// A World is a family of hidden systems with one set of tools.
type World interface {
	About() About
	// Configure checks the settings, filling in defaults. A file, if given,
	// is one fixed instance in the world's own format.
	Configure(settings Settings, file []byte) (Condition, error)
}

// A Condition is a world with its settings fixed. It is safe for concurrent use.
type Condition interface {
	Brief() Brief
	// File is the canonical form of the file that was configured, or nil.
	File() []byte
	// Open starts an episode on the instance that key draws. An error that
	// wraps ErrSkipped concerns this instance alone. A long draw ends with ctx.
	Open(ctx context.Context, key Key) (Episode, error)
}

// An Episode referees one agent on one instance. It is not safe for concurrent
// use, and takes no call after End or after a Reply that is Done.
type Episode interface {
	// Call reads the arguments whole or refuses them whole, whatever they hold.
	Call(tool string, arguments json.RawMessage) Reply
	// Spent is how much of the budget has been used.
	Spent() int
	// End scores what has been done so far.
	End() Outcome
	// Clone returns an episode that goes on independently from the same point. It
	// shares the instance, which is immutable, and so is cheap. It only reads its
	// receiver, so an episode that nobody is playing may be cloned concurrently.
	Clone() Episode
}

// ErrSkipped marks an instance that cannot be redrawn and misses a guarantee.
var ErrSkipped = errors.New("skipped")

// Brief is all that an agent may know before its first call. It is the same
// for every instance of a condition, and must not be modified.
type Brief struct {
	World    string
	Settings Settings // canonical: equal settings are spelt alike
	Budget   int
	Prompt   string
	Tools    []Tool
}

// Reply answers one call.
type Reply struct {
	Result any  // one of the world's message types, or a Refusal
	Read   any  // how the arguments were understood; nil if there is nothing to tell
	Done   bool // the call ended the episode
}

// Outcome is what an ended episode reveals.
type Outcome struct {
	Scores   Scores
	Measures map[string]float64 // how the agent went about it, such as budget_use
	Traits   map[string]string  // kinds of instance to break scores down by, such as fault_type
	Truth    any
}
