// Package cli is the luca command's flags and wiring, a file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"luca/internal/episode"
	"luca/internal/report"
	"luca/internal/version"
)

var errInterrupted = errors.New("interrupted; the same command continues from here")

// Main runs the command line and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once

	err := newRoot().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "luca:", report.Printable(err.Error()))
	if errors.Is(err, errInterrupted) || errors.Is(err, context.Canceled) {
		return 130
	}
	return 1
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "luca",
		Short: "A benchmark and training environment for experimental reasoning",
		Long: `LUCA gives an agent a hidden system and a budget of experiments, then scores its
predictions, its diagnosis of a fault and its rescue, each on its own.`,
		Example: `  luca run                     play the built-in agents and print the leaderboard
  luca export > luca.jsonl     write out every record
  luca organism show --seed 3  look inside an organism`,
		Version:       version.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(newRun())
	root.AddCommand(newReport())
	root.AddCommand(newCompare())
	root.AddCommand(newAudit())
	root.AddCommand(newShow())
	root.AddCommand(newExport())
	root.AddCommand(newMerge())
	root.AddCommand(newVerify())
	root.AddCommand(newOrganism())
	root.AddCommand(newServe())
	root.AddCommand(newMCP())
	return root
}

// endOnInterrupt lets a signal end at once a command that has nothing to save.
func endOnInterrupt(*cobra.Command, []string) { signal.Reset(os.Interrupt, syscall.SIGTERM) }

// secret reads LUCA_SECRET, which keys every draw of a private test set.
func secret() (episode.Secret, error) { return episode.NewSecret(os.Getenv("LUCA_SECRET")) }
