package world

import (
	"cmp"
	"encoding/json"
	"slices"
)

// A Level is one named condition of the curriculum.
type Level struct {
	Name     string   `json:"name"`  // unique among all worlds
	World    string   `json:"world"` // set by Curriculum
	Settings Settings `json:"settings"`
	Help     string   `json:"help"`
	// Stage places the level by the kind of answer that it asks for. Baselines of
	// different worlds differ in strength, so they order levels only within a stage.
	Stage Stage `json:"-"`
	// Baseline is the mean Earned of the built-in agent BaselineAgent, as
	// bench/curriculum measures it. That agent should be simple and systematic.
	Baseline      float64 `json:"baseline"`
	BaselineAgent string  `json:"baseline_agent"`
}

// A Stage is a part of the curriculum.
type Stage int

// The stages, in order.
const (
	FitParameters   Stage = iota // of a known equation
	AnswerQuestions              // about an unknown system
	FindModel                    // of an unknown system
)

// A Ladder is a world that offers levels to the curriculum.
type Ladder interface {
	Levels() []Level
}

// Curriculum lists the levels of every registered world, the easiest first.
func Curriculum() (levels []Level) {
	for _, w := range registry {
		if ladder, ok := w.(Ladder); ok {
			for _, level := range ladder.Levels() {
				level.World = w.About().Name
				levels = append(levels, level)
			}
		}
	}
	slices.SortStableFunc(levels, func(a, b Level) int {
		return cmp.Or(cmp.Compare(a.Stage, b.Stage), cmp.Compare(b.Baseline, a.Baseline))
	})
	return levels
}

// A Speller is a world in which a Reply's Read may not pass its tool's schema, or may leave an argument out.
type Speller interface {
	// Spell returns arguments that pass the tool's schema, and have the effect of a
	// call that was carried out. It returns nil if the call's read will do.
	Spell(tool string, arguments, read json.RawMessage) json.RawMessage
}

// Spell returns the arguments of a call that was carried out, as its tool's
// schema has them. Read is the call's Reply.Read as JSON, or nil.
func Spell(w World, tool string, arguments, read json.RawMessage) json.RawMessage {
	if speller, ok := w.(Speller); ok {
		if spelt := speller.Spell(tool, arguments, read); spelt != nil {
			return spelt
		}
	}
	if read == nil {
		return json.RawMessage("{}")
	}
	return read
}
