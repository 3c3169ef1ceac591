package report

import (
	"iter"
	"slices"

	"luca/record"
	"luca/report/analysis"
	"luca/report/document"
	"luca/world"
)

var leaderboard = Section{
	ID: "leaderboard", Title: "Leaderboard", Intro: "Mean scores with [95% intervals], over n seeds. Repeats are averaged within a seed first.",
	Build: func(b *Builder) {
		names := b.name(b.Conditions, "") // over all the tables, so that a title picks one condition in CSV too
		for score, b := range b.ByRanking() {
			b.rank(score, names)
			b.Grid(Means(score)...).Draw(Plot{Name: score, Caption: "Each agent's " + score + " score.", Axis: score + " score"})
		}
	},
}

// Leaderboard is the leaderboard of some episodes, of which it keeps no more than it needs.
func Leaderboard(summaries iter.Seq2[*record.Summary, error]) (document.Document, error) {
	var data analysis.Dataset
	var group *record.Group
	var ranking string
	for s, err := range summaries {
		if err != nil {
			return document.Document{}, err
		}
		if s.Group != group {
			group, ranking = s.Group, s.About().Ranking(s.AllSettings())
		}
		shown := map[string]float64{}
		for _, name := range []string{ranking, world.Earned, world.Composite} {
			if score, has := s.Scores[name]; has {
				shown[name] = score
			}
		}
		data.Add(&record.Summary{Group: s.Group, Instance: s.Instance, Repeat: s.Repeat, Status: s.Status, Ending: s.Ending, Scores: shown})
	}
	if len(data.Pools) == 0 {
		return document.Document{}, nil
	}
	section, err := New(data.Pools).Section(leaderboard.ID)
	return document.Document{Sections: []document.Section{section}}, err
}

// beside names the score that goes beside the one that ranks, and says if it is only that one again.
func (s *results) beside(ranking string) (score string, same bool) {
	earned, _ := s.Score(world.Earned)
	if ranking == world.Composite {
		return world.Earned, earned.SameAs == world.Composite
	}
	return world.Composite, earned.SameAs == world.Composite
}

// A Floor is a world in which an agent can score without learning anything.
type Floor interface {
	// Floor says in a sentence how much, for the foot of a leaderboard.
	Floor(*Condition) string
}

// brief shows an estimate without its interval, which data formats still hold.
func brief(c document.Cell) document.Cell {
	c.Interval = ""
	return c
}

func (b *Builder) rank(score string, names naming) {
	notes := []string{"Lead is over the next agent, paired on the seeds that they share. It is real if Holm p is below 0.05: " +
		"that is the larger p of Wilcoxon's test and a permutation test of the mean, corrected for the condition's leads."}
	if !slices.ContainsFunc(b.Conditions, func(c *Condition) bool { return len(c.Entries) > 1 }) {
		notes = nil
	}
	counts := b.unscored()
	if slices.ContainsFunc(b.Entries(), hasUnfinished) {
		notes = append(notes, "An unfinished episode was begun and never ended. It is in no mean, so an agent that gives up on hard seeds looks better than it is.")
	}
	if len(b.Having(analysis.CutShort).Conditions) > 0 {
		counts = append(counts, CountOf("cut short").Only(analysis.CutShort, analysis.Any))
		notes = append(notes, "An episode cut short by a crash, a refusal or a limit is scored on what it did.")
	}
	if b.seedsDiffer() {
		notes = append(notes, "Where seeds differ, so may the order: `luca compare` uses only the seeds that two agents share.")
	}
	if w, ok := b.world.(Floor); ok {
		notes = append(notes, distinct(collect(b.Conditions, w.Floor))...)
	}

	beside, same := b.beside(score)
	g := b.Grid(append(Means(score, beside), counts...)...)
	t := document.Table{Scope: names.scope, Notes: notes, Columns: slices.Concat([]string{"rank", "agent"}, g.titles[:2], []string{"n", "lead", "Holm p", "real"}, g.titles[2:])}
	if same {
		t.Aliases = map[string]string{g.titles[0]: g.titles[1]}
	}
	for _, c := range b.Conditions {
		part, rank, leads := document.Part{Title: names.title(c), Warning: c.warning()}, document.Blank, c.leads()
		for i, e := range c.Entries {
			cells := g.cells[e]
			if cells[0].IsBlank() {
				rank = document.Blank
			} else if i == 0 || cells[0].Text != g.cells[c.Entries[i-1]][0].Text {
				rank = document.Count(i + 1)
			}
			if same {
				cells[1] = document.Blank // which drops the column
			}
			part.Rows = append(part.Rows, slices.Concat([]document.Cell{rank, AgentCell(e), cells[0], brief(cells[1]), cells[0].N()}, leads[i], cells[2:]))
		}
		t.Parts = append(t.Parts, part)
	}
	b.Add(t)
}

// leads gives each entry the cells "lead", "Holm p" and "real".
func (c *Condition) leads() [][]document.Cell {
	var leads []analysis.Sample
	var tested []int
	for i := range len(c.Entries) - 1 {
		if lead := c.Entries[i].ranked.Minus(c.Entries[i+1].ranked); len(lead.Values) > 0 {
			leads, tested = append(leads, lead), append(tested, i)
		}
	}
	cells := slices.Repeat([][]document.Cell{{document.Blank, document.Blank, document.Blank}}, len(c.Entries))
	// Signed ranks alone can lean one way while the means, which rank the agents, are level or lean the other.
	ps := collect(leads, func(s analysis.Sample) float64 { return max(analysis.Wilcoxon(s.Values), analysis.SignFlip(s)) })
	for i, p := range analysis.Holm(ps) {
		lead := brief(document.Mean(leads[i], 3))
		lead.Group, lead.Against = c.Entries[tested[i]].Group, c.Entries[tested[i]+1].Group
		cells[tested[i]] = []document.Cell{lead, document.P(p), document.Flag(p < analysis.Alpha && lead.Estimate.Value > 0)}
	}
	return cells
}
