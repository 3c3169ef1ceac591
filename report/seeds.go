package report

import (
	"strconv"
	"strings"

	"luca/report/analysis"
	"luca/world"
)

// bins puts a bar on every eighteenth, and so on every sixth, where organism scores fall.
const bins = 19

var seeds = analyser{"seeds", "Seeds", "How the composite score varies from seed to seed, and whether agents find the same seeds hard.", func(b *builder) {
	samples, spreads := map[*entry]analysis.Sample{}, map[*entry]analysis.Spread{}
	for _, e := range b.entries() {
		if samples[e] = e.pool.Sample(world.Composite); e.Score.N > 0 {
			spreads[e] = analysis.SpreadOf(samples[e].Values)
		}
	}
	spread := func(title string, pick func(analysis.Spread) float64) column {
		return column{title, func(e *entry) Cell {
			if s, has := spreads[e]; has {
				return numberCell(pick(s), 3)
			}
			return blank
		}}
	}
	columns := append(means(world.Composite), spread("SD", func(s analysis.Spread) float64 { return s.SD }))
	for i, title := range []string{"least", "Q1", "median", "Q3", "most"} {
		columns = append(columns, spread(title, func(s analysis.Spread) float64 { return s.Quartiles[i] }))
	}
	b.grid(b.conditions, columns...).table("Distribution over seeds", "SD is the population standard deviation, as in the LUCA paper.").
		draw(plot{name: "distributions", axis: "composite score of a seed", columns: []int{0},
			caption: "Histograms of the seeds' scores, each scaled to its own tallest bar, above their mean.",
			bars:    func(e *entry) []float64 { return analysis.Histogram(samples[e].Values, bins) }})
	b.agreement(samples)
}}

func (b *builder) agreement(samples map[*entry]analysis.Sample) {
	correlations, names := map[*entry]analysis.Estimate{}, b.name(b.conditions, "")
	hardest := Table{Title: "Hardest seeds", Scope: names.scope, Columns: []string{"agents", "n", "hardest seeds"},
		Notes: []string{"The lowest by the mean of all agents, among the n seeds that they share."}}
	for _, c := range b.conditions {
		scored := filter(c.entries, func(e *entry) bool { return e.Score.N > 0 })
		if len(scored) < 2 {
			continue
		}
		var all []analysis.Sample
		for _, e := range scored {
			all = append(all, samples[e])
		}
		each, consensus := analysis.Agreement(analysis.Shared(all...))
		for i, e := range scored {
			correlations[e] = each[i]
		}
		var listed []string
		for _, i := range consensus.Lowest(min(5, len(consensus.Values)/2)) {
			if instance := consensus.Instances[i]; instance.File != "" {
				listed = append(listed, "file "+instance.File)
			} else {
				listed = append(listed, strconv.FormatInt(instance.Seed, 10))
			}
		}
		if listed != nil {
			row := []Cell{countCell(len(scored)), countCell(len(consensus.Values)), labelCell(strings.Join(listed, ", "))}
			hardest.Parts = append(hardest.Parts, Part{Title: names.title(c), Rows: [][]Cell{row}})
		}
	}
	b.grid(b.conditions, column{"agreement", func(e *entry) Cell { return signedCell(correlations[e]) }}).
		table("Agreement on which seeds are hard", "Spearman's correlation between an agent's score and the mean of the others', over the seeds that all share. "+
			"An agent whose score never varies has none.").
		draw(plot{name: "agreement", caption: "How far each agent agrees with the others on which seeds are hard.",
			axis: "Spearman's correlation with the other agents", columns: []int{0}, signed: true})
	b.add(hardest)
}
