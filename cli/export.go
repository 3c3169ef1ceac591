package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/internal/store"
	"luca/record"
	"luca/report"
)

func newExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write stored records to standard output",
		Long: `Write stored records to standard output: whole, as one JSON object a line, or as a
CSV row for each episode without its transcript.`,
		Example: `  luca export > luca.jsonl
  luca export --format csv --agent causal-sweep --tier hard > sweep.csv`,
		Args:   cobra.NoArgs,
		PreRun: flags.EndOnInterrupt,
	}
	format := cmd.Flags().String("format", "jsonl", "jsonl or csv")
	selected := addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		export := map[string]func(io.Writer, *store.DB, store.Filter) (int, error){"jsonl": exportJSONL, "csv": exportCSV}[*format]
		if export == nil {
			return fmt.Errorf("unknown format %q: choose from jsonl, csv", *format)
		}
		db, filter, err := selected.open()
		if err != nil {
			return err
		}
		defer db.Close()
		out := bufio.NewWriterSize(cmd.OutOrStdout(), 1<<16)
		n, err := export(out, db, filter)
		if err == nil && n == 0 {
			return errNoEpisodes
		}
		return cmp.Or(err, out.Flush())
	}
	return cmd
}

func exportJSONL(out io.Writer, db *store.DB, filter store.Filter) (n int, err error) {
	for r, err := range db.Records(filter) {
		if err == nil {
			_, err = out.Write(append(r.Export(), '\n'))
		}
		if err != nil {
			return n, err
		}
		n++
	}
	return n, nil
}

func exportCSV(out io.Writer, db *store.DB, filter store.Filter) (int, error) {
	return report.EpisodesCSV(out, func(yield func(*record.Summary, error) bool) {
		for s, err := range db.Summaries(filter) {
			if err == nil {
				s.Group = new(*s.Group) // which the summaries share
				s.Settings = s.Group.AllSettings()
			}
			if !yield(s, err) {
				return
			}
		}
	})
}
