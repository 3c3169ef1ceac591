package plugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"luca/cli/flags"
	"luca/episode"
	"luca/record"
	"luca/world"
	"luca/world/pathway"
	"luca/world/pathway/guarantee"
)

func newCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check the guarantees over many seeds",
		Long: `Check each pathway's guarantees with a separate, plain simulator, and exit
non-zero if any is broken. Settings take comma lists, and multiply.`,
		Example: `  luca pathway check --tier easy,medium,hard --seeds 0-999
  luca pathway check --genes 4,256 --feedback 0,0.25`,
		Args: cobra.NoArgs,
	}
	seedList := flags.AddSeeds(cmd, "seeds, such as 0-19,42 (default 0-19)")
	files := cmd.Flags().StringArray("file", nil, "a .bnet `file`; can repeat")
	splits := flags.AddSetting(cmd, episode.Split)
	settings := flags.AddSettings(cmd, pathway.World{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		seeds, err := record.ParseSeeds(cmp.Or(*seedList, "0-19"))
		if err != nil {
			return err
		}
		secret, err := flags.Secret()
		if err != nil {
			return err
		}
		envs, err := episode.LoadEnvs(pathway.World{}, []world.Grid{settings.Grid()}, *files, *splits, secret)
		if err != nil {
			return err
		}
		bar := flags.NewProgressBar(seeds.Len()*int64(len(envs)), "checking")
		t := newTable(table.Row{"condition", "seeds passing", "skipped", "guarantees"})
		var failed error
		for _, env := range envs {
			found, err := checkSeeds(cmd.Context(), env, seeds, func() { _ = bar.Add(1) })
			if err != nil {
				return err
			}
			if len(found.firstBroken) > 0 {
				failed = errors.New("a guarantee is broken")
			}
			t.AppendRow(table.Row{describe(env), fmt.Sprintf("%d/%d", found.passed, seeds.Len()-found.skipped), found.skipped, found.verdicts(env)})
			t.AppendSeparator()
		}
		_ = bar.Finish()
		_, err = fmt.Fprintln(cmd.OutOrStdout(), t.Render())
		return cmp.Or(err, failed)
	}
	return cmd
}

// findings adds up the checks of one condition.
type findings struct {
	passed, skipped int64
	firstBroken     map[string]int64 // the lowest seed, by guarantee
}

func checkSeeds(ctx context.Context, env *episode.Env, seeds record.Seeds, progress func()) (findings, error) {
	found := findings{firstBroken: map[string]int64{}}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for seed := range seeds.All() {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			broken, err := guarantee.Check(ctx, env.Condition.(*pathway.Condition), env.Key(seed))
			mu.Lock()
			defer mu.Unlock()
			progress()
			if errors.Is(err, world.ErrSkipped) {
				found.skipped++
				return nil
			}
			for _, g := range broken {
				if first, ok := found.firstBroken[g]; !ok || seed < first {
					found.firstBroken[g] = seed
				}
			}
			if len(broken) == 0 {
				found.passed++
			}
			return err
		})
	}
	err := group.Wait()
	return found, err
}

func (f findings) verdicts(env *episode.Env) string {
	var lines []string
	for _, g := range guarantee.Promised(env.Condition.(*pathway.Condition)) {
		if seed, broken := f.firstBroken[g]; broken {
			lines = append(lines, fmt.Sprintf("%s: BROKEN, first at seed %d", g, seed))
		} else if f.passed > 0 {
			lines = append(lines, g+": holds")
		}
	}
	return strings.Join(lines, "\n")
}

func describe(env *episode.Env) string {
	group := env.Group("", nil)
	lines := []string{"split=" + group.Split}
	if group.FromFile {
		lines = append(lines, fmt.Sprintf("file=%.8s", env.Instance(0).File))
	}
	for _, name := range slices.Sorted(maps.Keys(group.Settings)) {
		lines = append(lines, name+"="+group.Settings[name])
	}
	return strings.Join(lines, "\n")
}
