package plugin

import (
	"slices"

	"luca/report"
	"luca/report/analysis"
	"luca/report/document"
)

// control knows no biology, so its own difference shows whether one direction is simply easier.
const control = "heuristic"

func reportVocabulary(b *report.Builder) {
	for score, b := range b.ByRanking() {
		b.ShowContrast("vocabulary", b.Across("vocabulary", "real", "invented"), score)
		b.ShowContrast("stance", b.Across("stance", "permit", "suppress"), score)
	}
}

func reportBackwards(b *report.Builder) {
	for score, b := range b.ByRanking() {
		c := b.Across("variant", "forward", "backwards")
		b.ShowContrast("backwards", c, score)

		t := b.PairTable(c, "Each agent's difference minus the "+control+"'s", []string{"agent", "n", "control", "difference", "p", "Holm p"},
			func(pairs []report.Pair) [][]document.Cell { return againstControl(pairs, score) })
		note := report.Correct(t)
		t.Notes = []string{"The " + control + " knows no biology, so the organisms alone cause its difference. They can move other methods by other amounts.", report.PairedNote + note}
		b.Add(t)

		t = b.PairTable(c, "Agent × direction interaction", []string{"agents", "n", "p"}, func(pairs []report.Pair) [][]document.Cell { return interaction(pairs, score) })
		t.Notes = []string{"A permutation test that the agents' paired differences have one mean, over the n seeds that all of them have in both directions."}
		b.Add(t)
	}
}

// againstControl tests, seed by seed, whether each agent's difference exceeds the control's.
func againstControl(pairs []report.Pair, score string) (rows [][]document.Cell) {
	at := slices.IndexFunc(pairs, func(p report.Pair) bool { return p.First.Agent == control })
	for i, p := range pairs {
		if at >= 0 && i != at {
			test := report.Test(p.Difference(score).Minus(pairs[at].Difference(score)), 3)
			test[0].Group, test[0].Against = p.First.Group, p.Second.Group
			rows = append(rows, append([]document.Cell{report.AgentCell(p.First), test[0].N(), report.AgentCell(pairs[at].First)}, test...))
		}
	}
	return rows
}

// interaction tests whether the difference depends on the agent at all.
func interaction(pairs []report.Pair, score string) [][]document.Cell {
	var differences []analysis.Sample
	for _, p := range pairs {
		if d := p.Difference(score); len(d.Values) > 0 {
			differences = append(differences, d)
		}
	}
	if len(differences) < 2 {
		return nil
	}
	n := len(analysis.Shared(differences...)[0].Values)
	if n == 0 {
		return nil
	}
	return [][]document.Cell{{document.Count(len(differences)), document.Count(n), document.P(analysis.Interaction(differences...))}}
}
