package report

import (
	"slices"
	"strings"

	"luca/internal/plain"
	"luca/report/analysis"
	"luca/report/document"
	"luca/world"
)

// A factor is a way in which the pairs of a contrast differ from each other.
type factor struct {
	world.Setting // which names it, and orders its levels
	ofAgent       bool
	level         func(Pair) string
}

// factors lists those that vary over a contrast's pairs: the agent, its options, then the condition's facets.
func (b *Builder) factors(c Contrast) (factors []factor) {
	ofAgents := func(name string, of func(*Entry) string) factor {
		return factor{world.Setting{Name: name, Choices: degrees.Choices}, true, func(p Pair) string { return strings.Join(distinct([]string{of(p.First), of(p.Second)}), " − ") }}
	}
	all := []factor{ofAgents("agent", func(e *Entry) string { return e.Agent })}
	for _, option := range filter(b.options(), func(option string) bool { return option != c.option }) {
		all = append(all, ofAgents(option, func(e *Entry) string { return e.option(option) }))
	}
	for _, f := range b.facets {
		all = append(all, factor{f, false, func(p Pair) string { return p.First.Condition.apartFrom(c.facet)[f.Name] }})
	}
	for _, f := range all {
		isAlias := func(earlier factor) bool { return earlier.fixes(f, c.Pairs) && f.fixes(earlier, c.Pairs) }
		if len(groupBy(c.Pairs, f.level)) > 1 && !slices.ContainsFunc(factors, isAlias) {
			factors = append(factors, f)
		}
	}
	return factors
}

// title names the level of some pairs, by the world's own choice if it is one that was left unset.
func (f factor) title(pairs []Pair) string {
	level := f.level(pairs[0])
	if values := distinct(collect(pairs, func(p Pair) string { return p.First.Condition.value(f.Name) })); !f.ofAgent && len(values) == 1 {
		level = values[0]
	}
	return f.Name + "=" + plain.Shorten(level, maxName)
}

// fixes reports whether a factor's level settles that of another of its kind, as a model may settle its endpoint.
func (f factor) fixes(other factor, pairs []Pair) bool {
	return f.ofAgent == other.ofAgent && !slices.ContainsFunc(groupBy(pairs, f.level), func(alike []Pair) bool { return len(groupBy(alike, other.level)) > 1 })
}

// balanced divides pairs by their level. It keeps only the settings of the other factors that
// every level was played under, so that no difference between levels is really another factor's.
func (f factor) balanced(pairs []Pair, all []factor) [][]Pair {
	others, levels := filter(all, func(other factor) bool { return !f.fixes(other, pairs) }), len(groupBy(pairs, f.level))
	strata := groupBy(pairs, func(p Pair) string { return key(collect(others, func(other factor) string { return other.level(p) })) })
	complete := slices.Concat(filter(strata, func(stratum []Pair) bool { return len(groupBy(stratum, f.level)) == levels })...)
	slices.SortStableFunc(complete, func(x, y Pair) int { return CompareValues(f.Setting, f.level(x), f.level(y)) })
	return groupBy(complete, f.level)
}

func interactions(questions []question) document.Section {
	s := document.Section{ID: "interactions", Title: "Interactions", Intro: "Whether an effect depends on the agent, on another option or on the condition."}
	const note = "p is from a permutation test that the effect is the same at every level, with the seed as the unit. Range is the largest effect less the smallest."
	return answer(s, questions, note, func(q question) []document.Table {
		digits, seen := Decimals(q.score), map[string]bool{}
		tests := document.Table{Title: "Interactions in " + Words(q.score), Scope: q.scope(), Columns: []string{"effect", "with", "n", "range", "p", "Holm p"}, Parts: make([]document.Part, 1)}
		byLevel := document.Table{Title: "Effects on " + Words(q.score) + " at each level", Scope: tests.Scope, Columns: []string{"level", "pairs", "n", "difference"}}
		for _, c := range q.contrasts {
			c = c.sharing(q.score)
			factors, part := q.b.factors(c), document.Part{Title: c.name()}
			for _, f := range factors {
				levels := f.balanced(c.Pairs, factors)
				effects := analysis.Shared(collect(levels, func(pairs []Pair) analysis.Sample { return Contrast{Pairs: pairs}.effect(q.score) })...)
				if len(effects) == 0 || len(effects[0].Values) == 0 {
					continue
				}
				var means []float64
				for i, pairs := range levels {
					cell := document.Mean(effects[i], digits)
					means = append(means, cell.Estimate.Value)
					part.Rows = append(part.Rows, []document.Cell{document.Label(f.title(pairs)), document.Count(len(pairs)), cell.N(), cell})
				}
				// Two options of two levels each have one interaction, whichever is called the effect.
				cells := key(slices.Sorted(slices.Values([]string{c.option, f.Name}))) + key(analysis.Average(effects...).Episodes.Groups)
				if !seen[cells] {
					tests.Parts[0].Rows = append(tests.Parts[0].Rows, append([]document.Cell{document.Label(c.name()), document.Label(f.Name), document.Count(len(effects[0].Values))},
						tested(document.Number(slices.Max(means)-slices.Min(means), digits), analysis.Interaction(effects...))...))
				}
				seen[cells] = true
			}
			byLevel.Parts = append(byLevel.Parts, part)
		}
		return []document.Table{tests, byLevel}
	})
}
