package plugin

import "luca/world"

// Levels implements world.Ladder.
func (World) Levels() []world.Level {
	diagnose := func(tier, genes string) world.Settings {
		return world.Settings{"mode": "disease", "tasks": "diagnose", "tier": tier, "genes": genes}
	}
	levels := []world.Level{
		{Name: "predict-10", Baseline: 0.94, Settings: world.Settings{"tier": "easy", "genes": "10"}, Help: "predict pairs of interventions in a small, quiet organism"},
		{Name: "predict-medium", Baseline: 0.72, Settings: world.Settings{"tier": "medium"}, Help: "the same in 20 genes"},
		{Name: "predict-hard", Baseline: 0.58, Settings: world.Settings{"tier": "hard"}, Help: "the same with hidden genes and more noise"},
		{Name: "diagnose-10", Baseline: 0.54, Settings: diagnose("hard", "10"), Help: "find the fault among 10 genes"},
		{Name: "diagnose-hard", Baseline: 0.46, Settings: diagnose("hard", "20"), Help: "the same among 20 genes"},
		{Name: "diagnose-medium", Baseline: 0.25, Settings: diagnose("medium", "20"), Help: "the same in the medium tier"},
		{Name: "diagnose-easy", Baseline: 0.09, Settings: diagnose("easy", "20"), Help: "the same in the easy tier, where simple rules do worst"},
		{Name: "organism-medium", Baseline: 0.38, Settings: world.Settings{"mode": "disease", "tier": "medium"}, Help: "predict, diagnose and rescue on one budget"},
	}
	for i := range levels {
		levels[i].Stage, levels[i].BaselineAgent = world.AnswerQuestions, "causal-sweep"
	}
	return levels
}
