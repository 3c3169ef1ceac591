package world

import "strings"

// The scores that every scored episode has, each within [0, 1].
const (
	// Earned is the score that is hardest to win without understanding. It is the default reward.
	Earned = "earned"
	// Composite is the plain mean of what was asked.
	Composite = "composite"
)

// Scores maps a score's name to its value. A score that was not asked is absent.
type Scores map[string]float64

// A Score describes one of a world's scores.
type Score struct {
	Name, Help string
	// Title is how a heading spells the name, if not as plain words.
	Title         string
	Min, Max      float64
	LowerIsBetter bool
	// Partial marks a score that an episode may lack although it was asked,
	// such as an error where there was no answer.
	Partial bool
	// Derive, if set, computes the score from those listed before it and those
	// that the world gives. Records stored before it existed then have it too.
	Derive func(Scores) float64
	// SameAs names another score that this one always equals, so that a table can show one of them.
	SameAs string
}

// EarnedIsComposite is Earned for a world whose composite pays no shortcut.
var EarnedIsComposite = Score{Name: Earned, Help: "the same as composite", Max: 1, SameAs: Composite, Derive: func(s Scores) float64 { return s[Composite] }}

// Rewardable reports whether a trainer may be paid the score: more must be
// better, and no episode may be left with nothing to pay.
func (s Score) Rewardable() bool { return !s.LowerIsBetter && !s.Partial }

// Score finds one of the world's scores by name.
func (a About) Score(name string) (Score, bool) {
	for _, s := range a.Scores {
		if s.Name == name {
			return s, true
		}
	}
	return Score{}, false
}

// Words spells a name for a heading: as the Title of a registered world's score, or else with spaces.
func Words(name string) string {
	for _, w := range registry {
		if s, _ := w.About().Score(name); s.Title != "" {
			return s.Title
		}
	}
	return strings.ReplaceAll(name, "_", " ")
}

// ScoreNames lists the names of the world's scores, in order.
func (a About) ScoreNames() (names []string) {
	for _, s := range a.Scores {
		names = append(names, s.Name)
	}
	return names
}

// Derive adds to a scored episode's scores the derived ones that they lack.
func (a About) Derive(scores Scores) {
	for _, s := range a.Scores {
		if s.Derive == nil {
			continue
		}
		if _, has := scores[s.Name]; !has {
			scores[s.Name] = s.Derive(scores)
		}
	}
}

// Ranking names the score by which agents are ranked and compared under the given settings.
func (a About) Ranking(settings Settings) string {
	if a.RankBy == nil {
		return Earned
	}
	return a.RankBy(settings)
}
