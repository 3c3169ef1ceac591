package report

import (
	"io"
	"slices"

	"luca/report/analysis"
	"luca/world"
)

var leaderboard = analyser{"leaderboard", "Leaderboard",
	"Mean scores with [95% intervals], over n seeds. Repeats are averaged within a seed first.",
	func(b *builder) {
		b.add(b.ranking())
		b.grid(b.conditions, column{world.Composite, func(e *entry) Cell { return estimateCell(e.Score, 3) }}).
			draw(plot{name: "composite", caption: "Composite score of each agent.", axis: "composite score", columns: []int{0}})
	}}

// Leaderboard prints, for a terminal, the ranking of standings on the composite score.
func Leaderboard(out io.Writer, standings []analysis.Standing, worlds []world.World) error {
	entries := make([]*entry, len(standings))
	for i, standing := range standings {
		entries[i] = &entry{Standing: standing}
	}
	section, err := (&Report{sheets: arrange(entries, worlds)}).build(leaderboard)
	if err != nil {
		return err
	}
	return Document{Sections: []Section{section}}.WriteText(out)
}

func (s *sheet) ranking() Table {
	names := s.name(s.conditions, "")
	t := Table{Scope: names.scope, Columns: []string{"rank", "agent", world.Composite, "n", "errors", "skipped"}}
	cutShort := slices.ContainsFunc(s.conditions, func(c *condition) bool {
		return slices.ContainsFunc(c.entries, func(e *entry) bool { return e.CutShort > 0 })
	})
	if cutShort {
		t.Columns = append(t.Columns, "cut short")
		t.Notes = append(t.Notes, "An episode cut short by a crash, a refusal or a limit is scored on what it did.")
	}
	for _, c := range s.conditions {
		part, rank := Part{Title: names.title(c), Warning: c.warning()}, blank
		for i, e := range c.entries {
			if e.Score.N == 0 {
				rank = blank
			} else if i == 0 || e.rankedScore() != c.entries[i-1].rankedScore() {
				rank = countCell(i + 1)
			}
			row := []Cell{rank, agentCell(e), estimateCell(e.Score, 3), countCell(e.Score.N), countCell(e.Errors), countCell(e.Skipped), countCell(e.CutShort)}
			for j := 1; j < len(row); j++ {
				row[j].Group = e.Group
			}
			row[2].Metric = world.Composite
			part.Rows = append(part.Rows, row[:len(t.Columns)])
		}
		t.Parts = append(t.Parts, part)
	}
	if slices.ContainsFunc(t.Parts, func(p Part) bool { return p.Warning != "" }) {
		t.Notes = append(t.Notes, "Where seeds differ, so may the order: `luca compare` uses only the seeds that two agents share.")
	}
	return t
}
