package report

import (
	"luca/report/analysis"
	"luca/world/circuit"
)

var (
	budgetUse  = meanOf("budget use", "budget_use", 3)
	beforeTask = meanOf("budget before first task", "budget_before_task", 3)
	coverage   = meanOf("coverage", "coverage", 3)
	blockShare = meanOf("BLOCK share", "block_share", 3)
	redundancy = meanOf("redundancy", "redundancy", 3)
)

var strategy = analyser{"strategy", "Strategy",
	"How agents spent their budgets. An episode with no experiment has no shares of experiments, and is left out of those means.",
	func(b *builder) {
		b.grid(b.conditions, meanOf("experiments", "experiments", 1), budgetUse, beforeTask).table("Budget",
			"Budget use counts every call that costs anything.").
			draw(plot{name: "budget", caption: "How much of its budget each agent spent.", axis: "share of the budget", columns: []int{1, 2}})
		note := "Coverage is of the genes that can be targeted. BLOCK share is of interventions on genes. Redundancy is the share of experiments that test a gene again."
		if b.Name == circuit.Name {
			note = "Coverage is of the three nodes that can be clamped. Redundancy is the share of experiments that repeat an action, and a strong clamp is to −1 or 1."
		}
		b.grid(b.conditions, coverage, meanOf("single-gene share", "single_gene_share", 3), blockShare, redundancy, meanOf("strong-clamp share", "strong_clamp_share", 3)).
			table("Choice of experiments", note).
			draw(plot{name: "strategy", caption: "Which experiments agents chose.", axis: "share", columns: []int{0, 1, 2, 3, 4}})
	}}

var network = analyser{"network", "Network reconstruction",
	"Edges from gene to phenotype that an agent's experiments imply, against the true ones. " +
		"A single-gene BLOCK or BOOST implies an edge, with its sign, wherever it moves a phenotype by more than 0.05.",
	func(b *builder) {
		conditions, f1 := b.having("inferred_f1"), meanOf("F1", "inferred_f1", 3)
		b.grid(conditions, meanOf("precision", "inferred_precision", 3), meanOf("recall", "inferred_recall", 3), f1, meanOf("edges", "inferred_edges", 1)).
			table("Inferred from experiments", "An episode that implies no edge has precision 0.").
			draw(plot{name: "network", caption: "Edges implied by experiments, against the true edges.", axis: "score", columns: []int{0, 1, 2}})
		b.grid(conditions, column{"r of inferred F1 with prediction", func(e *entry) Cell {
			return signedCell(analysis.Pearson(e.pool.Sample("inferred_f1"), e.pool.Sample("prediction")))
		}}, meanOf("F1 of submitted network", "network_f1", 3)).
			table("Beside prediction, and as submitted", "Pearson's r is over seeds, and needs both to vary. An agent that submits no network has F1 0.")
	}}
