package record

import (
	"maps"

	"github.com/tidwall/sjson"
)

// RefusedCalls is the measure that every scored record has, whatever its world.
const RefusedCalls = "refused_calls"

// Has reports whether the record holds a score, a measure or a trait of this name.
func (s *Summary) Has(name string) bool {
	_, score := s.Scores[name]
	_, measure := s.Measures[name]
	_, trait := s.Traits[name]
	return score || measure || trait
}

// KeepOnly makes a record what it would have been before its world gained the
// scores, measures and traits that keep refuses.
func (r *Record) KeepOnly(keep func(name string) bool) {
	for name := range r.Scores {
		if keep(name) {
			continue
		}
		delete(r.Scores, name)
		if last := len(r.Calls) - 1; last >= 0 { // whose result may be a world.Ended
			r.Calls[last].Result, _ = sjson.DeleteBytes(r.Calls[last].Result, "scores."+name) // which fails only for an empty path
		}
	}
	maps.DeleteFunc(r.Measures, func(name string, _ float64) bool { return !keep(name) && name != RefusedCalls })
	maps.DeleteFunc(r.Traits, func(name, _ string) bool { return !keep(name) })
	if len(r.Traits) == 0 {
		r.Traits = nil
	}
}
