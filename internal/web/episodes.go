package web

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"luca/internal/filter"
	"luca/record"
	"luca/report"
	"luca/report/analysis"
	"luca/world"
)

const episodesPerPage = 50

// A listed is one row of the list of episodes.
type listed struct {
	*analysis.Episode
	Group    *record.Group
	Verdict  string
	Value    *float64
	Decimals int
	Bar      bool
}

// A column of the list sorts it by its first order, and then by its second.
type column struct {
	Title  string
	orders [2]string
	URL    string
	Sort   string // as aria-sort takes it
}

var columns = []column{
	{Title: "Agent", orders: [2]string{"agent", "-agent"}},
	{orders: [2]string{"lowest", "highest"}},
	{Title: "Condition", orders: [2]string{"condition", "-condition"}},
	{Title: "Seed", orders: [2]string{"seed", "-seed"}},
	{Title: "Ending", orders: [2]string{"ending", "-ending"}},
	{Title: "Verdict", orders: [2]string{"verdict", "-verdict"}},
	{Title: "Started, UTC", orders: [2]string{"oldest", "newest"}},
}

// A search is what the list of episodes is asked for.
type search struct {
	query         url.Values
	order, metric string
	bounded       string // the score that the bounds apply to
}

func newSearch(query url.Values) search {
	s := search{query, cmp.Or(query.Get("order"), "newest"), cmp.Or(query.Get("value"), world.Earned), world.Earned}
	if slices.ContainsFunc(world.All(), func(w world.World) bool { return slices.Contains(w.About().ScoreNames(), s.metric) }) {
		s.bounded = s.metric
	}
	return s
}

// find returns the episodes by pool, and counts those that are withheld from an open play.
func (s search) find(x *index, open plays) (found []*analysis.Pool, withheld int, err error) {
	query := maps.Clone(s.query)
	for _, bound := range []string{filter.MinScore, filter.MaxScore} {
		if typed := query.Get(bound); typed != "" && !strings.Contains(typed, "=") {
			query.Set(bound, s.bounded+"="+typed)
		}
	}
	f, err := parseFilter(query, "/episodes")
	if err != nil {
		return nil, 0, err
	}
	pools, withheld := open.withhold(x.Pools, f)
	if selection := analysis.ParseSelection(query); len(selection.Only)+len(selection.Paired) > 0 {
		pools = selection.Pick(pools)
	}
	return pick(f, pools), withheld, nil
}

// A ranked is an episode with its place in the list.
type ranked struct {
	text    string
	number  float64 // lower comes sooner
	pool    *analysis.Pool
	episode *analysis.Episode
}

// last is the number of an episode with nothing to sort by, in either direction.
const last = math.MaxFloat64

// sorted returns one page of the list.
func (s search) sorted(page pager, pools []*analysis.Pool) []ranked {
	all, by, direction := make([]ranked, 0, count(pools)), s.order, 1.0
	if i := slices.IndexFunc(columns, func(c column) bool { return c.orders[1] == by }); i >= 0 {
		by, direction = columns[i].orders[0], -1
	}
	for _, p := range pools {
		read, text := p.Reader(s.metric), map[string]string{"agent": strings.ToLower(p.Label()), "condition": strings.Join(condition(p.Group), " ")}[by]
		for _, e := range p.Episodes {
			r := ranked{text, direction * float64(e.Seed), p, e}
			switch by {
			case "lowest":
				r.number = last
				if value, has := read(e); has {
					r.number = direction * value
				}
			case "oldest":
				r.number = direction * float64(e.Started.UnixMicro())
			case "ending":
				r.text = e.Ending
			case "verdict":
				r.text = verdictOf(p, e)
				if r.text == "" {
					r.number = last
				}
			}
			all = append(all, r)
		}
	}
	sortRange(all, page.First-1, page.Last, func(a, b ranked) int {
		switch {
		case a.text != b.text && a.number != last && b.number != last:
			return int(direction) * strings.Compare(a.text, b.text)
		case a.number < b.number:
			return -1
		case a.number > b.number:
			return 1
		}
		return strings.Compare(a.episode.ID, b.episode.ID)
	})
	return all[page.First-1 : page.Last]
}

// sortRange puts in their sorted places only the items that belong from one position up to another.
// It is a quicksort that passes over the rest, since a page shows few of many.
func sortRange[T any](items []T, from, to int, compare func(a, b T) int) {
	if from >= to || len(items) < 2 {
		return
	}
	end, pivot, split := len(items)-1, rand.IntN(len(items)), 0
	items[pivot], items[end] = items[end], items[pivot]
	for i := range end {
		if compare(items[i], items[end]) < 0 {
			items[i], items[split] = items[split], items[i]
			split++
		}
	}
	items[split], items[end] = items[end], items[split]
	sortRange(items[:split], from, min(to, split), compare)
	sortRange(items[split+1:], max(0, from-split-1), to-split-1, compare)
}

func (s search) row(r ranked) listed {
	row := listed{Episode: r.episode, Group: r.pool.Group, Verdict: verdictOf(r.pool, r.episode)}
	if value, has := r.pool.Reader(s.metric)(r.episode); has {
		score, _ := r.pool.About().Score(s.metric)
		row.Value, row.Decimals, row.Bar = &value, report.Decimals(s.metric), isShare(score)
	}
	return row
}

func (s search) headings() []column {
	headings := slices.Clone(columns)
	for i := range headings {
		c := &headings[i]
		next := c.orders[0]
		if at := slices.Index(c.orders[:], s.order); at >= 0 {
			c.Sort, next = []string{"ascending", "descending"}[at], c.orders[1-at]
		}
		c.Title, c.URL = cmp.Or(c.Title, s.metric), with("/episodes", s.query, "order", next, "page", "")
	}
	return headings
}

func (s search) form(x *index) form {
	scores := []string{world.Earned}
	for _, g := range x.groups {
		scores = append(scores, g.About().ScoreNames()...)
	}
	shown := menu(url.Values{"value": {s.metric}}, "value", slices.Compact(slices.Sorted(slices.Values(scores))))
	shown.Label, shown.Fixed = "show", true
	return newForm("/episodes", s.query, append(x.controls(s.query),
		menu(s.query, filter.Status, filter.Statuses), menu(s.query, filter.Ending, slices.Sorted(maps.Keys(x.endings))), menu(s.query, filter.Verdict, analysis.Verdicts), shown,
		control{Name: filter.MinScore, Label: world.Words(s.bounded) + " from", Chosen: s.query.Get(filter.MinScore), Hint: "any"},
		control{Name: filter.MaxScore, Label: world.Words(s.bounded) + " up to", Chosen: s.query.Get(filter.MaxScore), Hint: "any"},
	))
}

// narrowings names what has no control, each with the list's URL without it.
func (s search) narrowings(f form) (links []link) {
	for _, name := range slices.Sorted(maps.Keys(f.Kept)) {
		text := strings.Join(analysis.ParseSelection(url.Values{name: f.Kept[name]}).Words(), ", ")
		switch name {
		case "order":
			continue
		case filter.GroupKey:
			text = "those behind one number"
		}
		links = append(links, link{cmp.Or(text, name+" "+f.Kept.Get(name)), with("/episodes", s.query, name, "", "page", "")})
	}
	return links
}

// asControls moves the terms of a link that have controls of their own into those.
func asControls(query url.Values) url.Values {
	for from, to := range map[string]string{"only.status": filter.Status, "only.ending": filter.Ending, "only.seed": filter.Seeds, "seed": filter.Seeds} {
		if query.Has(from) && !query.Has(to) && !query.Has("paired") {
			query[to] = query[from]
			query.Del(from)
		}
	}
	for _, name := range analysis.Verdicts {
		if term := "only." + analysis.Verdict + name; query.Get(term) == analysis.Nonzero && !query.Has(filter.Verdict) {
			query.Set(filter.Verdict, name)
			query.Del(term)
		}
	}
	return query
}

func (l *Lab) episodes(w http.ResponseWriter, r *http.Request) error {
	query, open := asControls(r.URL.Query()), l.plays()
	s, p := newSearch(query), page{Title: "Episodes", Tab: "episodes", Filter: shared(query)}
	err := l.index.read(func() error {
		p.Version = l.index.version + open.ids()
		if unchanged(w, r, p.Version) {
			return nil
		}
		found, withheld, err := s.find(l.index, open)
		pager := paginate(count(found), episodesPerPage, number(query, "page"), func(n string) string { return with("/episodes", query, "page", n) })
		var rows []listed
		for _, r := range s.sorted(pager, found) {
			rows = append(rows, s.row(r))
		}
		form := s.form(l.index)
		narrowings := s.narrowings(form)
		for _, n := range narrowings {
			form.Terms = append(form.Terms, n.Text)
		}
		p.Body = map[string]any{
			"Empty": count(l.index.Pools) == 0, "Form": form, "Narrowings": narrowings, "Headings": s.headings(), "Rows": rows, "Pager": pager, "Withheld": withheld,
		}
		return err
	})
	if err != nil || p.Body == nil {
		return err
	}
	return render(w, http.StatusOK, "episodes", p)
}
