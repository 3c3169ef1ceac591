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

	"luca/record"
	"luca/report"
	"luca/report/analysis"
	"luca/world"
)

// patience is how long a page waits for a newer edition before it shows the one that it has.
const patience = 100 * time.Millisecond

// An edition is a section of the report as it stood at one version of the index.
type edition struct {
	version string
	html    template.HTML // empty if there is nothing to show
	err     error
}

// A press keeps the latest edition of one section under one filter.
type press struct {
	mu       sync.Mutex
	latest   *edition
	printing chan struct{} // closed when the next is ready; nil if none is being made
}

// edition returns the one of the given version, or an earlier one while that is being made.
func (p *press) edition(ctx context.Context, work *workshop, version string, compose func() *edition) (*edition, error) {
	p.mu.Lock()
	if p.printing == nil && (p.latest == nil || p.latest.version != version) {
		p.printing = make(chan struct{})
		work.run(func(context.Context) {
			next := compose()
			p.mu.Lock()
			defer p.mu.Unlock()
			close(p.printing)
			p.latest, p.printing = next, nil
		})
	}
	var enough <-chan time.Time
	if p.latest != nil {
		enough = time.After(patience)
	}
	printing := p.printing
	p.mu.Unlock()
	if printing != nil {
		select {
		case <-printing:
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
	err := l.index.view(func() error {
		version, body["Episodes"], body["Form"] = l.index.version, len(l.index.started), newForm("/", query, f.menus(l.index))
		return nil
	})
	if err != nil {
		return err
	}
	p := l.presses.get(with(id, url.Values(f)), func() *press { return new(press) })
	e, err := p.edition(r.Context(), l.work, version, func() *edition { return l.compose(id, f) })
	if err != nil || unchanged(w, r, e.version) {
		return err
	}
	body["HTML"] = e.html
	return render(w, http.StatusOK, "results", page{Title: "Results", Tab: "results", Version: e.version, Body: body})
}

func (l *Lab) compose(id string, f filter) *edition {
	e := new(edition)
	e.err = l.index.view(func() error {
		e.version = l.index.version
		// With no Fetch, a sample run is a link, and so is withheld like any episode.
		section, err := report.New(f.pick(l.index), world.All()).Section(id)
		if err == nil && !section.Empty() {
			markCounts(section)
			e.html, err = section.HTML(behind)
		}
		return err
	})
	return e
}

// markCounts narrows each count of errors or skips to the episodes that it counts.
func markCounts(section report.Section) {
	statuses := map[string]record.Status{"errors": record.Failed, "skipped": record.Skipped}
	for _, t := range section.Tables {
		for i, title := range t.Columns {
			for _, part := range t.Parts {
				for _, row := range part.Rows {
					if status, counts := statuses[title]; counts {
						row[i].Trait, row[i].TraitValue = "status", string(status)
					}
				}
			}
		}
	}
}

// behind is the URL of the episodes behind a cell, those that went worst first.
func behind(c report.Cell) string {
	if c.Episode != "" {
		return "/episodes/" + url.PathEscape(c.Episode)
	} else if c.Group == nil || c.Trait == "status" && c.Number != nil && *c.Number == 0 {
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
	return with("/episodes", query, "value", c.Metric, "order", order, "only."+c.Trait, c.TraitValue)
}
