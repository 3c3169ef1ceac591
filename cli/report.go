package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"luca/report"
	"luca/report/document"
)

func newReport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Print the tables and draw the figures of stored episodes",
		Long: `Analyse whatever the database holds: scores, strategy, scaling, ablations, the audit,
cost and errors. Every mean comes with its 95% interval and its number of seeds.
The other flags pick which episodes count.`,
		Example: `  luca report --section leaderboard
  luca report --format html --out report.html
  luca report --section overview --out table.tex
  luca report --out report.md --figures figures
  luca report --format csv --mode disease --section scores,diagnosis`,
		Args: cobra.NoArgs,
	}
	out := addOutputFlags(cmd)
	sections := cmd.Flags().StringSlice("section", nil, "only these sections: "+strings.Join(report.SectionIDs(), ", "))
	selected := addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return out.run(cmd, selected, func(r *report.Report) (document.Document, error) { return r.Document(*sections...) })
	}
	return cmd
}
