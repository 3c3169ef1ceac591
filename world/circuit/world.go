package circuit

import (
	"context"
	"errors"
	"math"
	"strconv"

	"luca/world"
	"luca/world/portable"
)

// Name is what users call this world.
const Name = "circuit"

// World is the circuit world.
type World struct{}

var about = world.About{
	Name:    Name,
	Summary: "Clamp one node of a small causal circuit at a time, then predict pairs of clamps.",
	Version: 1,
	Settings: []world.Setting{
		{Name: "budget", Help: "number of measurements (default: 8)", Max: NumActions * MaxReplicates, Whole: true},
	},
	Tools: tools,
	Scores: []world.Score{
		world.EarnedIsComposite,
		{Name: world.Composite, Help: "the same as reward", Max: 1},
		{Name: ScoreReward, Help: "1 / (1 + normalised mean squared error)", Max: 1},
		{Name: ScoreRMSE, Title: "RMSE", Help: "root mean squared error of the prediction", Max: math.Inf(1), LowerIsBetter: true, Partial: true},
	},
	Pinned: []string{world.Composite, ScoreReward, ScoreRMSE, "experiments", "coverage", "budget_use", "redundancy", "strong_clamp_share"},
}

// About describes the world.
func (World) About() world.About { return about }

// Configure fixes the budget.
func (World) Configure(given world.Settings, file []byte) (world.Condition, error) {
	if file != nil {
		return nil, errors.New("the circuit world reads no file: choose its circuits by seed")
	}
	settings, err := about.Canonical(given)
	if err != nil {
		return nil, err
	}
	budget := DefaultBudget
	if text, ok := settings["budget"]; ok {
		budget, _ = strconv.Atoi(text) // which Canonical has checked
	}
	if budget == DefaultBudget {
		delete(settings, "budget") // so that equal conditions have equal settings
	}
	return condition{world.Brief{World: Name, Settings: settings, Budget: budget, Prompt: prompt(budget, false), Tools: tools}}, nil
}

type condition struct{ brief world.Brief }

func (c condition) Brief() world.Brief { return c.brief }

// BriefFor keeps every tool, since all the scores rest on one prediction.
func (c condition) BriefFor([]string) world.Brief {
	c.brief.Prompt = prompt(c.brief.Budget, true)
	return c.brief
}

func (condition) File() []byte { return nil }

func (c condition) Open(_ context.Context, key world.Key) (world.Episode, error) {
	return &episode{budget: c.brief.Budget, circuit: Draw(portable.NewStream(key.For("coefficients"))), noise: key.For("noise")}, nil
}
