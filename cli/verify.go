package cli

import (
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/internal/plain"
	"luca/record"
)

// failuresShown keeps one cause, such as a missing secret, from flooding the screen.
const failuresShown = 20

func newVerify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Replay stored episodes and confirm their results and scores",
		Long: `Replay each stored episode's calls on a fresh copy of its world, and confirm every
result, score and truth. No agent is run. Private episodes need their LUCA_SECRET.`,
		Example: `  luca verify
  luca verify --db results.db --agent causal-sweep`,
		Args: cobra.NoArgs,
	}
	selected := addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		db, filter, err := selected.open()
		if err != nil {
			return err
		}
		defer db.Close()
		var mu sync.Mutex
		total, failed := 0, 0
		bar := flags.NewProgressBar(-1, "verifying")
		err = forEachRecord(cmd.Context(), db, filter, func(ctx context.Context, r *record.Record, envOf envFunc) error {
			env, err := envOf()
			if err == nil {
				err = env.Verify(ctx, r)
			}
			mu.Lock()
			defer mu.Unlock()
			if total++; err != nil {
				if failed++; failed <= failuresShown {
					fmt.Fprintln(cmd.OutOrStdout(), plain.Printable(r.ID+": "+err.Error()))
				}
			}
			return bar.Add(1)
		})
		_ = bar.Finish()
		if err != nil {
			return err
		}
		if failed > 0 {
			return fmt.Errorf("%d of %d episodes could not be confirmed", failed, total)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d episodes replayed, and all match their records\n", total)
		return err
	}
	return cmd
}
