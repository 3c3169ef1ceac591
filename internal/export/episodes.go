package export

import (
	"encoding/json"
	"maps"
	"strings"
	"time"

	"luca/internal/store"
	"luca/record"
)

// Episodes has a row for each episode, without its transcript.
func Episodes(db *store.DB, filter store.Filter) Table {
	var groups groupRows
	rows := each(db.Summaries(filter), func(s *record.Summary) Row {
		row := groups.episode(s)
		for name, value := range s.Measures {
			row[name] = value
		}
		row.text("detail", s.Detail)
		row.text("served_model", strings.Join(s.Meta.ServedModels, ", "))
		row["started"], row["seconds"] = s.Meta.Started.Format(time.RFC3339), s.Meta.Seconds
		row.usage(s.Meta.Usage)
		if s.Audit != nil {
			row.optional("mean_gain_bits", s.Audit.Gain)
			row.optional("mean_best_bits", s.Audit.Best)
		}
		return row
	})
	return Table{episodes: rows, blocks: each(rows, func(row Row) block { return block{row, []Row{nil}} })}
}

// groupRows remembers the cells of the latest group.
type groupRows struct {
	group *record.Group
	row   Row
}

// episode makes the cells that every table has: the condition, the agent, the scores and the audit's gaps.
func (c *groupRows) episode(s *record.Summary) Row {
	if c.group != s.Group {
		c.group, c.row = s.Group, groupRow(s.Group)
	}
	row := maps.Clone(c.row)
	row["id"], row["seed"], row["repeat"], row["status"] = s.ID, float64(s.Seed), float64(s.Repeat), string(s.Status)
	row.text("file", s.File)
	row.text("ending", s.Ending)
	for name, value := range s.Traits {
		row.text(name, value)
	}
	for name, value := range s.Scores {
		row[name] = value
	}
	if s.Audit != nil {
		for score, gap := range s.Audit.Gaps {
			row[score+"_design_gap"], row[score+"_inference_gap"] = gap.Design(), gap.Inference()
			row.text(score+"_verdict", s.Audit.Verdicts[score].Name)
		}
	}
	return row
}

func groupRow(g *record.Group) Row {
	row := Row{}
	for name, value := range g.AllSettings() {
		row.text(name, value)
		if json.Valid([]byte(value)) && !strings.ContainsAny(value, `"[{`) {
			row[name] = json.RawMessage(value)
		}
	}
	for name, value := range g.AgentSettings {
		row.text("agent_"+name, value)
	}
	row["world"], row["world_version"], row["budget"], row["split"] = g.World, float64(g.WorldVersion), float64(g.Budget), g.Split
	row["agent"], row["label"], row["prompt_hash"] = g.Agent, g.Label(), g.PromptHash
	row.text("secret_fingerprint", g.Secret)
	return row
}

func (r Row) usage(u *record.Usage) {
	if u != nil {
		r["input_tokens"], r["output_tokens"], r["reasoning_tokens"] = float64(u.Input), float64(u.Output), float64(u.Reasoning)
		r.optional("cost", u.Cost)
	}
}
