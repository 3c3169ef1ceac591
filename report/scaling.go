package report

import (
	"slices"
	"strconv"

	"luca/report/figure"
	"luca/world"
)

var scaling = analyser{"scaling", "Scaling", "Score and strategy as the network grows.", func(b *builder) {
	const size = "genes"
	families := groupBy(filter(b.conditions, func(c *condition) bool { return c.values[size] != "" }),
		func(c *condition) string { return c.keyWithout(size) + c.prompt })
	longest := 0
	for _, family := range families {
		longest = max(longest, len(family))
	}
	for _, family := range families {
		// Beside a real series, two sizes are more likely two studies that happen to meet.
		if len(family) < min(max(longest, 2), 3) {
			continue
		}
		score := b.grid(family, meanOf("composite score", world.Composite, 3), budgetUse, coverage).table("Score, budget and coverage by size")
		style := b.grid(family, beforeTask, blockShare, redundancy).table("Strategy by size")
		b.drawScaling(family, size, score, style)
	}
}}

func (b *builder) drawScaling(family []*condition, size string, grids ...grid) {
	chart, scope := figure.Lines{Axis: size}, b.name(family, size).scope
	var entries []*entry
	for _, c := range family {
		n, err := strconv.ParseFloat(c.values[size], 64)
		if err != nil || n <= 0 {
			return
		}
		chart.Sizes = append(chart.Sizes, n)
		entries = append(entries, filter(c.entries, func(e *entry) bool { return e.Score.N > 0 })...)
	}
	if family[0].prompt != "" {
		scope += "; " + spell("prompt", family[0].prompt)
	}
	if slices.ContainsFunc(family, func(c *condition) bool { return c.warning() != "" }) {
		scope += "; " + differentSeeds
	}
	chart.Series = filter(b.labelsOf(entries), func(label string) bool { // one size makes no line
		return len(filter(entries, func(e *entry) bool { return e.label == label })) > 1
	})
	for _, g := range grids {
		for i, title := range g.titles {
			panel, drawn := figure.LinePanel{Axis: title}, false
			for _, agent := range chart.Series {
				points := make([]figure.Point, len(family))
				for j, c := range family {
					if row := g.cells[c.entry(agent)]; row != nil {
						points[j], drawn = row[i].point(), drawn || row[i].Estimate != nil
					}
				}
				panel.Points = append(panel.Points, points)
			}
			if drawn {
				chart.Panels = append(chart.Panels, panel)
			}
		}
	}
	if len(chart.Panels) > 0 {
		b.figure("scaling", "Score and strategy against the number of genes, on a logarithmic axis.", scope, chart)
	}
}
