package study

import (
	"iter"

	"luca/internal/store"
	"luca/record"
)

// Narrow returns a filter that picks only the study's own among what another picks.
// It is good for one reading at a time.
func (s *Study) Narrow(filter store.Filter) store.Filter {
	var group *record.Group // that is being read
	var key string
	narrowed := filter
	narrowed.Group = func(g *record.Group) bool {
		return s.byGroup[g.Key()] != nil && (filter.Group == nil || filter.Group(g))
	}
	narrowed.Episode = func(e *record.Summary) bool {
		if e.Group != group {
			group, key = e.Group, e.Key()
		}
		return s.cellOf(key, e.Instance, e.Repeat) != nil && e.ID == record.ID(key, e.Instance, e.Repeat) && (filter.Episode == nil || filter.Episode(e))
	}
	if filter.Seeds == nil {
		narrowed.Seeds = s.Seeds
	}
	return narrowed
}

// Summaries yields the study's own episodes from the database, in the store's order.
func (s *Study) Summaries(db *store.DB) iter.Seq2[*record.Summary, error] {
	return db.Summaries(s.Narrow(store.Filter{}))
}

// Planned yields the id, group, instance and repeat of each of the study's episodes, in the groups that are wanted.
func (s *Study) Planned(wanted func(*record.Group) bool) iter.Seq[record.Summary] {
	var cells []*cell
	for _, c := range s.cells {
		if wanted(c.group) {
			cells = append(cells, c)
		}
	}
	return func(yield func(record.Summary) bool) {
		for j := range s.jobs(cells) {
			if !yield(record.Summary{ID: j.id, Group: j.group, Instance: j.env.Instance(j.seed), Repeat: j.repeat}) {
				return
			}
		}
	}
}
