package web

import (
	"cmp"
	"context"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"luca/report"
	"luca/report/analysis"
	"luca/report/document"
	formats "luca/report/render"
)

// patience is how long a page waits for a newer rendering before it shows the one that it has.
const patience = 100 * time.Millisecond

// A rendering is a section of the report as it stood at one version of the index.
type rendering struct {
	version string
	html    template.HTML // empty if there is nothing to show
	err     error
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
	query, ids := r.URL.Query(), report.SectionIDs()
	f, id := newFilter(query), cmp.Or(query.Get("section"), ids[0])
	if !slices.Contains(ids, id) {
		return refuse(http.StatusNotFound, "there is no section %.40q: choose from %s", id, strings.Join(ids, ", "))
	}
	var version string
	var sections []link
	for _, each := range ids {
		sections = append(sections, link{each, with("/", url.Values(f), "section", each)})
	}
	body := map[string]any{"Section": id, "Sections": sections}
	err := l.index.read(func() error {
		version, body["Episodes"], body["Form"] = l.index.version, len(l.index.started), newForm("/", query, f.menus(l.index))
		return nil
	})
	if err != nil {
		return err
	}
	p := l.sections.get(with(id, url.Values(f)), func() *renderer { return new(renderer) })
	e, err := p.get(r.Context(), l.jobs, version, func() *rendering { return l.compose(id, f) })
	if err != nil || unchanged(w, r, e.version) {
		return err
	}
	body["HTML"] = e.html
	return render(w, http.StatusOK, "results", page{Title: "Results", Tab: "results", Version: e.version, Body: body})
}

func (l *Lab) compose(id string, f filter) *rendering {
	e := new(rendering)
	e.err = l.index.read(func() error {
		e.version = l.index.version
		// With no Fetch, a sample run is a link, and so is withheld like any episode.
		section, err := report.New(f.pick(l.index)).Section(id)
		if err == nil && !section.Empty() {
			e.html, err = formats.Section(section, behind)
		}
		return err
	})
	return e
}

// behind is the URL of the episodes behind a cell, those that went worst first.
func behind(c document.Cell) string {
	if c.Episode != "" {
		return "/episodes/" + url.PathEscape(c.Episode)
	} else if c.Group == nil {
		return ""
	}
	query, order := url.Values{"group": {c.Group.Key()}}, "lowest"
	for _, event := range []string{analysis.Verdict, analysis.Failure, analysis.Incident} {
		if strings.HasPrefix(c.Metric, event) {
			order = "highest"
		}
	}
	if c.Against != nil {
		query.Add("group", c.Against.Key())
		order = "seed"
	}
	return with("/episodes", query, "value", c.Metric, "order", order)
}
