package report

var scores = Section{
	ID: "scores", Title: "Sub-scores", Intro: "Each of the world's scores. A task that was asked and not attempted scores 0.",
	Build: func(b *Builder) { b.Grid(Means(b.ScoreNames()...)...).Table("Scores") },
}

var strategy = Section{
	ID: "strategy", Title: "Strategy",
	Intro: "How agents spent their budgets. An episode with no experiment has no shares of experiments, and is left out of those means.",
	Build: func(b *Builder) { b.Grid(Means(b.each((*Entry).Measures)...)...).Table("Measures") },
}
