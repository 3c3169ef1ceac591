package agent

import (
	"strconv"

	"luca/world"
)

// A Builtin is an agent that ships with a world.
type Builtin struct {
	Name string
	// Version rises with any change to its play, so that old episodes are not taken for new ones.
	Version int
	Agent   Func
}

// Settings is the agent's part of an episode's identity, beside its name.
func (b Builtin) Settings() map[string]string {
	return map[string]string{"builtin": strconv.Itoa(b.Version)}
}

// World is a world that has built-in agents.
type World interface {
	world.World
	// Agents lists them, the weakest first.
	Agents() []Builtin
}

// Builtins returns a world's own agents, if it has any.
func Builtins(w world.World) []Builtin {
	if w, ok := w.(World); ok {
		return w.Agents()
	}
	return nil
}
