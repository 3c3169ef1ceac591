// Package cli is the luca command's flags and wiring, a file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/internal/plain"
	"luca/internal/version"
	"luca/world"
)

var errInterrupted = errors.New("interrupted; the same command continues from here")

// Main runs the command line and returns the exit code.
func Main() int {
	ctx := context.Background()
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		// A closing terminal may hang up twice, and agents must be stopped even so.
		var stop func()
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once

	root := newRoot()
	err := flags.RefuseRepeats(root, os.Args[1:])
	if err == nil {
		err = root.ExecuteContext(ctx)
	}
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "luca:", plain.Printable(err.Error()))
	if errors.Is(err, errInterrupted) || errors.Is(err, context.Canceled) {
		return 130
	}
	return 1
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "luca",
		Short: "A benchmark and training environment for experimental reasoning",
		Long: `LUCA gives an agent a hidden system and a budget of experiments, then scores what
it has found out against the truth.`,
		Example: `  luca run                     play the built-in agents and print the leaderboard
  luca report                  print tables of what is stored
  luca serve                   read transcripts and play, in a browser`,
		Version:       version.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsagesWrapped 100"))
	root.AddCommand(newRun(), newReport(), newCompare(), newAudit(), newShow(),
		newExport(), newMerge(), newVerify(), newLabel(), newRemove(), newServe(), newMCP(), newVector())
	for _, w := range world.All() {
		if w, ok := w.(World); ok {
			root.AddCommand(w.Command())
		}
	}
	return root
}

// World is a world with a command of its own.
type World interface {
	world.World
	Command() *cobra.Command
}

func worldNames() string { return strings.Join(world.Names(), ", ") }
