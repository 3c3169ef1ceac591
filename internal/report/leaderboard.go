package report

import (
	"fmt"
	"io"

	"github.com/jedib0t/go-pretty/v6/table"

	"luca/internal/analysis"
)

// Leaderboard prints each group's standing.
func Leaderboard(out io.Writer, standings []analysis.Standing) error {
	t := table.NewWriter()
	t.AppendHeader(table.Row{"tier", "mode", "agent", "composite", "95% interval", "n", "errors", "skipped"})
	for _, s := range standings {
		t.AppendRow(table.Row{s.Settings["tier"], s.Settings["mode"], Printable(s.Agent), fmt.Sprintf("%.3f", s.Score.Mean),
			fmt.Sprintf("%.3f–%.3f", s.Score.Low, s.Score.High), s.Score.N, s.Errors, s.Skipped})
	}
	_, err := fmt.Fprintln(out, t.Render())
	return err
}
