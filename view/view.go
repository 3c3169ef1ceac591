// Package view lets a world give the web lab its own pages: the reading of an
// episode, the controls to play one, and a drawing of the truth. A world
// without a view still has its results, scores and transcripts.
package view

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// World is a world that has a view.
type World interface{ View() View }

// A View is a world's part of the pages. Only Files is needed.
type View struct {
	// Files holds templates (*.html), styles (*.css) and scripts (*.js), in any
	// folder. Styles and scripts are loaded on every page, and none may be inline.
	// Each of these templates is optional, and is given the Page's Data:
	//
	//	answers      cards that set a scored episode's answers beside the truth
	//	experiments  a card, as wide as the page, for what an ended episode measured
	//	play         the forms of an episode in play
	//
	// A form posts the template "step", and a field or button "tool" that names the
	// tool. What is typed in one that has an id outlives a reload, and stays after
	// its move unless the form has the attribute data-once.
	Files fs.FS
	// Opening names the free tool that tells an agent what it has to study.
	Opening string
	// Start holds the settings that the lobby offers first, with their starting
	// values. An empty value stands for the default.
	Start world.Settings
	// Scores names those that an episode's page shows large. Without it, all are.
	Scores []string
	// Read interprets an episode. Without it, the templates are given the Episode itself.
	Read func(*Episode) (Page, error)
	// Draw gives a scored episode a page of its own for the truth.
	Draw func(*Episode) (Drawing, error)
}

// An Episode is all that a view may know. In play, that is what any agent knows.
type Episode struct {
	Settings world.Settings
	Budget   int
	Opening  json.RawMessage // the result of the view's opening tool
	Calls    []record.Call

	// The rest is empty until the episode has ended.
	Record *record.Record
	// Context ends when the reader leaves.
	Context context.Context
	// Env rebuilds the environment. It fails without the secret that the episode was played under.
	Env func() (*episode.Env, error)
	// CallURL leads to a call in the transcript, by its index.
	CallURL func(call int) string
	// Side begins the ids of its elements, and Whose names its agent, where two stand side by side.
	Side, Whose string
}

// Scored reports whether the episode has ended with a score, and so has its truth.
func (e *Episode) Scored() bool { return e.Record != nil && e.Record.Status == record.Scored }

// EachCall reads every call that the world did not refuse, with its index, and goes on past an error.
func (e *Episode) EachCall(read func(int, record.Call) error) (errs error) {
	for i, call := range e.Calls {
		if call.Refused {
			continue
		}
		if err := read(i, call); err != nil {
			errs = errors.Join(errs, fmt.Errorf("call %d cannot be read: %w", i+1, err))
		}
	}
	return errs
}

// Step is the number of calls so far.
func (e *Episode) Step() int { return len(e.Calls) }

// A Page is what a view makes of an episode.
type Page struct {
	// Data is given to the templates. It should embed the *Episode, which the shared ones need.
	Data any
	// Notes describes calls for the transcript, by their index, and Outputs heads their gauges.
	Notes   map[int]Note
	Outputs []Output
	// Spent is how much of the budget has been used.
	Spent int
	// Move reads a form. An error is shown to the player, and costs nothing; the
	// world then judges the calls as it does any. Without it, a move is one call
	// with the form's fields as its arguments.
	Move func(tool string, form url.Values) (Move, error)
}

// A Note says what a call did.
type Note struct {
	Label  string // such as "Experiment 12"
	Text   string
	Badges []Badge
	Gauges []Gauge
}

// A Badge is a word or two that stands out. Its tone is good, warn, bad or accent.
type Badge struct{ Text, Tone string }

// A Drawing shows an instance's truth.
type Drawing struct {
	SVG     []byte // trusted, and complete in itself
	Caption string
	Words   string // the same, as plain text
}
