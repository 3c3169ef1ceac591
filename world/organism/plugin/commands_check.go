package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/episode"
	"luca/record"
	"luca/world"
	"luca/world/organism"
	"luca/world/organism/guarantee"
)

func newOrganismCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check the paper's guarantees over many seeds",
		Long: `Export each organism, read it back, and check the paper's guarantees on it with a
separate, plain solver. It exits non-zero if any is broken, as "tasks defeat
addition" is under published rules. Settings take comma lists, and multiply.`,
		Example: `  luca organism check --seeds 0-999
  luca organism check --genes 160,1280
  luca organism check --rules published --mode healthy`,
		Args: cobra.NoArgs,
	}
	seedList := flags.AddSeeds(cmd, "seeds, such as 0-19,42 (default 0-19)")
	files := cmd.Flags().StringArray("file", nil, "an organism `file`, in place of seeds; can repeat")
	cmd.MarkFlagsMutuallyExclusive("seeds", "file")
	splits := flags.AddSetting(cmd, episode.Split)
	settings := flags.AddSettings(cmd, organism.World{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *files != nil {
			*seedList = "0"
		}
		seeds, err := record.ParseSeeds(cmp.Or(*seedList, "0-19"))
		if err != nil {
			return err
		}
		key, err := flags.Secret()
		if err != nil {
			return err
		}
		envs, err := episode.LoadEnvs(organism.World{}, []world.Grid{settings.Grid()}, *files, *splits, key)
		if err != nil {
			return err
		}
		bar := flags.NewProgressBar(seeds.Len()*int64(len(envs)), "checking")
		surveys := make([]*guarantee.Survey, len(envs))
		for i := 0; i < len(envs) && err == nil; i++ {
			surveys[i], err = guarantee.Run(cmd.Context(), envs[i], seeds, func() { _ = bar.Add(1) })
		}
		_ = bar.Finish()
		if err != nil {
			return err
		}
		return printSurveys(cmd.OutOrStdout(), envNames(envs), surveys)
	}
	return cmd
}

// envNames names each environment by its tier, its mode and whatever else varies.
func envNames(envs []*episode.Env) (names []string) {
	describe := func(env *episode.Env) map[string]string {
		group := env.Group("", nil)
		settings := maps.Clone(group.Settings)
		settings["split"], settings["file"] = group.Split, fmt.Sprintf("%.8s", env.Instance(0).File)
		return settings
	}
	for _, env := range envs {
		settings := describe(env)
		parts := []string{settings["tier"], settings["mode"]}
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			differs := func(other *episode.Env) bool { return describe(other)[name] != settings[name] }
			if !slices.Contains([]string{"tier", "mode", "tasks"}, name) && slices.ContainsFunc(envs, differs) {
				parts = append(parts, name+"="+settings[name])
			}
		}
		names = append(names, strings.Join(parts, "\n"))
	}
	return names
}

// printSurveys returns an error if a guarantee is broken.
func printSurveys(out io.Writer, names []string, surveys []*guarantee.Survey) error {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	header := table.Row{""}
	for _, name := range names {
		header = append(header, name)
	}
	t.AppendHeader(header)
	row := func(title string, cell func(*guarantee.Survey) string) {
		cells := table.Row{title}
		for _, s := range surveys {
			cells = append(cells, cell(s))
		}
		t.AppendRow(cells)
	}
	spread := func(title, format string, of func(*guarantee.Survey) guarantee.Spread) {
		row(title, func(s *guarantee.Survey) string {
			if q := of(s); q.N > 0 {
				return fmt.Sprintf(format, q.Sum/float64(q.N), q.Min, q.Max)
			}
			return "-"
		})
	}
	spread("targetable genes", "%.0[1]f", func(s *guarantee.Survey) guarantee.Spread { return s.Targetable })
	spread("readout genes", "%.0[1]f", func(s *guarantee.Survey) guarantee.Spread { return s.Readout })
	spread("latent genes", "%.0[1]f", func(s *guarantee.Survey) guarantee.Spread { return s.Latent })
	spread("edges: mean (range)", "%.0f (%.0f-%.0f)", func(s *guarantee.Survey) guarantee.Spread { return s.Edges })
	spread("share of tasks that addition solves", "%.2[1]f", func(s *guarantee.Survey) guarantee.Spread { return s.Additive })
	spread("largest additive residual: mean", "%.3[1]f", func(s *guarantee.Survey) guarantee.Spread { return s.Residual })
	spread("alternative faults: mean (most)", "%.2[1]f (%.0[3]f)", func(s *guarantee.Survey) guarantee.Spread { return s.Alternatives })
	spread("draws for a seed: mean (most)", "%.2[1]f (%.0[3]f)", func(s *guarantee.Survey) guarantee.Spread { return s.Draws })
	t.AppendSeparator()
	var failures []error
	for _, g := range guarantee.All {
		row(g, func(s *guarantee.Survey) string {
			if s.Broken[g] > 0 {
				return fmt.Sprintf("BROKEN in %d", s.Broken[g])
			} else if s.Checked[g] == 0 {
				return "-"
			}
			return "holds"
		})
	}
	t.AppendSeparator()
	row("seeds skipped", func(s *guarantee.Survey) string { return fmt.Sprint(s.Skipped) })
	row("seeds passing", func(s *guarantee.Survey) string { return fmt.Sprintf("%d/%d", s.Passed, s.Seeds-s.Skipped) })
	for i, s := range surveys {
		if name := strings.ReplaceAll(names[i], "\n", " "); s.Undrawn != nil {
			failures = append(failures, fmt.Errorf("%s, seed %d: %w", name, s.FirstBroken, s.Undrawn))
		} else if len(s.Broken) > 0 {
			failures = append(failures, fmt.Errorf("%s: a guarantee is broken, first at seed %d", name, s.FirstBroken))
		}
	}
	_, err := fmt.Fprintln(out, t.Render())
	return cmp.Or(err, errors.Join(failures...))
}
