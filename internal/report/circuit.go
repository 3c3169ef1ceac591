package report

import (
	"fmt"
	"slices"

	"luca/world"
)

const (
	circuitWorld = "circuit"
	// A sample run is for reading, and `luca show` has the rest.
	maxSampleCalls = 30
	maxSampleText  = 120
)

var circuit = analyser{"circuit", "Circuits", "Reward is 1 / (1 + normalised mean squared error) against the noiseless targets.", func(b *builder) {
	if b.Name != circuitWorld {
		return
	}
	median := column{"median episode", func(e *entry) Cell {
		if episode := e.pool.Median(world.Composite); episode != nil {
			return Cell{Text: oneLine(episode.ID), Label: true, Episode: episode.ID}
		}
		return blank
	}}
	g := b.grid(b.conditions, median, meanOf("reward", "reward", 3), meanOf("RMSE", "rmse", 4)).table("Policies",
		"RMSE is over the episodes that made a prediction. `luca show EPISODE` prints a median episode.")
	if len(g.conditions) > 0 && b.fetch != nil {
		c := g.conditions[0]
		b.sampleRun(c, c.entries[0], g.cells[c.entries[0]][0].Episode)
	}
}}

// sampleRun shows the calls of one episode.
func (b *builder) sampleRun(c *condition, e *entry, id string) {
	r, err := b.fetch(id)
	if err != nil {
		b.err = err
		return
	}
	part := Part{Title: fmt.Sprintf("%s, seed %d, reward %s", e.label, r.Seed, decimal(r.Scores[world.Composite], 3))}
	for i, call := range r.Calls[:min(len(r.Calls), maxSampleCalls)] {
		row := []Cell{countCell(i + 1)}
		for _, text := range []string{call.Tool, string(call.Arguments), string(call.Result)} {
			row = append(row, labelCell(shorten(text, maxSampleText)))
		}
		row[0].Episode = id
		part.Rows = append(part.Rows, slices.Clip(row))
	}
	b.add(Table{
		Title: "Sample run", Scope: b.name([]*condition{c}, "").scope, Columns: []string{"call", "tool", "arguments", "result"}, Parts: []Part{part},
		Notes: []string{"The leading agent's episode of upper median reward, and not its best. `luca show " + oneLine(id) + "` prints all of it."},
	})
}
