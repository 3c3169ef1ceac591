package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/spf13/cobra"

	"luca/internal/analysis"
	"luca/internal/catalog"
	"luca/internal/episode"
	"luca/internal/report"
	"luca/internal/store"
	"luca/internal/study"
	"luca/record"
	"luca/world"
)

func newRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Play episodes, store them and print the leaderboard",
		Long: `Play episodes on all cores, store them, and print the leaderboard. With no flags,
the built-in agents play three tiers in two modes on seeds 0-19.

Settings take comma lists, and multiply. The same command again finishes what is
missing and repeats nothing.`,
		Example: `  luca run
  luca run --agent causal-sweep --tier medium --genes 20,160 --seeds 0-99
  luca run --rules published --mode disease --tasks diagnose,rescue
  luca run --file organism.json`,
		Args: cobra.NoArgs,
	}
	var plan study.Plan
	flags := cmd.Flags()
	path := addDBFlag(cmd)
	agents := flags.StringArray("agent", nil, "who plays; can repeat (default: the world's built-in agents)")
	agentVersion := flags.String("agent-version", "", "a mark that keeps these agents' episodes apart from earlier ones")
	timeLimit := flags.Duration("time-limit", 0, "how long an outside program may take over one episode, such as 10m")
	seeds := addSeedsFlag(cmd, "seeds, such as 0-19,42 (default 0-19)")
	flags.IntVar(&plan.Repeats, "repeats", 1, "episodes for each seed")
	flags.StringArrayVar(&plan.Files, "file", nil, "an organism `file` to play in place of seeds; can repeat")
	workers := flags.Int("workers", runtime.GOMAXPROCS(0), "episodes at once")
	flags.StringVar(&plan.World, "world", "", "the world: "+worldNames())
	splits := addSettingFlag(cmd, episode.Split)
	settings := addSettingFlags(cmd, catalog.Worlds()...)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *workers < 1 || *workers > 4096 || plan.Repeats < 1 {
			return errors.New("workers must be from 1 to 4096, and repeats at least 1")
		}
		plan.Seeds, plan.Splits, plan.Grids = *seeds, *splits, []study.Grid{settings.grid()}
		for _, name := range agentNames(*agents) {
			plan.Agents = append(plan.Agents, study.AgentSpec{Name: name, Version: *agentVersion, TimeLimit: *timeLimit})
		}
		key, err := secret()
		if err != nil {
			return err
		}
		s, err := study.New(plan, catalog.Catalog{}, key)
		if err != nil {
			return err
		}
		db, err := store.Create(*path)
		if err != nil {
			return err
		}
		err = runStudy(cmd, s, db, *workers)
		return cmp.Or(err, db.Close())
	}
	return cmd
}

func runStudy(cmd *cobra.Command, s *study.Study, db *store.DB, workers int) error {
	if err := db.Claim(); err != nil {
		return err
	}
	var played, found, failed atomic.Int64
	bar := newProgressBar(s.Size(), "playing")
	err := s.Run(cmd.Context(), db, workers, func(summary *record.Summary) {
		switch _ = bar.Add(1); {
		case summary == nil:
			found.Add(1)
		case summary.Status == record.Failed:
			failed.Add(1)
		default:
			played.Add(1)
		}
	})
	_ = bar.Finish()
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted; the same command continues from here: %w", err)
	} else if err != nil {
		return err
	}
	cmd.PrintErrf("%d played, %d already stored, %d in error\n", played.Load(), found.Load(), failed.Load())

	standings, err := analysis.Standings(s.Summaries(db), world.Composite)
	if err == nil {
		err = report.Leaderboard(cmd.OutOrStdout(), standings, catalog.Worlds())
	}
	if err == nil && failed.Load() > 0 {
		err = fmt.Errorf("%d episodes are in error and unscored: the same command plays them again", failed.Load())
	}
	return err
}
