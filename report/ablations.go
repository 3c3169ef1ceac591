package report

import (
	"slices"

	"luca/report/analysis"
	"luca/world"
)

// control knows no biology, and is the agent whose own difference shows whether one direction is simply easier.
const control = "heuristic"

var backwards = analyser{"backwards", "Backwards organisms",
	"The same organisms with every sign negated. An agent that leans on real biology should do worse on them.",
	func(b *builder) {
		c := b.acrossSetting("variant", "forward", "backwards", world.Composite)
		b.ablation("backwards", c)
		b.againstControl(c)
		b.interaction(c)
	}}

var vocabulary = analyser{"vocabulary", "Vocabulary and stance",
	"The same organisms under real or invented gene names, with a prompt that permits or suppresses knowledge of biology.",
	func(b *builder) {
		b.ablation("vocabulary", b.acrossSetting("vocabulary", "real", "invented", world.Composite))
		b.ablation("stance", b.acrossSetting("stance", "permit", "suppress", world.Composite))
	}}

func (b *builder) ablation(name string, c contrast) {
	var tests family
	t := b.contrastTable(c, &tests, nil, nil)
	t.Notes = []string{tests.correct()}
	b.add(t)
	b.drawContrast(name, c)
}

// againstControl tests, seed by seed, whether each agent's difference exceeds the control's.
func (b *builder) againstControl(c contrast) {
	var tests family
	titles, scope := b.titles(c)
	t := Table{Title: "Each agent's difference minus the " + control + "'s", Scope: scope, Columns: []string{"agent", "n", "control", "difference", "p", "Holm p"}}
	for i, m := range c.matches {
		part := Part{Title: titles[i]}
		if at := slices.IndexFunc(m.pairs, func(p pair) bool { return p.first.Agent == control }); at >= 0 {
			for _, p := range slices.Delete(slices.Clone(m.pairs), at, at+1) {
				excess := p.differences.Minus(m.pairs[at].differences)
				row := tests.test([]Cell{agentCell(p.first), countCell(len(excess.Values)), agentCell(m.pairs[at].first)}, analysis.Difference(excess.Values), excess)
				row[3].Group, row[3].Against = p.first.Group, p.second.Group
				part.Rows = append(part.Rows, row)
			}
		}
		t.Parts = append(t.Parts, part)
	}
	t.Notes = []string{"The " + control + " knows no biology, so the organisms alone cause its difference. They can move other methods by other amounts.", tests.correct()}
	b.add(t)
}

// interaction tests whether the difference depends on the agent at all.
func (b *builder) interaction(c contrast) {
	titles, scope := b.titles(c)
	t := Table{Title: "Agent × direction interaction", Scope: scope, Columns: []string{"agents", "n", "p"},
		Notes: []string{"Friedman's test on the agents' paired differences, over the n seeds that all of them have in both directions."}}
	for i, m := range c.matches {
		var differences []analysis.Sample
		for _, p := range filter(m.pairs, func(p pair) bool { return p.estimate.N > 0 }) {
			differences = append(differences, p.differences)
		}
		if len(differences) < 2 {
			continue
		}
		if p, n := analysis.Friedman(differences); n > 0 {
			t.Parts = append(t.Parts, Part{Title: titles[i], Rows: [][]Cell{{countCell(len(differences)), countCell(n), pCell(p)}}})
		}
	}
	b.add(t)
}
