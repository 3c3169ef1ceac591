package report

import (
	"iter"
	"slices"

	"luca/record"
	"luca/report/analysis"
	"luca/report/document"
)

var leaderboard = Section{
	ID: "leaderboard", Title: "Leaderboard", Intro: "Mean scores with [95% intervals], over n seeds. Repeats are averaged within a seed first.",
	Build: func(b *Builder) {
		for score, b := range b.ByRanking() {
			b.rank(score)
			b.Grid(Means(score)...).Draw(Plot{Name: score, Caption: "Each agent's " + score + " score.", Axis: score + " score"})
		}
	},
}

// Leaderboard is the leaderboard of some episodes, of which it keeps no more than it needs.
func Leaderboard(summaries iter.Seq2[*record.Summary, error]) (document.Document, error) {
	var data analysis.Dataset
	for s, err := range summaries {
		if err != nil {
			return document.Document{}, err
		}
		data.Add(&record.Summary{Group: s.Group, Instance: s.Instance, Repeat: s.Repeat, Status: s.Status, Ending: s.Ending, Scores: s.Scores})
	}
	if len(data.Pools) == 0 {
		return document.Document{}, nil
	}
	section, err := New(data.Pools).Section(leaderboard.ID)
	return document.Document{Sections: []document.Section{section}}, err
}

var (
	errorCount = CountOf("errors").Only("status", string(record.Failed))
	skipCount  = CountOf("skipped").Only("status", string(record.Skipped))
)

func (b *Builder) rank(score string) {
	scope, titles := b.Titles(b.Conditions, "")
	t, counts := document.Table{Scope: scope}, []Column{errorCount, skipCount}
	if len(b.Having(analysis.CutShort).Conditions) > 0 {
		counts = append(counts, CountOf("cut short").Only(analysis.CutShort, analysis.Any))
		t.Notes = append(t.Notes, "An episode cut short by a crash, a refusal or a limit is scored on what it did.")
	}
	g := b.Grid(counts...)
	t.Columns = append([]string{"rank", "agent", score, "n"}, g.titles...)
	for i, c := range b.Conditions {
		part, rank := document.Part{Title: titles[i], Warning: c.warning()}, document.Blank
		for i, e := range c.Entries {
			mean := document.Mean(e.ranked, 3)
			mean.Group = e.Group
			if mean.IsBlank() {
				rank = document.Blank
			} else if i == 0 || mean.Text != part.Rows[i-1][2].Text {
				rank = document.Count(i + 1)
			}
			part.Rows = append(part.Rows, append([]document.Cell{rank, AgentCell(e), mean, mean.N()}, g.cells[e]...))
		}
		t.Parts = append(t.Parts, part)
	}
	if slices.ContainsFunc(t.Parts, func(p document.Part) bool { return p.Warning != "" }) {
		t.Notes = append(t.Notes, "Where seeds differ, so may the order: `luca compare` uses only the seeds that two agents share.")
	}
	b.Add(t)
}
