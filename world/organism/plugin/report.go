package plugin

import (
	"luca/record"
	"luca/report"
	"luca/report/analysis"
	"luca/report/document"
	"luca/world"
	"luca/world/organism"
)

// Sections implements report.World, with the analyses of the LUCA paper.
func (World) Sections() []report.Section {
	return []report.Section{
		{ID: "scores", Build: reportScores},
		{ID: "strategy", Build: reportStrategy},
		{ID: "diagnosis", Title: "Diagnosis", Command: "luca run --mode disease", Build: reportDiagnosis,
			Intro: "The diagnosis score, by the kind of fault and by how many other faults would look the same at rest."},
		{ID: "network", Title: "Network reconstruction", Build: reportNetwork,
			Intro: "Edges from gene to phenotype that an agent's experiments imply, against the true ones. " +
				"A single-gene BLOCK or BOOST implies an edge, with its sign, wherever it moves a phenotype by more than 0.05."},
		{ID: "scaling", Title: "Scaling", Command: "luca run scaling", Build: reportScaling, Intro: "Score and strategy as the network grows."},
		{ID: "backwards", Title: "Backwards organisms", Command: "luca run backwards", Build: reportBackwards,
			Intro: "The same organisms with every sign negated. An agent that leans on real biology should do worse on them."},
		{ID: "vocabulary", Title: "Vocabulary and stance", Command: "luca run vocabulary", Build: reportVocabulary,
			Intro: "The same organisms under real or invented gene names, with a prompt that permits or suppresses knowledge of biology."},
	}
}

// Limits implements analysis.Limiter.
func (World) Limits(g *record.Group) map[string]int { return map[string]int{"experiments": g.Budget} }

// Floor implements report.Floor, with the figures of bench/shortcuts.
func (World) Floor(c *report.Condition) string {
	config := organism.NewConfig(c.Settings)
	switch {
	case config.Rescue && !config.Diagnose:
		return "Where rescue is asked without a diagnosis, a blind search wins most of it."
	case c.Ranking == world.Composite:
		return "Composite pays much for predicting rest and for a blind search: `luca run --agent lottery` shows how much."
	}
	return "A policy that is trained to guess, and learns from no experiment, earns up to 0.2 at the default settings. Read a score near that as no evidence of skill."
}

func reportScores(b *report.Builder) {
	b.Having("diagnosis", "rescue").Grid(report.Means(world.Composite, "prediction", "diagnosis", "rescue")...).Table("Prediction, diagnosis and rescue").
		Draw(report.Plot{Name: "sub-scores", Caption: "The three parts of the composite score in disease.", Axis: "score", Columns: []int{1, 2, 3}})
	b.Grid(report.Means("prediction", "solved", "skill", "rmse")...).Table("Prediction",
		"Solved is the share of tasks with every phenotype right. Skill is the share of the error of predicting rest that is removed. "+
			"RMSE is over the answered tasks alone, so it can favour an agent that leaves hard ones unanswered.")
	b.Grid(append([]report.Column{report.GapOf("rescue minus diagnosis", "rescue", "diagnosis")}, report.Means("rescue_first", "rescue_best", "collateral")...)...).
		Table("Rescue", "Rescue minus diagnosis is paired by seed. Collateral counts healthy phenotypes that the scored attempt broke.").
		Draw(report.Plot{Name: "rescue-gap", Caption: "How far rescue runs ahead of diagnosis, paired by seed.", Axis: "rescue − diagnosis", Columns: []int{0}, Signed: true})
}

func reportDiagnosis(b *report.Builder) {
	by := func(trait, title, prefix string) {
		columns := []report.Column{report.MeanOf("all", "diagnosis", 3)}
		p := report.Plot{Name: "diagnosis by " + trait, Caption: "Diagnosis by " + title + ".", Axis: "diagnosis score"}
		for _, value := range b.Traits(trait) {
			p.Columns = append(p.Columns, len(columns))
			columns = append(columns, report.MeanOf(prefix+value, "diagnosis", 3).Only(trait, value))
		}
		if p.Columns != nil {
			b.Grid(columns...).Table("By " + title).Draw(p)
		}
	}
	by("fault_type", "fault type", "")
	by("alternatives", "number of alternatives", "alternatives=")
	const blind = "blind_diagnosis"
	b.Grid(report.MeanOf("share of episodes", blind, 3), report.TotalOf("episodes", blind, 0), report.MeanOf("their diagnosis score", "diagnosis", 3).Only(blind, "1")).
		Table("Diagnoses made with no experiment")
}

var (
	budgetUse  = report.MeanOf("budget use", "budget_use", 3)
	beforeTask = report.MeanOf("budget before first task", "budget_before_task", 3)
	coverage   = report.MeanOf("coverage", "coverage", 3)
	blockShare = report.MeanOf("BLOCK share", "block_share", 3)
	redundancy = report.MeanOf("redundancy", "redundancy", 3)
)

func reportStrategy(b *report.Builder) {
	b.Grid(report.MeanOf("experiments", "experiments", 1), budgetUse, beforeTask).Table("Budget", "Budget use counts every call that costs anything.").
		Draw(report.Plot{Name: "budget", Caption: "How much of its budget each agent spent.", Axis: "share of the budget", Columns: []int{1, 2}})
	b.Grid(coverage, report.MeanOf("single-gene share", "single_gene_share", 3), blockShare, redundancy).Table("Choice of experiments",
		"Coverage is of the genes that can be targeted. BLOCK share is of interventions on genes. Redundancy is the share of experiments that test a gene again.").
		Draw(report.Plot{Name: "strategy", Caption: "Which experiments agents chose.", Axis: "share"})
}

func reportNetwork(b *report.Builder) {
	b = b.Having("inferred_f1")
	b.Grid(report.MeanOf("precision", "inferred_precision", 3), report.MeanOf("recall", "inferred_recall", 3),
		report.MeanOf("F1", "inferred_f1", 3), report.MeanOf("edges", "inferred_edges", 1)).
		Table("Inferred from experiments", "An episode that implies no edge has precision 0.").
		Draw(report.Plot{Name: "network", Caption: "Edges implied by experiments, against the true edges.", Axis: "score", Columns: []int{0, 1, 2}})
	b.Grid(report.Column{Title: "r of inferred F1 with prediction", Cell: func(e *report.Entry) document.Cell {
		return document.Signed(analysis.Pearson(e.Sample("inferred_f1"), e.Sample("prediction")), 3)
	}}, report.MeanOf("F1 of submitted network", "network_f1", 3)).
		Table("Beside prediction, and as submitted", "Pearson's r is over seeds, and needs both to vary. An agent that submits no network has F1 0.")
}

func reportScaling(b *report.Builder) {
	for _, s := range b.Series("genes") {
		s.Draw("scaling", "Score and strategy against the number of genes, on a logarithmic axis.",
			s.Grid(report.MeanOf("earned score", world.Earned, 3), report.MeanOf("composite score", world.Composite, 3), budgetUse, coverage).Table("Score, budget and coverage by size"),
			s.Grid(beforeTask, blockShare, redundancy).Table("Strategy by size"))
	}
}
