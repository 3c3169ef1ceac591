// Package vector steps many episodes at once, with arrays for actions and
// observations where other routes have JSON. It is the far side of Python's
// luca_world.vector. A world takes part by implementing World.
package vector

import (
	"context"

	"luca/world"
)

// World is a world that can be played with arrays.
type World interface {
	world.World
	// VectorDefaults are the settings that stand where a user gives none.
	VectorDefaults() world.Settings
	// Vector declares a condition's arrays, or says why it cannot be played so.
	Vector(condition world.Condition, layout *Layout) (Start, error)
}

// Start opens an episode as Condition.Open does, and writes its first observation
// and masks to a row that has been cleared. Different rows are played concurrently.
type Start func(ctx context.Context, row int, key world.Key) (Episode, error)

// An Episode translates between one row of the arrays and the world's referee.
type Episode interface {
	// Step carries out the row's action, and updates its observation and masks.
	Step() Result
	// End scores the episode, and writes the row's truth.
	End() world.Scores
}

// Result is what became of an action.
type Result int

// The results.
const (
	Accepted Result = iota
	Refused         // which costs nothing and changes nothing
	Done
)
