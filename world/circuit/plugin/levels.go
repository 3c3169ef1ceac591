package plugin

import "luca/world"

// Levels implements world.Ladder.
func (World) Levels() []world.Level {
	return []world.Level{
		{Name: "circuit-16", Stage: world.FitParameters, BaselineAgent: "classical", Baseline: 0.79, Settings: world.Settings{"budget": "16"}, Help: "fit a known equation, with twice the usual budget"},
		{Name: "circuit-8", Stage: world.FitParameters, BaselineAgent: "classical", Baseline: 0.7, Settings: world.Settings{}, Help: "the same where the choice of experiments matters"},
	}
}
