package organism_test

import (
	"math"
	"strings"
	"testing"

	"luca/world/organism"
)

// simpleGame plays an organism that can be worked out on paper. Every gene rests
// at 0.5, J is latent, the one edge is G → A, and the one signal drives H:
//
//	p = σ(2A − 2B)    q = σ(2C + 0.2D − 1.1)    r = σ(2E + 2F − 2)
//
// So there are 9 genes to target, 6 true edges, and no noise. The budget is 20.
func simpleGame(t *testing.T) game {
	t.Helper()
	o := &organism.Organism{Tier: "easy", Modules: []string{"all"}, Steepness: 1, Gain: 1}
	for _, name := range strings.Split("ABCDEFGHIJ", "") {
		o.Genes, o.Rest = append(o.Genes, organism.Gene{Name: name, Latent: name == "J"}), append(o.Rest, 0.5)
	}
	o.Genes[0].Bias, o.Genes[0].Inputs = -2, []organism.Term{{Gene: 6, Weight: 4}}
	o.Genes[7].Bias, o.Signals = -0.5, []organism.Signal{{Label: "flux", Strength: 0.5, Targets: []int{7}}}
	for i, weights := range [][2]float64{{2, -2}, {2, 0.2}, {2, 2}} {
		o.Phenotypes[i] = organism.Phenotype{
			Label: "pqr"[i : i+1], Bias: -(weights[0] + weights[1]) / 2, Healthy: organism.Range{0.35, 0.65},
			Terms: []organism.Term{{Gene: 2 * i, Weight: weights[0]}, {Gene: 2*i + 1, Weight: weights[1]}},
		}
	}
	file, err := o.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return open(t, configure(t, "budget=20", file), 0)
}

// script runs experiments, each written like "A=BLOCK B=BOOST".
func (g game) script(experiments ...string) {
	g.t.Helper()
	for _, text := range experiments {
		g.do(organism.ToolExperiment, map[string]any{"interventions": settingsOf(text)})
	}
}

func expectMeasures(t *testing.T, g game, want map[string]float64) {
	t.Helper()
	measures := g.End().Measures
	for name, value := range want {
		if got, present := measures[name]; present == math.IsNaN(value) || math.Abs(got-value) > 1e-12 {
			t.Errorf("%s is %v (present: %v), want %v", name, got, present, value)
		}
	}
}

func TestStrategyOfDoingNothing(t *testing.T) {
	expectMeasures(t, simpleGame(t), map[string]float64{
		"experiments": 0, "budget_use": 0, "coverage": 0, "inferred_edges": 0, "inferred_precision": 0, "inferred_recall": 0, "inferred_f1": 0,
		"single_gene_share": absent, "block_share": absent, "redundancy": absent, "budget_before_task": absent, "blind_diagnosis": absent,
	})
}

func TestStrategyOfAMixedEpisode(t *testing.T) {
	g := simpleGame(t)
	g.script("A=BLOCK", "A=BOOST", "B=BLOCK C=BLOCK D=DAMPEN", "flux=ACTIVATE", "E=BLOCK flux=DEACTIVATE")
	g.refused(organism.ToolExperiment, map[string]any{"interventions": settingsOf("F=BLOCK J=BLOCK")}, "J")
	g.answer(organism.Profile{0.5, 0.5, 0.5})
	g.script("A=BLOCK", "B=BOOST H=BOOST I=BOOST", "C=DAMPEN")
	g.answer(organism.Profile{0.5, 0.5, 0.5})
	expectMeasures(t, g, map[string]float64{
		"experiments":        8, // the refused one counts for nothing
		"budget_use":         8.0 / 20,
		"budget_before_task": 5.0 / 20,
		"coverage":           7.0 / 9,  // all but F and G
		"single_gene_share":  4.0 / 8,  // the 1st, 2nd, 6th and 8th
		"block_share":        5.0 / 11, // of 1 + 1 + 3 + 0 + 1 + 1 + 3 + 1 interventions on genes
		"redundancy":         4.0 / 8,  // the 2nd, 6th, 7th and 8th
	})
}

func TestStrategyOfAFullSweep(t *testing.T) {
	g := simpleGame(t)
	for _, gene := range "ABCDEFGHI" {
		g.script(string(gene) + "=BLOCK")
	}
	// D moves q by only 0.025, and is missed. G moves p through A, which is a false edge.
	expectMeasures(t, g, map[string]float64{
		"coverage": 1, "single_gene_share": 1, "block_share": 1, "redundancy": 0, "budget_use": 9.0 / 20,
		"inferred_edges": 6, "inferred_precision": 5.0 / 6, "inferred_recall": 5.0 / 6, "inferred_f1": 5.0 / 6,
	})
}

func TestEdgesComeOnlyFromSingleBlocksAndBoosts(t *testing.T) {
	g := simpleGame(t)
	// Both verbs on A give one edge. Boosting B lowers p, so B inhibits it.
	g.script("A=BLOCK", "A=BOOST", "B=BOOST", "G=BOOST", "C=DAMPEN", "E=BLOCK F=BLOCK", "E=BLOCK flux=ACTIVATE")
	expectMeasures(t, g, map[string]float64{"inferred_edges": 3, "inferred_precision": 2.0 / 3, "inferred_recall": 2.0 / 6, "inferred_f1": 4.0 / 9})
}

func TestStrategyInDisease(t *testing.T) {
	blind := newGame(t, "mode=disease budget=10", 0)
	blind.do(organism.ToolDiagnose, blind.trueDiagnosis())
	blind.do(organism.ToolRescue, blind.cure())
	blind.script("G001=BLOCK")
	// A rescue attempt spends the budget, and is no experiment.
	expectMeasures(t, blind, map[string]float64{"blind_diagnosis": 1, "experiments": 1, "budget_use": 0.2, "coverage": 1.0 / 20})

	informed := newGame(t, "mode=disease", 0)
	informed.script("G001=BLOCK")
	informed.do(organism.ToolDiagnose, informed.trueDiagnosis())
	expectMeasures(t, informed, map[string]float64{"blind_diagnosis": 0})

	expectMeasures(t, newGame(t, "mode=disease", 0), map[string]float64{"blind_diagnosis": 0}) // it made none
}
