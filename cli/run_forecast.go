package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"luca/episode"
	"luca/internal/plain"
	"luca/internal/store"
	"luca/internal/study"
	"luca/record"
	"luca/report/document"
	"luca/report/render"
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
	// A setting is named if any condition departs from its default.
	var named []string
	for _, setting := range append(slices.Clone(s.World.About().Settings), episode.Split) {
		if setting.Sweep != nil || slices.ContainsFunc(forecasts, func(f *study.Forecast) bool {
			return cmp.Or(value(f, setting.Name), setting.Default) != setting.Default && !setting.Set || value(f, setting.Name) != value(forecasts[0], setting.Name)
		}) {
			named = append(named, setting.Name)
		}
	}
	t := document.Table{Columns: []string{"agent", "stored", "to play", "tokens", "cost", "based on"}}
	for _, f := range forecasts {
		var words []string
		for _, setting := range named {
			if given := cmp.Or(value(f, setting), f.AllSettings()[setting]); given != "" {
				words = append(words, setting+"="+given)
			}
		}
		if title := strings.Join(words, ", "); t.Parts == nil || t.Parts[len(t.Parts)-1].Title != title {
			t.Parts = append(t.Parts, document.Part{Title: title})
		}
		tokens, cost, basis := document.Blank, document.Blank, document.Blank
		if f.Paid && f.ToPlay > 0 {
			tokens, cost, basis = document.Label("unknown"), document.Label("unknown"), document.Label(english.Plural(int(f.Basis), "episode", ""))
			if f.Basis > 0 {
				tokens = document.Cell{Text: humanize.Comma(int64(f.Tokens)), Number: &f.Tokens}
			}
			if f.Cost != nil {
				cost = document.Cell{Text: dollars(*f.Cost), Number: f.Cost}
			}
		}
		part := &t.Parts[len(t.Parts)-1]
		part.Rows = append(part.Rows, []document.Cell{document.Label(f.Label()), document.Count(int(f.Stored)), document.Count(int(f.ToPlay)), tokens, cost, basis})
	}
	return render.TextTable(t.Filled())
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
	text := fmt.Sprintf("%d %s to play, %d already stored\n", toPlay, english.PluralWord(int(toPlay), "episode", ""), stored)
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
