package report

import (
	"strconv"
	"strings"

	"luca/record"
	"luca/report/analysis"
	"luca/report/document"
)

// bins puts a bar on every eighteenth, and so on every half, third and sixth.
const bins = 19

var seeds = Section{
	ID: "seeds", Title: "Seeds", Intro: "How the score varies from seed to seed, and whether agents find the same seeds hard.",
	Build: func(b *Builder) {
		for score, b := range b.ByRanking() {
			b.distributions(score)
			b.agreement()
		}
	},
}

func (b *Builder) distributions(score string) {
	spreads := map[*Entry][]float64{}
	for _, e := range filter(b.Entries(), func(e *Entry) bool { return e.mean.N > 0 }) {
		s := analysis.SpreadOf(e.ranked.Values)
		spreads[e] = append([]float64{s.SD}, s.Quartiles[:]...)
	}
	columns := Means(score)
	for i, title := range []string{"SD", "least", "Q1", "median", "Q3", "most"} {
		columns = append(columns, Column{title, func(e *Entry) document.Cell {
			if spreads[e] == nil {
				return document.Blank
			}
			return document.Number(spreads[e][i], 3)
		}})
	}
	b.Grid(columns...).Table("Distribution over seeds", "SD is the population standard deviation.").Draw(Plot{
		Name: "distributions", Axis: score + " score of a seed", Columns: []int{0},
		Caption: "Histograms of the seeds' scores, each scaled to its own tallest bar, above their mean.",
		bars: func(e *Entry) []float64 {
			if e == nil {
				return nil
			}
			return analysis.Histogram(e.ranked.Values, bins)
		},
	})
}

func (b *Builder) agreement() {
	correlations := map[*Entry]analysis.Estimate{}
	scope, titles := b.Titles(b.Conditions, "")
	hardest := document.Table{Title: "Hardest seeds", Scope: scope, Columns: []string{"agents", "n", "hardest seeds"},
		Notes: []string{"The lowest by the mean of all agents, among the n seeds that they share."}}
	for i, c := range b.Conditions {
		scored := filter(c.Entries, func(e *Entry) bool { return e.mean.N > 0 })
		if len(scored) < 2 {
			continue
		}
		each, consensus := analysis.Agreement(analysis.Shared(collect(scored, func(e *Entry) analysis.Sample { return e.ranked })...))
		for i, e := range scored {
			correlations[e] = each[i]
		}
		listed := collect(consensus.Lowest(min(5, len(consensus.Values)/2)), func(i int) string { return instanceName(consensus.Instances[i]) })
		if len(listed) > 0 {
			row := []document.Cell{document.Count(len(scored)), document.Count(len(consensus.Values)), document.Label(strings.Join(listed, ", "))}
			hardest.Parts = append(hardest.Parts, document.Part{Title: titles[i], Rows: [][]document.Cell{row}})
		}
	}
	b.Grid(Column{"agreement", func(e *Entry) document.Cell { return document.Signed(correlations[e], 3) }}).
		Table("Agreement on which seeds are hard", "Spearman's correlation between an agent's score and the mean of the others', over the seeds that all share. "+
			"An agent whose score never varies has none.").
		Draw(Plot{Name: "agreement", Caption: "How far each agent agrees with the others on which seeds are hard.",
			Axis: "Spearman's correlation with the other agents", Signed: true})
	b.Add(hardest)
}

func instanceName(i record.Instance) string {
	if i.File != "" {
		return "file " + i.File
	}
	return strconv.FormatInt(i.Seed, 10)
}
