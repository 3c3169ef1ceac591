package export

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"luca/internal/store"
	"luca/record"
)

// Demonstrations yields the scored episodes that a filter picks, starting with one
// of each world, set of scores and kind of agent. The datasets library types its
// columns by a file's first 10 MB, and fails on a field that first appears later.
func Demonstrations(db *store.DB, filter store.Filter) iter.Seq2[*record.Record, error] {
	return func(yield func(*record.Record, error) bool) {
		shapes, first := map[string]bool{}, map[string]bool{}
		rest := filter
		rest.Episode = func(s *record.Summary) bool {
			return s.Status == record.Scored && !first[s.ID] && (filter.Episode == nil || filter.Episode(s))
		}
		for s, err := range db.Summaries(rest) {
			if err != nil {
				yield(nil, err)
				return
			}
			shape := fmt.Sprint(s.World, slices.Sorted(maps.Keys(s.Scores)), s.Meta.Usage == nil)
			if shapes[shape] {
				continue
			}
			shapes[shape], first[s.ID] = true, true
			if !yield(db.Get(s.ID)) {
				return
			}
		}
		db.Records(rest)(yield)
	}
}
