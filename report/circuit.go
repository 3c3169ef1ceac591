package report

import (
	"encoding/json"
	"errors"
	"fmt"

	"luca/record"
	"luca/world"
	"luca/world/circuit"
)

var circuits = analyser{"circuit", "Circuits", "Reward is 1 / (1 + normalised mean squared error) against the noiseless targets.", func(b *builder) {
	if b.Name != circuit.Name {
		return
	}
	median := column{"median episode", func(e *entry) Cell {
		if episode := e.pool.Median(world.Composite); episode != nil {
			return Cell{Text: oneLine(episode.ID), Label: true, Episode: episode.ID}
		}
		return blank
	}}
	g := b.grid(b.conditions, meanOf("reward", circuit.ScoreReward, 3), meanOf("RMSE", circuit.ScoreRMSE, 4), median).table("Policies",
		"RMSE is over the episodes that made a prediction. `luca show EPISODE` prints a median episode.")
	if len(g.conditions) > 0 && b.fetch != nil {
		if err := b.sampleRun(g.conditions[0]); err != nil {
			b.err = fmt.Errorf("cannot show a sample run: %w", err)
		}
	}
}}

// sampleRun shows the leading agent's median episode.
func (b *builder) sampleRun(c *condition) error {
	leader := c.entries[0]
	r, err := b.fetch(leader.pool.Median(world.Composite).ID)
	if err != nil {
		return err
	}
	readings, predictions, err := readCircuitRun(r)
	if err != nil {
		return err
	}
	title := fmt.Sprintf("%s, seed %d, reward %s", leader.label, r.Seed, decimal(r.Scores[world.Composite], 3))
	scope := b.name([]*condition{c}, "").scope
	b.add(Table{Title: "Sample run: readings", Scope: scope, Columns: []string{"clamp", "x", "y"}, Parts: []Part{{Title: title, Rows: readings}},
		Notes: []string{"The leading agent's episode of upper median reward, and not its best."}})
	b.add(Table{Title: "Sample run: predictions", Scope: scope, Columns: []string{"clamps", "predicted x", "true x", "predicted y", "true y"},
		Parts: []Part{{Title: title, Rows: predictions}}})
	return nil
}

func readCircuitRun(r *record.Record) (readings, predictions [][]Cell, err error) {
	row := func(q circuit.Query, values ...float64) []Cell {
		clamps := map[string]float64{}
		err = errors.Join(err, json.Unmarshal(record.Encode(q), &clamps))
		cells := []Cell{labelCell(pairs(clamps, "%s=%g"))}
		for _, value := range values {
			cells = append(cells, numberCell(value, 3))
		}
		return cells
	}
	var truth circuit.Truth
	err = json.Unmarshal(r.Truth, &truth)
	observed := false
	for _, call := range filter(r.Calls, func(c record.Call) bool { return !c.Refused }) {
		var result struct {
			circuit.Observation
			Initial []circuit.Observation `json:"initial_observations"`
		}
		err = errors.Join(err, json.Unmarshal(call.Result, &result))
		switch {
		case len(result.Initial) > 0 && !observed:
			readings, observed = append(readings, row(result.Initial[0].Query, result.Initial[0].Values[:]...)), true
		case call.Tool == circuit.ToolExperiment:
			readings = append(readings, row(result.Query, result.Values[:]...))
		case call.Tool == circuit.ToolPredict:
			var answer circuit.Prediction
			err = errors.Join(err, json.Unmarshal(call.Read, &answer))
			for i, q := range circuit.Queries() {
				predictions = append(predictions, row(q, answer.Prediction[i][0], truth.Targets[i][0], answer.Prediction[i][1], truth.Targets[i][1]))
			}
		}
	}
	return readings, predictions, err
}
