package report

import (
	"cmp"
	"slices"
	"strings"

	"luca/audit"
	"luca/report/analysis"
	"luca/report/document"
	"luca/report/figure"
	"luca/world"
)

const pooledNote = "Each seed's differences are averaged over the pairs first, so n counts seeds. p is from a permutation test of the mean, which flips a seed's signs together."

// average pools a value of each pair, on the seeds that all of them have.
func average(pairs []Pair, of func(Pair) analysis.Sample) analysis.Sample {
	return analysis.Average(collect(pairs, of)...)
}

func (c Contrast) effect(score string) analysis.Sample {
	return average(c.Pairs, func(p Pair) analysis.Sample { return p.Difference(score) })
}

// name puts the two sides in a few words.
func (c Contrast) name() string {
	return c.First + " − " + strings.TrimPrefix(c.Second, cmp.Or(c.facet, c.option)+"=")
}

// scope says what the question's conditions share, and which others it pools over.
func (q question) scope() string {
	var conditions []*Condition
	for _, c := range q.contrasts {
		conditions = append(conditions, collect(c.sharing(q.score).Pairs, func(p Pair) *Condition { return p.First.Condition })...)
	}
	names := q.b.name(distinct(conditions), q.contrasts[0].facet)
	if len(names.varying) == 0 {
		return names.scope
	}
	scope, _, _ := strings.Cut(names.scope, "; ")
	return scope + "; pooled over " + strings.Join(collect(names.varying, func(f world.Setting) string { return f.Name }), ", ")
}

// effects has a row for each contrast, under the columns effect, pairs, n, first, second, difference, p, Holm p and the score beside.
func (q question) effects() (part document.Part) {
	digits := Decimals(q.score)
	for _, c := range q.contrasts {
		c = c.sharing(q.score)
		effect := c.effect(q.score)
		sides := analysis.Shared(effect, average(c.Pairs, func(p Pair) analysis.Sample { return p.First.Sample(q.score) }),
			average(c.Pairs, func(p Pair) analysis.Sample { return p.Second.Sample(q.score) }))
		test := tested(document.Mean(effect, digits), analysis.SignFlip(effect))
		row := append([]document.Cell{document.Label(c.name()), document.Count(len(c.Pairs)), test[0].N(),
			brief(document.Mean(sides[1], digits)), brief(document.Mean(sides[2], digits))}, test...)
		if q.beside != "" {
			row = append(row, brief(document.Mean(c.effect(q.beside), 3)))
		}
		part.Rows = append(part.Rows, row)
		if slices.ContainsFunc(c.Pairs, func(p Pair) bool { return max(p.First.mean.N, p.Second.mean.N) > len(effect.Values) }) {
			part.Warning = "seeds that any side of any pair lacks are left out"
		}
	}
	return part
}

var effectColumns = []string{"effect", "pairs", "n", "first", "second", "difference", "p", "Holm p"}

// drawEffects shows a panel for each part that effects made.
func (q question) drawEffects(name, caption, axis string, parts ...document.Part) {
	chart := figure.Dots{Axis: axis, Signed: true}
	for _, part := range parts {
		chart.Rows = distinct(append(chart.Rows, collect(part.Rows, func(row []document.Cell) string { return row[0].Text })...))
	}
	for _, part := range parts {
		panel := figure.DotPanel{Title: part.Title, Points: make([][]figure.Point, len(chart.Rows))}
		for _, row := range part.Rows {
			if e := row[slices.Index(effectColumns, "difference")].Estimate; e != nil {
				panel.Points[slices.Index(chart.Rows, row[0].Text)] = []figure.Point{figure.Point(*e)}
			}
		}
		chart.Panels = append(chart.Panels, panel)
	}
	q.b.Figure(name, caption, q.scope(), chart)
}

func pooledEffects(questions []question) document.Section {
	s := document.Section{ID: "pooled", Title: "Pooled effects",
		Intro: "Mean differences with [95% intervals], over all pairs that differ in that respect alone. Each pair has equal weight."}
	return answer(s, questions, pooledNote, func(q question) []document.Table {
		t := document.Table{Title: "Effects on " + Words(q.score), Scope: q.scope(), Columns: effectColumns, Parts: []document.Part{q.effects()}}
		if q.beside != "" {
			t.Columns = append(slices.Clone(t.Columns), q.beside+" difference")
		}
		q.drawEffects("effects "+q.score, "Pooled effects on "+Words(q.score)+".", "difference in "+Words(q.score), t.Parts...)
		return []document.Table{t}
	})
}

// gapTitle sets a score's name apart from that of its gap.
var gapTitle = strings.NewReplacer("_"+analysis.DesignGap, ": "+analysis.DesignGap, "_"+analysis.InferenceGap, ": "+analysis.InferenceGap)

func gapEffects(questions []question) document.Section {
	s := document.Section{ID: "gaps", Title: "Design or inference",
		Intro: "Effects on the audit's gaps, where a negative difference is an improvement. The design gap is the score lost by the " +
			"choice of experiments, and the inference gap is that lost in reading them."}
	worlds := groupBy(questions, func(q question) *results { return q.b.results })
	return answer(s, collect(worlds, func(qs []question) question { return qs[0] }), pooledNote, func(first question) []document.Table {
		t := document.Table{Title: "Effects on the gaps", Scope: first.scope(), Columns: effectColumns, Notes: []string{audit.Caveat(first.b.Name)}}
		for _, q := range filter(questions, func(q question) bool { return q.b.results == first.b.results }) {
			part := q.effects()
			part.Title = Words(gapTitle.Replace(q.score))
			t.Parts = append(t.Parts, part)
		}
		first.drawEffects("effects gaps", "Pooled effects on the audit's gaps. Less is better.", "difference in the gap", t.Parts...)
		return []document.Table{t}
	})
}
