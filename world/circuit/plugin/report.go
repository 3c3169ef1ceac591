package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"luca/record"
	"luca/report"
	"luca/report/document"
	"luca/world"
	"luca/world/circuit"
)

// Sections implements report.World.
func (World) Sections() []report.Section {
	return []report.Section{
		{ID: "scores", Build: func(*report.Builder) {}}, // which the section below shows
		{ID: "strategy", Build: reportStrategy},
		{ID: "circuit", Title: "Circuits", Command: "luca run circuits", Build: reportPolicies,
			Intro: "Reward is 1 / (1 + normalised mean squared error) against the noiseless targets."},
	}
}

// Limits implements analysis.Limiter.
func (World) Limits(g *record.Group) map[string]int { return map[string]int{"experiments": g.Budget} }

func reportStrategy(b *report.Builder) {
	b.Grid(report.MeanOf("experiments", "experiments", 1), report.MeanOf("budget use", "budget_use", 3)).Table("Budget")
	b.Grid(append(report.Means("coverage", "redundancy"), report.MeanOf("strong-clamp share", "strong_clamp_share", 3))...).Table("Choice of experiments",
		"Coverage is of the three nodes that can be clamped. Redundancy is the share of experiments that repeat an action, and a strong clamp is to −1 or 1.").
		Draw(report.Plot{Name: "strategy", Caption: "Which experiments agents chose.", Axis: "share"})
}

func reportPolicies(b *report.Builder) {
	median := report.Column{Title: "median episode", Cell: func(e *report.Entry) document.Cell {
		if episode := e.Median(world.Composite); episode != nil {
			cell := document.Label(episode.ID)
			cell.Episode = episode.ID
			return cell
		}
		return document.Blank
	}}
	b.Grid(report.MeanOf("reward", circuit.ScoreReward, 3), report.MeanOf("RMSE", circuit.ScoreRMSE, 4), median).
		Table("Policies", "RMSE is over the episodes that made a prediction. `luca show EPISODE` prints a median episode.").
		Draw(report.Plot{Name: "reward", Caption: "Each agent's reward.", Axis: "reward", Columns: []int{0}})
	if scored := b.Having(circuit.ScoreReward).Conditions; len(scored) > 0 && b.Fetch != nil {
		b.Fail(sampleRun(b, scored[0].Entries[0]))
	}
}

// sampleRun shows an agent's median episode.
func sampleRun(b *report.Builder, leader *report.Entry) error {
	r, err := b.Fetch(leader.Median(world.Composite).ID)
	if err != nil {
		return err
	}
	readings, predictions, err := readRun(r)
	if err != nil {
		return fmt.Errorf("cannot show a sample run: %w", err)
	}
	title := fmt.Sprintf("%s, seed %d, reward %.3f", leader.Label(), r.Seed, r.Scores[world.Composite])
	scope, _ := b.Titles([]*report.Condition{leader.Condition}, "")
	b.Add(document.Table{Title: "Sample run: readings", Scope: scope, Columns: []string{"clamp", "x", "y"}, Parts: []document.Part{{Title: title, Rows: readings}},
		Notes: []string{"The leading agent's episode of upper median reward, and not its best."}})
	b.Add(document.Table{Title: "Sample run: predictions", Scope: scope, Columns: []string{"clamps", "predicted x", "true x", "predicted y", "true y"},
		Parts: []document.Part{{Title: title, Rows: predictions}}})
	return nil
}

func readRun(r *record.Record) (readings, predictions [][]document.Cell, err error) {
	row := func(q circuit.Query, values ...float64) []document.Cell {
		cells := []document.Cell{document.Label(cmp.Or(q.String(), "none"))}
		for _, value := range values {
			cells = append(cells, document.Number(value, 3))
		}
		return cells
	}
	var truth circuit.Truth
	run, err := circuit.Decode(r.Calls)
	if run.Initial != nil {
		readings = append(readings, row(run.Initial.Query, run.Initial.Values[:]...))
	}
	for _, reading := range run.Readings {
		readings = append(readings, row(reading.Query, reading.Values[:]...))
	}
	err = errors.Join(err, json.Unmarshal(r.Truth, &truth))
	if answer := run.Prediction; answer != nil {
		for i, q := range circuit.Queries() {
			predictions = append(predictions, row(q, answer[i][0], truth.Targets[i][0], answer[i][1], truth.Targets[i][1]))
		}
	}
	return readings, predictions, err
}
