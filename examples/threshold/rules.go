package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"

	"luca/world"
	"luca/world/portable"
	"luca/world/toolargs"
)

const doseSchema = `{"type":"object","properties":{"dose":{"type":"integer","description":"A whole number, from 1 up"}},"required":["dose"]}`

var about = world.About{
	Name:     "threshold",
	Summary:  "Find the least dose at which a culture responds.",
	Version:  1,
	Settings: []world.Setting{{Name: "doses", Help: "number of doses", Default: "32", Min: 2, Max: 1 << 20, Whole: true}},
	Tools: []world.Tool{
		{Name: "treat", Description: "Give a dose, and see whether the culture responds. Costs one unit.", InputSchema: json.RawMessage(doseSchema)},
		{Name: "answer", Description: "Name the threshold. Ends the episode.", InputSchema: json.RawMessage(doseSchema)},
		{Name: world.EndTool, Description: "Give up.", InputSchema: json.RawMessage(`{"type":"object","properties":{}}`)},
	},
	Scores: []world.Score{world.EarnedIsComposite, {Name: world.Composite, Help: "1 for the right threshold", Max: 1}},
	Pinned: []string{world.Composite, "budget_use"},
}

// World is the threshold world.
type World struct{}

// About describes the world.
func (World) About() world.About { return about }

// Configure gives just the budget that bisection needs.
func (World) Configure(given world.Settings, file []byte) (world.Condition, error) {
	settings, err := about.Canonical(given)
	if err != nil {
		return nil, err
	} else if file != nil {
		return nil, errors.New("the threshold world reads no file")
	}
	about.FillDefaults(settings)
	budget := bits.Len(uint(doses(settings) - 1))
	prompt := fmt.Sprintf("A culture responds to any dose at or above its threshold, a whole number from 1 to %d. "+
		"You may treat it %d times. Then answer: you score 1 for the threshold, and 0 for anything else.", doses(settings), budget)
	return condition{world.Brief{World: about.Name, Settings: settings, Budget: budget, Prompt: prompt, Tools: about.Tools}}, nil
}

func doses(settings world.Settings) int {
	n, _ := strconv.Atoi(settings["doses"]) // which Canonical has checked
	return n
}

type condition struct{ brief world.Brief }

func (c condition) Brief() world.Brief { return c.brief }

func (condition) File() []byte { return nil }

func (c condition) Open(_ context.Context, key world.Key) (world.Episode, error) {
	n := doses(c.brief.Settings)
	return &episode{doses: n, budget: c.brief.Budget, threshold: 1 + portable.NewStream(key.For("threshold")).Below(n)}, nil
}

// A dose is the argument of treat and of answer.
type dose struct {
	Dose int `json:"dose"`
}

// A response is the result of treat.
type response struct {
	dose
	Responds        bool `json:"responds"`
	BudgetRemaining int  `json:"budget_remaining"`
}

type truth struct {
	Threshold int `json:"threshold"`
}

type episode struct {
	doses, budget, threshold int
	spent, answered          int
}

var handlers = toolargs.Handlers[*episode]{
	"treat":       {Run: (*episode).treat, Example: `{"dose": 2}`},
	"answer":      {Run: (*episode).answer, Example: `{"dose": 2}`},
	world.EndTool: toolargs.WithoutArguments((*episode).end),
}

func (e *episode) Call(tool string, arguments json.RawMessage) world.Reply {
	return handlers.Call(about, e, tool, arguments)
}

func (e *episode) read(arguments toolargs.Value) (dose, error) {
	fields, err := toolargs.Fields(arguments, toolargs.Field{"dose"})
	if err != nil {
		return dose{}, err
	}
	n, err := toolargs.Number(fields[0])
	if err != nil || n < 1 || n > float64(e.doses) || n != math.Trunc(n) {
		return dose{}, fmt.Errorf("the dose must be a whole number from 1 to %d", e.doses)
	}
	return dose{int(n)}, nil
}

func (e *episode) treat(arguments toolargs.Value) (world.Reply, error) {
	d, err := e.read(arguments)
	if err != nil {
		return world.Reply{}, err
	} else if e.spent == e.budget {
		return world.Refuse("the budget is spent: call answer"), nil
	}
	e.spent++
	return world.Reply{Result: response{d, d.Dose >= e.threshold, e.budget - e.spent}, Read: d}, nil
}

func (e *episode) answer(arguments toolargs.Value) (world.Reply, error) {
	d, err := e.read(arguments)
	if err != nil {
		return world.Reply{}, err
	}
	e.answered = d.Dose
	reply := e.end()
	reply.Read = d
	return reply, nil
}

func (e *episode) end() world.Reply {
	return world.Reply{Result: world.Ended{Done: true, Scores: e.End().Scores}, Done: true}
}

func (e *episode) End() world.Outcome {
	scores := world.Scores{world.Composite: 0}
	if e.answered == e.threshold {
		scores[world.Composite] = 1
	}
	return world.Outcome{Scores: scores, Measures: map[string]float64{"budget_use": float64(e.spent) / float64(e.budget)}, Truth: truth{e.threshold}}
}

func (e *episode) Spent() int { return e.spent }

func (e *episode) Clone() world.Episode { return new(*e) }
