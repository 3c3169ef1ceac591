package report

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"luca/report/document"
)

var overview = Section{
	ID: "overview", Title: "Overview", Intro: "Each agent's mean score under each condition, with its [95% interval].",
	Build: func(b *Builder) {
		for score, b := range b.ByRanking() {
			b.overview(score)
		}
	},
}

// overview has a row for each agent and a column for each condition.
func (b *Builder) overview(score string) {
	scope, titles := b.Titles(b.Conditions, "")
	t := document.Table{Title: Words(score), Scope: scope, Columns: []string{"agent", "n"}, Parts: make([]document.Part, 1)}
	t.Columns = append(t.Columns, collect(titles, func(title string) string { return cmp.Or(title, "mean") })...)
	g, unscored := b.Grid(Means(score)...), 0
	for _, label := range b.labelsOf(b.Entries()) {
		row := collect(b.Conditions, func(c *Condition) document.Cell {
			if cells := g.cells[c.Entry(label)]; cells != nil {
				return cells[0]
			}
			return document.Blank
		})
		n := seedsOf(row)
		n.Group, n.Episodes = nil, nil // it speaks for the whole row
		t.Parts[0].Rows = append(t.Parts[0].Rows, append([]document.Cell{document.Label(label), n}, row...))
	}
	for _, e := range b.Entries() {
		unscored += len(e.Episodes) - len(e.Scored().Episodes)
	}
	if b.seedsDiffer() {
		t.Parts[0].Warning = "under some conditions, " + differentSeeds
	}
	if unscored > 0 {
		t.Notes = []string{fmt.Sprintf("No mean includes the %s in error, skipped or unfinished. The leaderboard says whose they are.", english.Plural(unscored, "episode", ""))}
	}
	b.Add(t)
}
