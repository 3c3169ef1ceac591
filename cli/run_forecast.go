package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/cobra"

	"luca/episode"
	"luca/internal/plain"
	"luca/internal/store"
	"luca/internal/study"
	"luca/record"
)

// forecast is a dry run. It sends nothing, and makes no database.
func forecast(cmd *cobra.Command, s *study.Study, path string) error {
	if err := s.Prepare(cmd.Context()); err != nil {
		return err
	}
	var db *store.DB
	var spent record.Usage
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		if db, err = store.Read(path); err != nil {
			return err
		}
		defer db.Close()
		if err := s.Bind(db); err != nil {
			return err
		}
		if spent, err = s.Spent(db); err != nil {
			return err
		}
	}
	forecasts, err := s.Forecast(db)
	if err != nil {
		return err
	}
	summary := forecastTable(s, forecasts) + "\n" + forecastTotals(s, forecasts, spent)
	if err := s.Unready(); err != nil {
		summary += "Before it can run: " + err.Error() + "\n"
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), plain.Printable(summary))
	return err
}

func forecastTable(s *study.Study, forecasts []*study.Forecast) string {
	value := func(f *study.Forecast, setting string) string {
		if setting == episode.Split.Name {
			return f.Split
		}
		return f.Settings[setting]
	}
	// A setting gets a column if any condition departs from its default.
	var columns []string
	var header table.Row
	for _, setting := range append(slices.Clone(s.World.About().Settings), episode.Split) {
		if setting.Sweep != nil || slices.ContainsFunc(forecasts, func(f *study.Forecast) bool {
			return cmp.Or(value(f, setting.Name), setting.Default) != setting.Default && !setting.Set || value(f, setting.Name) != value(forecasts[0], setting.Name)
		}) {
			columns, header = append(columns, setting.Name), append(header, setting.Name)
		}
	}
	t := table.NewWriter()
	t.AppendHeader(append(header, "agent", "stored", "to play", "tokens", "cost", "based on"))
	for _, f := range forecasts {
		var row table.Row
		for _, setting := range columns {
			row = append(row, cmp.Or(value(f, setting), f.AllSettings()[setting], "default"))
		}
		var tokens, cost, basis string
		if f.Paid && f.ToPlay > 0 {
			tokens, cost, basis = "unknown", "unknown", fmt.Sprintf("%d episodes", f.Basis)
			if f.Basis > 0 {
				tokens = humanize.Comma(int64(f.Tokens))
			}
			if f.Cost != nil {
				cost = dollars(*f.Cost)
			}
		}
		t.AppendRow(append(row, f.Label(), f.Stored, f.ToPlay, tokens, cost, basis))
	}
	return t.Render()
}

func forecastTotals(s *study.Study, forecasts []*study.Forecast, spent record.Usage) string {
	var stored, toPlay, unknown, unpriced int64
	var projected record.Usage
	for _, f := range forecasts {
		stored, toPlay = stored+f.Stored, toPlay+f.ToPlay
		projected = projected.Plus(record.Usage{Input: int64(f.Tokens), Cost: f.Cost})
		if f.Paid && f.Basis == 0 {
			unknown += f.ToPlay
		} else if f.Paid && f.Cost == nil {
			unpriced += f.ToPlay
		}
	}
	text := fmt.Sprintf("%d episodes to play, %d already stored\n", toPlay, stored)
	line := func(applies bool, format string, args ...any) {
		if applies {
			text += fmt.Sprintf(format+"\n", args...)
		}
	}
	line(spent.Tokens() > 0, "Used so far: %s", spending(float64(spent.Tokens()), spent.Cost))
	line(projected.Tokens() > 0, "Projected for the rest: %s", spending(float64(projected.Tokens()), projected.Cost))
	line(unknown > 0, "%d episodes of models have no projection: play a seed or two first, as with --seeds 0-1", unknown)
	line(unpriced > 0, "%d episodes have no cost: give --price-input and --price-output", unpriced)
	line(toPlay > 0 && s.Cap.ReachedBy(spent.Plus(projected)), "The cap would pause the study before its end")
	return text
}
