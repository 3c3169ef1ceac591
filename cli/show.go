package cli

import (
	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/internal/store"
	"luca/report"
)

func newShow() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show EPISODE",
		Short: "Print an episode's transcript",
		Long:  "Print an episode's transcript, truth and scores. EPISODE is its id, or the start of it.",
		Example: `  luca export --format csv | head   find an id
  luca show 3fa9c1`,
		Args:   cobra.ExactArgs(1),
		PreRun: flags.EndOnInterrupt,
	}
	path := addDBFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		db, err := openSource(cmd.Context(), *path, store.Read)
		if err != nil {
			return err
		}
		defer db.Close()
		r, err := db.Get(args[0])
		if err != nil {
			return err
		}
		return report.Transcript(cmd.OutOrStdout(), r)
	}
	return cmd
}
