package circuit

import (
	"encoding/json"
	"fmt"
	"strings"

	"luca/world"
)

const (
	modelText = "x = tanh(bx + wu*u + wv*v) and y = tanh(by + wx*x + yu*u + yv*v). " +
		"A clamp holds its node at a value, in place of its equation. Unless clamped, u and v are 0."
	priorText   = "All seven coefficients are independent and uniform: bx and by from -0.2 to 0.2, and wu, wv, wx, yu and yv from -0.9 to 0.9."
	scoringText = "reward = 1 / (1 + MSE / 0.035^2), where MSE is the mean squared error of your 16 values against the noiseless truth."
)

const promptText = `You are a scientist with a small causal circuit to study. It has four nodes: u and v drive x, and all three drive y. You know its equations, but not their coefficients.

%s

%s

## Experiments

Begin with observe_initial, which is free. It lists the experiments and the queries, and gives one reading with nothing clamped; calling it again repeats that reading.

You have a budget of %d measurements. Each run_experiment costs 1: it clamps one of u, v and x at -1, -0.4, 0.4 or 1, and returns a reading of x and y. One experiment can be run at most twice. Every value read carries independent normal noise with standard deviation 0.035, even that of a clamped x. A call that is refused costs nothing%s.

## What is scored

Predict x and y under 8 queries, each of which clamps two nodes at once:

%s
Call submit_prediction with 8 rows of [x, y] in that order. Where a query clamps x, the true x is the clamp. You can submit once, and it ends the episode.

Your score is %s Ending the episode without a prediction scores 0.`

// prompt leaves the worth of unspent budget unsaid if a named reward is to follow.
func prompt(budget int, rewarded bool) string {
	unspent := ", and unspent budget earns nothing"
	if rewarded {
		unspent = ""
	}
	var queries strings.Builder
	for i, q := range Queries() {
		fmt.Fprintf(&queries, "%d. %s\n", i+1, q)
	}
	return fmt.Sprintf(promptText, modelText, priorText, budget, unspent, &queries, scoringText)
}

func actionIDs() (ids []string) {
	for _, action := range actions {
		ids = append(ids, action.ID)
	}
	return ids
}

var tools = []world.Tool{{
	Name:        ToolObserve,
	Description: "List the equations, experiments and queries, with one reading of the unclamped circuit and your budget. Free.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{}}`),
}, {
	Name:        ToolExperiment,
	Description: "Clamp one node and take one noisy reading of x and y. At most twice for each action. Costs 1.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{"action_id":{"type":"string",` +
		`"enum":["` + strings.Join(actionIDs(), `","`) + `"],` +
		`"description":"The node, then its level: 0 is -1, 1 is -0.4, 2 is 0.4 and 3 is 1."}},"required":["action_id"]}`),
}, {
	Name:        ToolPredict,
	Description: "Give x and y for each of the 8 queries. This ends the episode and shows your scores. Free.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{"prediction":{"type":"array",` +
		`"description":"8 rows, in the order of the queries.",` +
		`"items":{"type":"array","description":"Two numbers: x, then y.","items":{"type":"number"}}}},"required":["prediction"]}`),
}, {
	Name:        world.EndTool,
	Description: "Give up without a prediction. The reward is 0.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{}}`),
}}
