package report

import (
	"encoding/csv"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"time"

	"luca/internal/plain"
	"luca/record"
)

// leadingColumns come first, where any episode has them. The rest are sorted.
var leadingColumns = []string{"id", "world", "rules", "tier", "mode", "genes", "split", "seed", "repeat", "agent", "status", "composite"}

// EpisodesCSV writes a row for each episode and returns how many. It reads the
// summaries twice, first to learn the columns.
func EpisodesCSV(out io.Writer, summaries iter.Seq2[*record.Summary, error]) (rows int, err error) {
	present := map[string]bool{}
	for s, err := range summaries {
		if err != nil {
			return 0, err
		}
		cellsOf(s, func(column, _ string) { present[column] = true })
	}
	if len(present) == 0 {
		return 0, nil
	}
	columns := slices.DeleteFunc(slices.Clone(leadingColumns), func(c string) bool { return !present[c] })
	maps.DeleteFunc(present, func(c string, _ bool) bool { return slices.Contains(columns, c) })
	columns = append(columns, slices.Sorted(maps.Keys(present))...)
	position := map[string]int{}
	for i, column := range columns {
		position[column] = i
	}

	w := csv.NewWriter(out)
	if err := w.Write(columns); err != nil {
		return 0, err
	}
	for s, err := range summaries {
		if err != nil {
			return rows, err
		}
		row := make([]string, len(columns))
		cellsOf(s, func(column, value string) {
			if i, ok := position[column]; ok { // a run in progress may have added a column
				row[i] = value
			}
		})
		if err := w.Write(row); err != nil {
			return rows, err
		}
		rows++
	}
	w.Flush()
	return rows, w.Error()
}

// cellsOf visits an episode's cells that are not empty.
func cellsOf(s *record.Summary, visit func(column, value string)) {
	text := func(column, value string) {
		if value != "" {
			visit(column, plain.SpreadsheetText(value))
		}
	}
	number := func(column string, value float64) { visit(column, strconv.FormatFloat(value, 'f', -1, 64)) }

	for _, cell := range [][2]string{
		{"id", s.ID}, {"world", s.World}, {"split", s.Split}, {"file", s.File}, {"agent", s.Agent},
		{"status", string(s.Status)}, {"ending", s.Ending}, {"detail", s.Detail},
		{"prompt_hash", s.PromptHash}, {"secret_fingerprint", s.Secret}, {"started", s.Meta.Started.Format(time.RFC3339)},
	} {
		text(cell[0], cell[1])
	}
	for _, texts := range []map[string]string{s.Settings, s.Traits} {
		for name, value := range texts {
			text(name, value)
		}
	}
	for name, value := range s.AgentSettings {
		text("agent_"+name, value)
	}
	for _, numbers := range []map[string]float64{s.Scores, s.Measures, {
		"seed": float64(s.Seed), "repeat": float64(s.Repeat), "budget": float64(s.Budget),
		"world_version": float64(s.WorldVersion), "seconds": s.Meta.Seconds,
	}} {
		for name, value := range numbers {
			number(name, value)
		}
	}
	if usage := s.Meta.Usage; usage != nil {
		number("input_tokens", float64(usage.Input))
		number("output_tokens", float64(usage.Output))
		if usage.Cost != nil {
			number("cost", *usage.Cost)
		}
	}
	if s.Audit != nil {
		text("diagnosis_verdict", s.Audit.Verdicts["diagnosis"].Name)
		for score, gap := range s.Audit.Gaps {
			number(score+"_design_gap", gap.Design())
			number(score+"_inference_gap", gap.Inference())
		}
	}
}
