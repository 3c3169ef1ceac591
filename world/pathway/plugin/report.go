package plugin

import (
	"cmp"
	"slices"
	"strconv"

	"luca/record"
	"luca/report"
	"luca/report/analysis"
	"luca/report/document"
	"luca/world"
	"luca/world/pathway"
)

// reference is the agent against which reach is measured.
const reference = "bayes"

// Sections implements report.World.
func (World) Sections() []report.Section {
	return []report.Section{
		{ID: "scores", Build: func(b *report.Builder) {
			b.Grid(report.Means(pathway.ScoreEffects, pathway.ScoreSolved, pathway.ScoreWiring)...).Table("Submitted models",
				"Effects is the share of changes predicted rightly, and is also earned and composite. Solved is the share of tests with every reading right. Wiring is the F1 of signed edges.").
				Draw(report.Plot{Name: "sub-scores", Caption: "How good the submitted models are.", Axis: "score"})
		}},
		{ID: "strategy", Build: func(b *report.Builder) {
			b.Grid(report.MeanOf("experiments", "experiments", 1), report.MeanOf("rounds", "rounds_used", 1), report.MeanOf("checks", "checks", 1), report.MeanOf("budget use", "budget_use", 3)).
				Table("Budget", "Checks are calls of check_model, which are free.")
			b.Grid(report.Means("coverage", "hold_use", "redundancy", "contradicted")...).Table("Choice of experiments, and fit to them",
				"Coverage is the share of genes ever held, and hold use the share of the holds allowed. Redundancy is the share of experiments that repeat one. "+
					"Contradicted is the share of its own readings that the submitted model gets wrong.").
				Draw(report.Plot{Name: "strategy", Caption: "Which experiments agents chose, and how well their models fit them.", Axis: "share"})
		}},
		{ID: "ladder", Title: "Size and reach", Command: "luca run ladder", Build: reportLadder,
			Intro: "Score as the pathway grows. An agent's reach is the number of genes at which it first falls below 80% of the reference's score."},
		{ID: "rounds", Title: "Rounds", Command: "luca run rounds", Build: func(b *report.Builder) { along(b, "rounds", "the number of rounds") },
			Intro: "The same pathways and budget in fewer or more rounds. Only an agent that plans from its results can gain from more."},
		{ID: "loops", Title: "Feedback loops", Command: "luca run loops", Build: reportLoops,
			Intro: "Score as more genes get a regulator from downstream, which brings latches and oscillations."},
	}
}

// Limits implements analysis.Limiter.
func (World) Limits(g *record.Group) map[string]int {
	rounds, _ := strconv.Atoi(g.AllSettings()["rounds"])
	return map[string]int{"experiments": g.Budget, "rounds_used": min(rounds, g.Budget)}
}

// Floor implements report.Floor, with the figures of docs/pathway.md.
func (World) Floor(c *report.Condition) string {
	if c.Entries[0].FromFile {
		return "On a published network, a model that ignores the readings can earn 0.2. Read a score near that as no evidence of skill."
	}
	return "A model that ignores the readings can earn about 0.08 on a generated pathway. Read a score near that as nothing learnt."
}

var earned = report.MeanOf(world.Earned, world.Earned, 3)

// along shows the score along a setting, and tests its last value against its first.
func along(b *report.Builder, setting, words string) {
	for _, s := range b.Series(setting) {
		s.Draw(setting, "Score against "+words+".", s.Grid(earned).Table("Score by "+words))
		c := s.Across(setting, world.FormatNumber(slices.Max(s.Values)), world.FormatNumber(s.Values[0]))
		c.First, c.Second = setting+"="+c.First, setting+"="+c.Second
		s.ShowContrast(setting+" effect", c, world.Earned)
	}
}

func reportLoops(b *report.Builder) {
	along(b, "feedback", "the share of genes with feedback")
	for _, s := range b.Series("feedback") {
		var columns []report.Column
		for _, kind := range s.Traits("dynamics") {
			columns = append(columns, report.MeanOf(report.Words(kind), world.Earned, 3).Only("dynamics", kind))
		}
		s.Grid(columns...).Table("Score by the pathway's dynamics")
	}
}

func reportLadder(b *report.Builder) {
	ladders := b.Series("genes")
	if len(b.Conditions) == 1 { // as when an agent fell at the first size, and the run climbed no further
		genes, _ := strconv.ParseFloat(b.Conditions[0].Settings["genes"], 64)
		ladders = []report.Series{{Builder: b, Setting: "genes", Values: []float64{genes}}}
	}
	for _, s := range ladders {
		scope, _ := s.Titles(s.Conditions, s.Setting)
		t := document.Table{Title: "Reach", Scope: scope, Columns: []string{"agent", "n", "reach", "within sizes", "sizes", "smallest", "largest"}, Parts: []document.Part{{Rows: reaches(s)}}, Notes: []string{
			"Reach is interpolated between the sizes at which the agent and " + reference + " share seeds, and n is the fewest seeds at any of them. Its interval runs from " +
				"where the agent is last clearly above 80% to where it is first clearly below. A reach outside the sizes is only a bound.",
		}}
		s.Add(t)
		var notes []string
		if len(t.Parts[0].Rows) == 0 {
			notes = []string{"Reach needs `" + reference + "` on the same sizes and seeds as another agent: `luca run ladder --agent " + reference + "` plays it."}
		}
		s.Draw("ladder", "Score against the number of genes, on a logarithmic axis.", s.Grid(earned).Table("Score by size", notes...))
	}
}

// reaches has a row for each agent that shares a size with the reference, the furthest first.
func reaches(s report.Series) (rows [][]document.Cell) {
	var labels []string
	sizes, margins, episodes := map[string][]float64{}, map[string][]analysis.Estimate{}, map[string]analysis.Selection{}
	for i, c := range s.Conditions {
		at := slices.IndexFunc(c.Entries, func(e *report.Entry) bool { return e.Label() == currentReference(s) })
		for j, e := range c.Entries {
			if at < 0 || j == at {
				continue
			}
			if margin, label := analysis.Margin(e.Sample(world.Earned), c.Entries[at].Sample(world.Earned)), e.Label(); margin.N > 0 {
				labels, sizes[label], margins[label] = append(labels, label), append(sizes[label], s.Values[i]), append(margins[label], margin)
				episodes[label] = episodes[label].Join(e.Selection())
			}
		}
	}
	for _, label := range slices.Compact(slices.Sorted(slices.Values(labels))) {
		played := sizes[label]
		estimate, within := analysis.Reach(played, margins[label])
		reach := document.Estimate(estimate, 0)
		if !within && margins[label][0].Value < 0 {
			reach.Text = "<" + reach.Text
		} else if !within {
			reach.Text = ">" + reach.Text
		}
		agent := document.Label(label)
		agent.Episodes = new(episodes[label])
		rows = append(rows, []document.Cell{agent, reach.N(), reach, document.Flag(within), document.Count(len(played)), document.Number(played[0], 0), document.Number(slices.Max(played), 0)})
	}
	slices.SortStableFunc(rows, func(a, b []document.Cell) int { return cmp.Compare(b[2].Estimate.Value, a[2].Estimate.Value) })
	return rows
}

// currentReference is the label of the newest version of the reference in a series, so that every size has the same.
func currentReference(s report.Series) (label string) {
	newest := -1
	for _, e := range s.Entries() {
		if version, _ := strconv.Atoi(e.AgentSettings["builtin"]); e.Agent == reference && version > newest {
			label, newest = e.Label(), version
		}
	}
	return label
}
