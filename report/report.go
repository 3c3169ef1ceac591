// Package report turns episodes into a document of tables and figures. It holds
// the sections that suit every world, and a Builder for a world's own.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"luca/record"
	"luca/report/analysis"
	"luca/report/document"
	"luca/world"
)

// World is a world that has sections of its own.
type World interface {
	// Sections lists them. One with the ID of a shared section takes its place for this world.
	Sections() []Section
}

// A Section is one analysis. It is shown if Build adds a table.
type Section struct {
	ID, Title, Intro string
	// Command is what a user runs to get its episodes, such as "luca run scaling".
	Command string
	Build   func(*Builder)
}

// The shared sections that come before the worlds' own, and those that come after.
var (
	opening = []Section{overview, leaderboard, scores, strategy}
	closing = []Section{seeds, audits, cost, outcomes, agents}
)

// Sections lists every section, in a report's order.
func Sections() []Section {
	all := slices.Clone(opening)
	for _, w := range world.All() {
		for _, s := range sectionsOf(w) {
			if find(slices.Concat(all, closing), s.ID) == nil {
				all = append(all, s)
			}
		}
	}
	return append(all, closing...)
}

func sectionsOf(w world.World) []Section {
	if own, ok := w.(World); ok {
		return own.Sections()
	}
	return nil
}

func find(sections []Section, id string) *Section {
	if at := slices.IndexFunc(sections, func(s Section) bool { return s.ID == id }); at >= 0 {
		return &sections[at]
	}
	return nil
}

// SectionIDs lists the IDs of Sections.
func SectionIDs() []string { return collect(Sections(), func(s Section) string { return s.ID }) }

// A Report computes sections from some pools, each when it is asked for. It is
// safe for concurrent use for as long as the pools do not change.
type Report struct {
	// Fetch reads a transcript that a section shows. If nil, the episode is only named.
	Fetch  func(id string) (*record.Record, error)
	worlds []*results
}

// New prepares a report.
func New(pools []*analysis.Pool) *Report { return &Report{worlds: arrange(pools)} }

// Section computes one section, which may be Empty.
func (r *Report) Section(id string) (document.Section, error) {
	s := find(Sections(), id)
	if s == nil {
		return document.Section{}, fmt.Errorf("unknown section %.40q: choose from %s", id, strings.Join(SectionIDs(), ", "))
	}
	out := &output{Section: document.Section{ID: id, Title: s.Title, Intro: s.Intro}}
	for _, w := range r.worlds {
		if own := find(slices.Concat(sectionsOf(w.world), opening, closing), id); own != nil {
			own.Build(r.builder(w, out))
		}
	}
	return out.Section, out.err
}

// Document computes the given sections, or all for none, and leaves out the empty ones.
func (r *Report) Document(ids ...string) (document.Document, error) {
	if len(ids) == 0 {
		ids = SectionIDs()
	}
	var entries []*Entry
	for _, w := range r.worlds {
		entries = append(entries, r.builder(w, nil).Entries()...)
	}
	d := newDocument("LUCA report", entries)
	for _, id := range distinct(ids) {
		section, err := r.Section(id)
		if err != nil {
			return d, err
		}
		if !section.Empty() {
			d.Sections = append(d.Sections, section)
		}
	}
	if len(d.Sections) == 0 {
		return d, fmt.Errorf("these episodes give nothing for %s: `%s` adds what is missing", ids[0], cmp.Or(find(Sections(), ids[0]).Command, "luca run"))
	}
	return d, nil
}
