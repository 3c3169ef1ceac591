package circuit

import (
	"encoding/json"
	"math"

	"luca/world"
	"luca/world/portable"
	"luca/world/toolargs"
)

// episode applies the rules to one agent's calls.
type episode struct {
	budget  int
	circuit Circuit
	noise   world.Key

	runs   [NumActions]int
	spent  int
	answer *Matrix
}

var handlers = toolargs.Handlers[*episode]{
	ToolObserve:    toolargs.WithoutArguments((*episode).observe),
	world.EndTool:  toolargs.WithoutArguments((*episode).end),
	ToolExperiment: {Run: (*episode).experiment, Example: `{"action_id": "clamp-u-3"}`},
	ToolPredict:    {Run: (*episode).predict, Example: `{"prediction": [[0.12, -0.34], ...]}`},
}

// Call answers one tool call.
func (e *episode) Call(tool string, arguments json.RawMessage) world.Reply {
	return handlers.Call(about, e, tool, arguments)
}

// Clone copies the episode.
func (e *episode) Clone() world.Episode { return new(*e) }

// Spent counts the measurements so far.
func (e *episode) Spent() int { return e.spent }

// measure takes a reading, to four decimals. Its noise depends on its name and
// replicate alone, so agents that do the same experiment see the same numbers.
func (e *episode) measure(q Query, name string, replicate int) Observation {
	var noise Pair
	portable.Normals(e.noise.For(name, int64(replicate)), noise[:])
	values := e.circuit.Respond(q)
	for i, exact := range values {
		values[i] = math.Round(float64((exact+float64(Noise*noise[i]))*1e4)) / 1e4
	}
	return Observation{q, values, Pair{Noise, Noise}}
}

func (e *episode) observe() world.Reply {
	return world.Reply{Result: Info{
		Model: modelText, Prior: priorText, Scoring: scoringText, Outputs: [2]string{"x", "y"}, NoiseStd: Pair{Noise, Noise},
		Experiments: actions, Queries: Queries(), Shape: [2]int{NumQueries, 2},
		Initial: [1]Observation{e.Initial()}, Budget: e.budget, BudgetRemaining: e.budget - e.spent,
	}}
}

func (e *episode) experiment(arguments toolargs.Value) (world.Reply, error) {
	i, err := readAction(arguments)
	if err != nil {
		return world.Reply{}, err
	}
	measurement, refusal := e.Run(i)
	if refusal != nil {
		return world.Reply{Result: refusal}, nil
	}
	return world.Reply{Result: measurement, Read: Experiment{actions[i].ID}}, nil
}

func (e *episode) predict(arguments toolargs.Value) (world.Reply, error) {
	answer, err := readMatrix(arguments)
	if err == nil {
		err = e.Predict(answer)
	}
	if err != nil {
		return world.Reply{}, err
	}
	reply := e.end()
	reply.Read = Prediction{answer}
	return reply, nil
}

func (e *episode) end() world.Reply {
	scores, _ := e.Reveal()
	return world.Reply{Result: world.Ended{Done: true, Scores: scores}, Done: true}
}

// End scores the episode and reveals the truth.
func (e *episode) End() world.Outcome {
	scores, truth := e.Reveal()
	return world.Outcome{Scores: scores, Measures: e.strategy(), Truth: truth}
}

// strategy measures how the agent went about the episode. A share of nothing is left out.
func (e *episode) strategy() map[string]float64 {
	var repeats, strong int
	clamped := map[[2]bool]bool{}
	for i, runs := range e.runs {
		if q := actions[i].Query; runs > 0 {
			clamped[[2]bool{q.U != 0, q.V != 0}] = true
			repeats += runs - 1
			if math.Abs(q.U+q.V+q.X) == 1 {
				strong += runs
			}
		}
	}
	measures := map[string]float64{"experiments": float64(e.spent), "coverage": float64(len(clamped)) / 3}
	if e.budget > 0 {
		measures["budget_use"] = float64(e.spent) / float64(e.budget)
	}
	if e.spent > 0 {
		measures["redundancy"] = float64(repeats) / float64(e.spent)
		measures["strong_clamp_share"] = float64(strong) / float64(e.spent)
	}
	return measures
}
