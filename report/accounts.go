package report

import (
	"maps"
	"slices"
	"strings"

	"luca/record"
	"luca/report/analysis"
)

var cost = analyser{"cost", "Tokens and cost", "What models consumed. Input includes cached tokens, output includes reasoning, and cost is in US dollars.", func(b *builder) {
	b.grid(b.conditions, meanOf("input tokens", analysis.InputTokens, 0), meanOf("output tokens", analysis.OutputTokens, 0), meanOf("cost", analysis.Cost, 4)).
		table("For each scored episode")
	b.grid(b.conditions, chancesOf("episodes", analysis.InputTokens), totalOf("input", analysis.InputTokens, 0), totalOf("cached", analysis.CachedTokens, 0),
		totalOf("output", analysis.OutputTokens, 0), totalOf("reasoning", analysis.ReasoningTokens, 0), totalOf("cost", analysis.Cost, 4),
		totalOf("unpriced episodes", analysis.Unpriced, 0), totalOf("uncounted episodes", analysis.Uncounted, 0)).
		totals("In all", "Totals include stored episodes that are in error. An unpriced episode adds tokens and no cost. "+
			"An uncounted one adds nothing, since its provider left out some of its tokens.")
}}

var outcomes = analyser{"outcomes", "Errors, refusals and limits",
	"How episodes ended. One in error or skipped has no score; every other is scored on what it did. A refused call is one that the world would not carry out.",
	func(b *builder) {
		counts, endings := map[*entry]map[string]int{}, map[string]int{}
		for _, e := range b.entries() {
			counts[e] = map[string]int{}
			for _, episode := range e.pool.Episodes {
				if episode.Status == record.Scored {
					counts[e][episode.Ending]++
				}
			}
			maps.Copy(endings, counts[e])
		}
		count := func(title string, of func(*entry) int) column {
			return column{title, func(e *entry) Cell { return countCell(of(e)) }}
		}
		columns := []column{
			count("episodes", func(e *entry) int { return len(e.pool.Episodes) }),
			count("errors", func(e *entry) int { return e.Errors }), count("skipped", func(e *entry) int { return e.Skipped }),
		}
		for _, ending := range slices.Sorted(maps.Keys(endings)) {
			columns = append(columns, count(words(ending), func(e *entry) int { return counts[e][ending] }))
		}
		columns = append(columns, totalOf("refused calls", "refused_calls", 0))
		b.grid(b.conditions, columns...).totals("In all")
		var incidents []column
		for _, kind := range b.metricsAfter(analysis.Incident) {
			incidents = append(incidents, totalOf(words(kind), analysis.Incident+kind, 0))
		}
		b.grid(b.conditions, incidents...).totals("Replies of models that were repaired, retried or nudged")
		b.grid(filter(b.conditions, func(c *condition) bool {
			return slices.ContainsFunc(c.entries, func(e *entry) bool { return e.Errors+e.Skipped+e.CutShort > 0 })
		}), columns...).table("Conditions with an episode in error, skipped or cut short")
	}}

// totals shows a grid of counts, summed over conditions for each agent.
func (g grid) totals(title string, notes ...string) {
	var part Part
	for _, agent := range g.agents {
		row := slices.Repeat([]Cell{blank}, len(g.titles))
		for _, c := range g.conditions {
			for i, cell := range g.cells[c.entry(agent)] {
				if cell.Number != nil {
					_, fraction, _ := strings.Cut(cell.Text, ".")
					row[i] = numberCell(*cell.Number+row[i].number(), len(fraction))
				}
			}
		}
		if slices.ContainsFunc(row, isFilled) {
			part.Rows = append(part.Rows, append([]Cell{labelCell(agent)}, row...))
		}
	}
	g.add(Table{Title: title, Scope: oneLine(g.Name) + " world, all conditions", Columns: append([]string{"agent"}, g.titles...), Parts: []Part{part}, Notes: notes})
}

func (c Cell) number() float64 {
	if c.Number == nil {
		return 0
	}
	return *c.Number
}

var agents = analyser{"agents", "Agents", "Who each label stands for.", func(b *builder) {
	const maxText = 400
	var part Part
	entries := b.entries()
	for _, label := range b.agents {
		e := entries[slices.IndexFunc(entries, func(e *entry) bool { return e.label == label })]
		row := []Cell{labelCell(label), blank, blank}
		if name := shorten(e.Agent, maxText); name != label {
			row[1] = labelCell(name)
		}
		if len(e.AgentSettings) > 0 {
			row[2] = labelCell(shorten(pairs(e.AgentSettings, "%s=%s"), maxText))
		}
		part.Rows = append(part.Rows, row)
	}
	b.add(Table{Scope: oneLine(b.Name) + " world", Columns: []string{"agent", "name", "settings"}, Parts: []Part{part}})
}}
