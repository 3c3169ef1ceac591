package study

import (
	"cmp"
	"slices"

	"luca/internal/store"
	"luca/record"
)

// Spent totals what the study's models have used in all runs so far, at
// today's prices where none was known at the time.
func (s *Study) Spent(db *store.DB) (spent record.Usage, err error) {
	add := func(c *cell, used *record.Usage) {
		if c != nil && used != nil && c.player.model() != nil {
			spent = spent.Plus(c.player.model().Price(*used))
		}
	}
	err = s.eachStored(db, func(c *cell) bool { return c.player.model() != nil }, func(key string, summary *record.Summary) {
		if summary.Status != record.Failed { // whose turns are still in the journal
			add(s.cellOf(key, summary.Instance, summary.Repeat), cmp.Or(summary.Meta.Estimate, summary.Meta.Usage))
		}
	})
	if err == nil {
		err = db.EachTurn(func(at store.Place, used record.Usage) { add(s.cellOf(at.GroupKey, at.Instance, at.Repeat), &used) })
	}
	return spent, err
}

// HasPrices reports whether prices were given for the model with this label.
func (s *Study) HasPrices(agent string) bool {
	return !slices.ContainsFunc(s.cells, func(c *cell) bool {
		return c.group.Label() == agent && c.player.model() != nil && c.player.model().Price(record.Usage{}).Cost == nil
	})
}

// eachStored visits the episodes, planned or not, in the groups of the wanted cells.
func (s *Study) eachStored(db *store.DB, wanted func(*cell) bool, visit func(groupKey string, summary *record.Summary)) error {
	keys := map[string]bool{}
	for _, c := range s.cells {
		keys[c.key] = wanted(c)
	}
	var key string // of the group being read
	for summary, err := range db.Summaries(store.Filter{Group: func(g *record.Group) bool {
		key = g.Key()
		return keys[key]
	}}) {
		if err != nil {
			return err
		}
		visit(key, summary)
	}
	return nil
}

// A Forecast is what a run would do for one agent in one condition.
type Forecast struct {
	*record.Group
	Stored, ToPlay int64
	Paid           bool // the agent is a model
	// Basis counts the scored episodes whose mean gives Tokens and Cost, which
	// are for all that is to play. With none, neither is known.
	Basis  int64
	Tokens float64
	Cost   *float64
}

// Forecast looks ahead from what is stored. The database may be nil.
func (s *Study) Forecast(db *store.DB) ([]*Forecast, error) {
	var all []*Forecast
	byKey := map[string]*Forecast{}
	for _, c := range s.cells {
		if byKey[c.key] == nil {
			byKey[c.key] = &Forecast{Group: c.group, Paid: c.player.model() != nil}
			all = append(all, byKey[c.key])
		}
		if c.fellAt == nil {
			byKey[c.key].ToPlay += s.sizeOf(c)
		}
	}
	if db == nil {
		return all, nil
	}

	own, alike := map[string]*sample{}, map[likeness]*sample{}
	for _, c := range s.cells {
		own[c.key], alike[likenessOf(c)] = new(sample), new(sample)
	}
	err := s.eachStored(db, func(*cell) bool { return true }, func(key string, summary *record.Summary) {
		if f := byKey[key]; summary.Status.Final() && s.cellOf(key, summary.Instance, summary.Repeat) != nil {
			f.Stored, f.ToPlay = f.Stored+1, max(f.ToPlay-1, 0)
		}
		for _, c := range s.byGroup[key] {
			if model := c.player.model(); model != nil && summary.Status == record.Scored && summary.Meta.Usage != nil {
				used := model.Price(*summary.Meta.Usage)
				own[key].add(used)
				alike[likenessOf(c)].add(used)
			}
			break // the cells of one group differ only in their files
		}
	})
	for _, c := range s.cells {
		basis := own[c.key]
		if basis.n == 0 {
			basis = alike[likenessOf(c)]
		}
		if f := byKey[c.key]; basis.n > 0 {
			f.Basis, f.Tokens = basis.n, float64(f.ToPlay)*float64(basis.total.Tokens())/float64(basis.n)
			if basis.priced > 0 {
				f.Cost = new(float64(f.ToPlay) * basis.total.Dollars() / float64(basis.priced))
			}
		}
	}
	return all, err
}

// likeness groups the conditions in which a model should use about as much.
type likeness struct {
	player *Player
	budget int
}

func likenessOf(c *cell) likeness { return likeness{c.player, c.group.Budget} }

type sample struct {
	total     record.Usage
	n, priced int64
}

func (s *sample) add(used record.Usage) {
	s.total, s.n = s.total.Plus(used), s.n+1
	if used.Cost != nil {
		s.priced++
	}
}
