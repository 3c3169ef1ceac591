package web

import (
	"cmp"
	"context"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"luca/internal/filter"
	"luca/report"
	"luca/report/analysis"
	"luca/report/document"
	formats "luca/report/render"
	"luca/world"
)

// patience is how long a page waits for a newer rendering before it shows the one that it has.
const patience = 100 * time.Millisecond

// A rendering is a section of the report as it stood at one version of the index.
type rendering struct {
	version           string
	episodes, matched int           // in the database, and of those by the filter
	withheld          int           // from an episode in play
	html              template.HTML // empty if there is nothing to show
	err               error
}

// A renderer keeps the latest rendering of one section under one filter.
type renderer struct {
	mu     sync.Mutex
	latest *rendering
	ready  chan struct{} // closed when the next is ready; nil if none is being made
}

// get returns the one of the given version, or an earlier one while that is being made.
func (p *renderer) get(ctx context.Context, jobs *jobs, version string, compose func() *rendering) (*rendering, error) {
	p.mu.Lock()
	if p.ready == nil && (p.latest == nil || p.latest.version != version) {
		p.ready = make(chan struct{})
		jobs.run(func(context.Context) {
			next := compose()
			p.mu.Lock()
			defer p.mu.Unlock()
			close(p.ready)
			p.latest, p.ready = next, nil
		})
	}
	var enough <-chan time.Time
	if p.latest != nil {
		enough = time.After(patience)
	}
	ready := p.ready
	p.mu.Unlock()
	if ready != nil {
		select {
		case <-ready:
		case <-enough:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.latest, p.latest.err
}

func (l *Lab) results(w http.ResponseWriter, r *http.Request) error {
	query, sections := shared(r.URL.Query()), report.Sections()
	id := cmp.Or(r.URL.Query().Get("section"), sections[0].ID)
	at := slices.IndexFunc(sections, func(s report.Section) bool { return s.ID == id })
	if at < 0 {
		return refuse(http.StatusNotFound, "there is no section %.40q: choose from %s", id, strings.Join(report.SectionIDs(), ", "))
	}
	f, err := parseFilter(query, "/")
	if err != nil {
		return err
	}
	var version string
	body := map[string]any{"Section": sections[at]}
	err = l.index.read(func() error {
		body["Sections"] = l.index.sectionLinks(sections, id, query)
		kept := maps.Clone(query)
		kept.Set("section", id)
		version, body["Form"] = l.index.version, newForm("/", kept, l.index.controls(query))
		return nil
	})
	if err != nil {
		return err
	}
	// An earlier rendering may stand in, but never one from before a play began.
	open := l.plays()
	p := l.sections.get(open.ids()+with(id, query), func() *renderer { return new(renderer) })
	e, err := p.get(r.Context(), l.jobs, version, func() *rendering { return l.compose(id, f, query, open) })
	if err != nil || unchanged(w, r, e.version+open.ids()) {
		return err
	}
	body["HTML"], body["Episodes"], body["Matched"], body["Withheld"] = e.html, e.episodes, e.matched, e.withheld
	return render(w, http.StatusOK, "results", page{Title: "Results", Tab: "results", Filter: query, Version: e.version + open.ids(), Body: body})
}

// sectionLinks leaves out the sections of worlds that have no episodes, or that the filter rules out.
func (x *index) sectionLinks(sections []report.Section, current string, query url.Values) (links []link) {
	wanted := map[string]bool{}
	for _, w := range world.All() {
		name := w.About().Name
		present := cmp.Or(query.Get(filter.World), name) == name && slices.ContainsFunc(x.Pools, func(p *analysis.Pool) bool { return p.World == name })
		if own, has := w.(report.World); has {
			for _, s := range own.Sections() {
				wanted[s.ID] = wanted[s.ID] || present
			}
		}
	}
	for _, s := range sections {
		if present, owned := wanted[s.ID]; present || !owned || s.ID == current {
			links = append(links, link{s.Title, with("/", query, "section", s.ID)})
		}
	}
	return links
}

func (l *Lab) compose(id string, f *filter.Filter, query url.Values, open plays) *rendering {
	e, x := new(rendering), l.index
	e.err = x.read(func() error {
		kept, withheld := open.withhold(x.Pools, f)
		pools := pick(f, kept)
		e.version, e.episodes, e.matched, e.withheld = x.version, count(x.Pools), count(pools), withheld
		// With no Fetch, a sample run is a link, and so is withheld like any episode.
		section, err := report.New(pools).Section(id)
		if err == nil && !section.Empty() {
			controls := x.controls(query)
			e.html, err = formats.Section(section, func(c document.Cell) string { return x.behind(c, controls) })
		}
		return err
	})
	return e
}

// behind is the URL of the episodes behind a cell, those that went worst first.
// It keeps the page's filter, and sets each menu on which the episodes agree.
func (x *index) behind(c document.Cell, controls []control) string {
	if c.Episode != "" {
		return "/episodes/" + url.PathEscape(c.Episode)
	} else if c.Episodes == nil || len(c.Episodes.Groups) == 0 {
		return ""
	}
	query, first := c.Episodes.Query(), x.groups[c.Episodes.Groups[0]]
	for _, control := range controls {
		value := control.Chosen
		if value == "" && !slices.ContainsFunc(c.Episodes.Groups, func(key string) bool { return x.groups[key].values[control.Name] != first.values[control.Name] }) {
			value = first.values[control.Name]
		}
		query.Set(control.Name, value)
	}
	order, metric := "lowest", cmp.Or(c.Metric, first.About().Ranking(first.Settings))
	if c.Against != nil {
		order = "seed"
	} else if (&analysis.Pool{Group: first.Group}).LowerIsBetter(metric) {
		order = "highest"
	}
	return with("/episodes", query, "value", metric, "order", order)
}
