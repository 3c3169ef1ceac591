package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"luca/agent"
	"luca/agent/llm/provider"
	"luca/cli/flags"
	"luca/internal/catalog"
	"luca/internal/plain"
	"luca/internal/store"
	"luca/internal/study"
	"luca/internal/studyfile"
	"luca/record"
	"luca/report"
	"luca/report/render"
)

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [STUDY]",
		Short: "Play episodes, store them and print the leaderboard",
		Long: `Play episodes, store them, and print the leaderboard. With no study and no flags,
the default world's built-in agents play its main conditions on seeds 0-19.

STUDY is a YAML file or one of
` + strings.Join(studyfile.Builtins(), ", ") + `.
Flags override its values. Settings take comma lists, and multiply.

An agent is a built-in name, exec:COMMAND, FILE.py:FUNCTION or PROVIDER/MODEL, with
PROVIDER_API_KEY and PROVIDER_BASE_URL from the environment. The providers are
` + strings.Join(provider.Names(), ", ") + `.

The same command again finishes what is missing and repeats nothing. A model's
episodes go on from their last turn.`,
		Example: `  luca run
  luca run --agent causal-sweep --tier medium --genes 20,160 --seeds 0-99
  luca run validation --agent anthropic/MODEL --reasoning-effort high --max-total-tokens 20000000
  luca run scaling --agent vllm/MODEL --dry-run
  luca run vocabulary --print > study.yaml && luca run study.yaml
  luca run ladder --agent openai/MODEL --climb genes
  luca run scaling --shard 0/4
  luca run --file organism.json`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: studyfile.Builtins(),
	}
	var options study.Options
	set := cmd.Flags()
	path := addDBFlag(cmd)
	dryRun := set.Bool("dry-run", false, "list what would be played and project its cost, and play nothing")
	printPlan := set.Bool("print", false, "print the study as a YAML file, and play nothing")
	set.IntVar(&options.Workers, "workers", runtime.GOMAXPROCS(0), "episodes at once; if given, also the default of --concurrency")
	set.BoolVar(&options.Restart, "restart", false, "start a model's unfinished episodes again, and drop their stored turns")
	described := addPlanFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("dry-run", "print")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if options.Workers < 1 || options.Workers > study.MaxConcurrency {
			return fmt.Errorf("workers must be from 1 to %d", study.MaxConcurrency)
		}
		plan, err := described.plan(args)
		if err != nil {
			return err
		}
		if set.Changed("workers") && !*printPlan {
			plan.Shared.Concurrency = cmp.Or(plan.Shared.Concurrency, options.Workers)
		}
		if set.Changed("shard") && !set.Changed("db") {
			*path = plan.Shard.Path(*path)
		}
		key, err := flags.Secret()
		if err != nil {
			return err
		}
		s, err := study.New(plan, catalog.Catalog{}, key)
		if err != nil {
			return err
		}
		if *printPlan {
			_, err := io.WriteString(cmd.OutOrStdout(), studyfile.Format(plan, s.World))
			return err
		} else if *dryRun {
			return forecast(cmd, s, *path)
		}
		return runStudy(cmd, s, *path, options)
	}
	return cmd
}

func runStudy(cmd *cobra.Command, s *study.Study, path string, options study.Options) (err error) {
	if err := s.Unready(); err != nil {
		return err
	}
	if err := s.Prepare(cmd.Context()); err != nil {
		return err
	}
	db, err := store.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, db.Close()) }()
	if err := db.Claim(); err != nil {
		return err
	}
	if err := s.Bind(db); err != nil {
		return err
	}

	progress := newRunProgress(cmd.ErrOrStderr(), s.Size())
	options.Observer = progress
	stopped := s.Run(cmd.Context(), db, options)
	progress.finish()
	if _, halted := errors.AsType[agent.Halt](stopped); halted {
		return fmt.Errorf("%w\nNothing is lost: the same command then continues from here", stopped)
	} else if errors.Is(stopped, context.Canceled) {
		return errInterrupted
	} else if stopped != nil && !errors.Is(stopped, study.ErrCapped) {
		return stopped
	}

	remarks := runRemarks{spent: progress.spent, priced: s.HasPrices}
	if err := printLeaderboard(cmd, remarks.gather(s.Summaries(db))); err != nil {
		return err
	}
	cmd.PrintErr(plain.Printable(remarks.String()))
	for _, fall := range s.Falls() {
		cmd.PrintErrln(plain.Printable(fall))
	}
	broken := remarks.crashes.show(cmd.ErrOrStderr(), db)
	if stopped != nil {
		return fmt.Errorf("%w, and its unfinished episodes are paused and unscored: raise the cap and they continue from their last turn", stopped)
	} else if progress.failed > 0 {
		return fmt.Errorf("%s in error and unscored: the same command tries again", english.Plural(int(progress.failed), "episode is", "episodes are"))
	}
	return broken
}

func printLeaderboard(cmd *cobra.Command, summaries iter.Seq2[*record.Summary, error]) error {
	d, err := report.Leaderboard(summaries)
	if err != nil {
		return err
	}
	return render.Text(cmd.OutOrStdout(), d)
}
