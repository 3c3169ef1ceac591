package export

import (
	"strings"

	"luca/internal/store"
	"luca/record"
	"luca/world"
)

var stepColumns = []string{"gain_bits", "best_bits", "belief", "reader_score"}

// Experiments has a row for each experiment that was carried out. The audit
// values a call as a whole, so of several in one call only the last has its worth.
func Experiments(db *store.DB, filter store.Filter) Table {
	own := []string{"experiment", "call", "turn", "tool", "interventions", "num_interventions", "result"}
	return transcriptTable(db, filter, append(own, stepColumns...), func(r *record.Record, add func(Row)) {
		steps, number, turn := stepsOf(r), 0, 0
		for _, entry := range r.Entries() {
			if entry.Turn != nil {
				turn = entry.Number
			}
			experiments := experimentsOf(r, entry)
			for i, e := range experiments {
				number++
				row := Row{"experiment": float64(number), "call": float64(entry.Number), "tool": entry.Call.Tool, "result": string(e.Result)}
				row["interventions"], row["num_interventions"] = strings.Join(e.Interventions, "; "), float64(len(e.Interventions))
				if turn > 0 {
					row["turn"] = float64(turn)
				}
				if i == len(experiments)-1 {
					row.addStep(steps[entry.Number])
				}
				add(row)
			}
		}
	})
}

// Turns has a row for each reply of a model.
func Turns(db *store.DB, filter store.Filter) Table {
	own := []string{
		"turn", "text", "reasoning", "tools_called", "calls", "refused_calls", "harness_calls", "experiments",
		"stop", "nudge", "incidents", "input_tokens", "output_tokens", "reasoning_tokens", "cost",
	}
	return transcriptTable(db, filter, append(own, stepColumns...), func(r *record.Record, add func(Row)) {
		steps := stepsOf(r)
		var row Row // of the latest turn
		for _, entry := range r.Entries() {
			if t := entry.Turn; t != nil {
				row = Row{"turn": float64(entry.Number), "calls": float64(t.Calls), "harness_calls": float64(len(t.HarnessCalls)), "refused_calls": 0.0, "experiments": 0.0}
				row.text("text", t.Text)
				row.text("reasoning", t.Reasoning)
				row.text("stop", t.Stop)
				row.text("nudge", t.Nudge)
				row.text("incidents", strings.Join(t.Incidents, " "))
				row.usage(t.Usage)
				add(row)
			} else if row != nil {
				tools, _ := row["tools_called"].(string)
				row["tools_called"] = strings.TrimSpace(tools + " " + entry.Call.Tool)
				row.add("experiments", float64(len(experimentsOf(r, entry))))
				row.addStep(steps[entry.Number])
				if entry.Call.Refused && !entry.Harness {
					row.add("refused_calls", 1)
				}
			}
		}
	})
}

// transcriptTable joins the rows that a record gives to their episode's cells.
func transcriptTable(db *store.DB, filter store.Filter, own []string, rowsOf func(*record.Record, func(Row))) Table {
	var groups groupRows
	return Table{own: own, episodes: each(db.Summaries(filter), groups.episode), blocks: each(db.Records(filter), func(r *record.Record) block {
		b := block{episode: groups.episode(&r.Summary)}
		rowsOf(r, func(row Row) { b.rows = append(b.rows, row) })
		return b
	})}
}

func experimentsOf(r *record.Record, entry record.Entry) []world.Experiment {
	if entry.Call == nil || entry.Harness || entry.Call.Refused {
		return nil
	}
	w, _ := world.Find(r.World) // which may be nil
	return world.Experiments(w, entry.Call.Tool, entry.Call.Read, entry.Call.Result)
}

// stepsOf finds the audit's steps by the number of their call.
func stepsOf(r *record.Record) map[int]*record.Step {
	steps := map[int]*record.Step{}
	if r.Audit != nil {
		for i, step := range r.Audit.Steps {
			steps[step.Call+1] = &r.Audit.Steps[i]
		}
	}
	return steps
}

func (r Row) add(column string, more float64) {
	sum, _ := r[column].(float64)
	r[column] = sum + more
}

func (r Row) addStep(step *record.Step) {
	if step != nil {
		r.add("gain_bits", step.Gain)
		r.add("best_bits", step.Best)
		r.optional("belief", step.Belief)
		r.optional("reader_score", step.Reader)
	}
}
