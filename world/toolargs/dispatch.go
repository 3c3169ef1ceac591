package toolargs

import (
	"encoding/json"

	"luca/world"
)

// A Handler carries out one tool's call on an episode of type E.
type Handler[E any] struct {
	// Run fails, before it changes anything, if it cannot read the arguments.
	Run func(E, Value) (world.Reply, error)
	// Example shows the arguments, after a call that could not be read.
	Example string
}

// WithoutArguments makes the handler of a tool that takes none.
func WithoutArguments[E any](run func(E) world.Reply) Handler[E] {
	return Handler[E]{Example: "{}", Run: func(episode E, arguments Value) (world.Reply, error) {
		if _, err := Fields(arguments); err != nil {
			return world.Reply{}, err
		}
		return run(episode), nil
	}}
}

// Handlers maps each of a world's tools to its handler.
type Handlers[E any] map[string]Handler[E]

// Call answers one tool call, or refuses it with an example of one that would do.
func (handlers Handlers[E]) Call(about world.About, episode E, tool string, arguments json.RawMessage) world.Reply {
	h, known := handlers[tool]
	if !known {
		return about.RefuseUnknown(tool)
	}
	var reply world.Reply
	parsed, err := Parse(arguments)
	if err == nil {
		reply, err = h.Run(episode, parsed)
	}
	if err != nil {
		return world.Refuse("%v. Call %s like this: %s", err, tool, h.Example)
	}
	return reply
}
