package report

import (
	"luca/report/analysis"
	"luca/report/figure"
)

var cost = Section{
	ID: "cost", Title: "Tokens and cost", Command: "luca run --agent PROVIDER/MODEL",
	Intro: "What models consumed. Input includes cached tokens, output includes reasoning, and cost is in US dollars.",
	Build: func(b *Builder) {
		b.Grid(MeanOf("input tokens", analysis.InputTokens, 0), MeanOf("output tokens", analysis.OutputTokens, 0), MeanOf("cost", analysis.Cost, 4)).
			Table("For each scored episode")
		for score, b := range b.ByRanking() {
			b.drawAgainst(score, analysis.Tokens, "tokens for each episode")
			b.drawAgainst(score, analysis.Cost, "US dollars for each episode")
		}
		b.Grid(ChancesOf("episodes", analysis.InputTokens), TotalOf("input", analysis.InputTokens, 0), TotalOf("cached", analysis.CachedTokens, 0),
			TotalOf("output", analysis.OutputTokens, 0), TotalOf("reasoning", analysis.ReasoningTokens, 0), TotalOf("cost", analysis.Cost, 4),
			TotalOf("unpriced episodes", analysis.Unpriced, 0), TotalOf("uncounted episodes", analysis.Uncounted, 0)).
			Totals("In all", "Totals include stored episodes that are in error. An unpriced episode adds tokens and no cost. "+
				"An uncounted one adds nothing, since its provider left out some of its tokens.")
	},
}

// drawAgainst shows what each agent scored against what it consumed, on the episodes for which that is known.
func (b *Builder) drawAgainst(score, metric, axis string) {
	g := b.Grid(MeanOf(metric, metric, 0), MeanOf(score, score, 3).Only(metric, analysis.Any))
	conditions, remark := b.featured(g.b.Conditions)
	if len(conditions) == 0 {
		return
	}
	chart := figure.Scatter{XAxis: axis, YAxis: score + " score", Series: b.labelsOf(filter(b.With(conditions).Entries(), func(e *Entry) bool { return g.cells[e] != nil }))}
	scope, titles := b.Titles(conditions, "")
	for i, c := range conditions {
		points := func(column int) []figure.Point {
			return collect(chart.Series, func(agent string) figure.Point { return g.point(c.Entry(agent), column) })
		}
		chart.Panels = append(chart.Panels, figure.ScatterPanel{Title: g.part(c, titles[i]).Heading(), X: points(0), Y: points(1)})
	}
	b.Figure("score by "+metric, "Score against "+axis+"."+remark, scope, chart)
}
