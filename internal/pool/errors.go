package pool

import (
	"errors"
	"fmt"
)

// A Code says why a request failed. A world's refusal of a call is no failure.
type Code string

// The codes.
const (
	Invalid     Code = "invalid"     // the request cannot be met as it stands
	TooLarge    Code = "too_large"   // its body is over the limit
	Unknown     Code = "not_found"   // there is no such episode or route
	Skipped     Code = "skipped"     // this instance misses a guarantee; another seed may not
	Gone        Code = "gone"        // the episode was ended for standing idle, or in error
	Full        Code = "full"        // a limit is reached; a new episode may open later
	Unavailable Code = "unavailable" // the server is shutting down, or cannot store
)

// An Error is a failure that is safe to show an agent: it never holds a seed.
type Error struct {
	Message string `json:"error"`
	Code    Code   `json:"code"`
}

func (e Error) Error() string { return e.Message }

// Errorf builds an Error.
func (c Code) Errorf(format string, args ...any) error { return Error{fmt.Sprintf(format, args...), c} }

// ErrUnscored answers for an episode that has ended with no score.
var ErrUnscored = Gone.Errorf("the episode was ended without a score")

var (
	errClosed   = Unavailable.Errorf("the server is shutting down")
	errEnded    = Gone.Errorf("the episode has ended")
	errShutdown = errors.New("the server shut down during the episode")
)
