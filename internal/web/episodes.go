package web

import (
	"cmp"
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"luca/report/analysis"
	"luca/world"
)

const episodesPerPage = 50

var orders = []string{"newest", "lowest", "highest", "seed"}

// A listed is one row of the list of episodes.
type listed struct {
	*analysis.Episode
	Agent, Verdict string
	Condition      []string
	Value          *float64
	Bar            bool
	Started        time.Time
}

// A ranked is an episode with its place in the list.
type ranked struct {
	key     float64 // lower comes sooner
	pool    *analysis.Pool
	episode *analysis.Episode
}

// narrow keeps the episodes whose seed, status or trait has the given value.
func narrow(p *analysis.Pool, name, value string) *analysis.Pool {
	return p.Only(name, value)
}

// A search is what the list of episodes is asked for.
type search struct {
	filter
	only          map[string]string // as narrow takes them
	order, metric string
}

func newSearch(query url.Values) search {
	s := search{newFilter(query), map[string]string{}, cmp.Or(query.Get("order"), orders[0]), cmp.Or(query.Get("value"), world.Composite)}
	for field := range query {
		if name, narrows := strings.CutPrefix(field, "only."); narrows && query.Get(field) != "" {
			s.only[name] = query.Get(field)
		}
	}
	return s
}

// run finds and sorts the episodes, and counts those that are withheld from an open play.
func (s search) run(x *index, open []*play) (found []ranked, withheld int) {
	for _, p := range s.pick(x) {
		if len(open) > 0 { // before any narrowing, whose outcome would tell
			withheld += len(p.Episodes)
			p = p.Where(func(e *analysis.Episode) bool { return spoiledBy(open, p.Group, e.Seed) == nil })
			withheld -= len(p.Episodes)
		}
		for name, value := range s.only {
			p = narrow(p, name, value)
		}
		read := p.Reader(s.metric)
		for _, e := range p.Episodes {
			key := math.Inf(1)
			switch value, has := read(e); {
			case s.order == "seed":
				key = float64(e.Seed)
			case s.order == "lowest" && has:
				key = value
			case s.order == "highest" && has:
				key = -value
			case s.order == "newest":
				key = -float64(x.started[e.ID].UnixMicro())
			}
			found = append(found, ranked{key, p, e})
		}
	}
	slices.SortFunc(found, func(a, b ranked) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return strings.Compare(a.episode.ID, b.episode.ID)
	})
	return found, withheld
}

func (s search) row(x *index, r ranked) listed {
	row := listed{Episode: r.episode, Agent: r.pool.Agent, Condition: condition(r.pool.Group), Started: x.started[r.episode.ID]}
	if value, has := r.pool.Reader(s.metric)(r.episode); has {
		score, _ := r.pool.About().Score(s.metric)
		row.Value, row.Bar = &value, isShare(score)
	}
	for _, verdict := range analysis.Verdicts {
		if applies, _ := r.pool.Reader(analysis.Verdict + verdict)(r.episode); applies == 1 {
			row.Verdict = verdict
		}
	}
	return row
}

// narrowings names what has no menu, each with the list's URL without it.
func (s search) narrowings(query url.Values) (links []link) {
	if query.Has("group") {
		links = append(links, link{"those behind one number", with("/episodes", query, "group", "", "page", "")})
	}
	for _, name := range slices.Sorted(maps.Keys(s.only)) {
		links = append(links, link{name + ": " + s.only[name], with("/episodes", query, "only."+name, "", "page", "")})
	}
	return links
}

func (l *Lab) episodes(w http.ResponseWriter, r *http.Request) error {
	query, open := r.URL.Query(), l.plays.all()
	s, p := newSearch(query), page{Title: "Episodes", Tab: "episodes"}
	err := l.index.read(func() error {
		p.Version = l.index.version
		if unchanged(w, r, p.Version) {
			return nil
		}
		found, withheld := s.run(l.index, open)
		shown, pager := paginate(found, episodesPerPage, number(query, "page"), func(n string) string { return with("/episodes", query, "page", n) })
		rows := make([]listed, len(shown))
		for i := range shown {
			rows[i] = s.row(l.index, shown[i])
		}
		p.Body = map[string]any{
			"Empty": len(l.index.started) == 0, "Form": newForm("/episodes", query, append(s.menus(l.index), menu{"order", s.order, orders})),
			"Narrowings": s.narrowings(query), "Rows": rows, "Pager": pager, "Value": s.metric, "Withheld": withheld,
		}
		return nil
	})
	if err != nil || p.Body == nil {
		return err
	}
	return render(w, http.StatusOK, "episodes", p)
}
