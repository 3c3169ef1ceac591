// Package report turns episodes into one document of tables and figures, and
// writes it for a terminal, a file or a web page.
package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"luca/record"
	"luca/report/analysis"
	"luca/world"
)

// A Report computes sections from some pools, each when it is asked for. It is
// safe for concurrent use for as long as the pools do not change.
type Report struct {
	// Fetch reads the one transcript that a sample run shows. If nil, the run is only named.
	Fetch  func(id string) (*record.Record, error)
	sheets []*sheet
}

// New prepares a report. The worlds give the order and the defaults of settings.
func New(pools []*analysis.Pool, worlds []world.World) *Report {
	var entries []*entry
	for _, p := range pools {
		if len(p.Episodes) > 0 {
			entries = append(entries, &entry{Standing: p.Standing(world.Composite), pool: p})
		}
	}
	return &Report{sheets: arrange(entries, worlds)}
}

// An analyser adds one world's tables and figures to a section, if it has any.
type analyser struct {
	id, title, intro string
	add              func(*builder)
}

var analysers = []analyser{
	leaderboard, scores, diagnosis, strategy, network, scaling, backwards, vocabulary, seeds, audit, circuits, cost, outcomes, agents,
}

// SectionIDs lists every section, in a report's order.
func SectionIDs() (ids []string) {
	for _, a := range analysers {
		ids = append(ids, a.id)
	}
	return ids
}

// Section computes one section, which may be Empty.
func (r *Report) Section(id string) (Section, error) {
	at := slices.Index(SectionIDs(), id)
	if at < 0 {
		return Section{}, fmt.Errorf("unknown section %.40q: choose from %s", id, strings.Join(SectionIDs(), ", "))
	}
	return r.build(analysers[at])
}

func (r *Report) build(a analyser) (Section, error) {
	b := &builder{section: Section{ID: a.id, Title: a.title, Intro: a.intro}, fetch: r.Fetch}
	for _, b.sheet = range r.sheets {
		a.add(b)
	}
	seen := map[string]int{}
	for i, f := range b.section.Figures {
		if seen[f.Name]++; seen[f.Name] > 1 {
			b.section.Figures[i].Name += "-" + strconv.Itoa(seen[f.Name])
		}
	}
	return b.section, b.err
}

// Document computes the given sections, or all for none, and leaves out the empty ones.
func (r *Report) Document(ids ...string) (Document, error) {
	if len(ids) == 0 {
		ids = SectionIDs()
	}
	d := Document{Title: "LUCA report"}
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			continue
		}
		section, err := r.Section(id)
		if err != nil {
			return d, err
		}
		if !section.Empty() {
			d.Sections = append(d.Sections, section)
		}
	}
	return d, nil
}
