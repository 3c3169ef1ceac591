package cli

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

	"luca/internal/episode"
	"luca/internal/guarantee"
	"luca/internal/study"
	"luca/record"
	"luca/world/organism"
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
	var plan study.Plan
	seedList := addSeedsFlag(cmd, "seeds, such as 0-19,42 (default 0-19)")
	cmd.Flags().StringArrayVar(&plan.Files, "file", nil, "an organism `file`, in place of seeds; can repeat")
	cmd.MarkFlagsMutuallyExclusive("seeds", "file")
	splits := addSettingFlag(cmd, episode.Split)
	settings := addSettingFlags(cmd, organism.World{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if plan.Files != nil {
			*seedList = "0"
		}
		seeds, err := record.ParseSeeds(cmp.Or(*seedList, "0-19"))
		if err != nil {
			return err
		}
		key, err := secret()
		if err != nil {
			return err
		}
		plan.Splits, plan.Grids = *splits, []study.Grid{settings.grid()}
		stages, err := plan.Stages(organism.World{}, key)
		if err != nil {
			return err
		}
		bar := newProgressBar(seeds.Len()*int64(len(stages)), "checking")
		surveys := make([]*guarantee.Survey, len(stages))
		for i := 0; i < len(stages) && err == nil; i++ {
			surveys[i], err = guarantee.Run(cmd.Context(), stages[i], seeds, func() { _ = bar.Add(1) })
		}
		if _ = bar.Finish(); err != nil {
			return err
		}
		return printSurveys(cmd.OutOrStdout(), stageNames(stages), surveys)
	}
	return cmd
}

// stageNames names each stage by its tier, its mode and whatever else varies.
func stageNames(stages []*episode.Stage) (names []string) {
	describe := func(stage *episode.Stage) map[string]string {
		group := stage.Group("", nil)
		settings := maps.Clone(group.Settings)
		settings["split"], settings["file"] = group.Split, fmt.Sprintf("%.8s", stage.Instance(0).File)
		return settings
	}
	for _, stage := range stages {
		settings := describe(stage)
		parts := []string{settings["tier"], settings["mode"]}
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			differs := func(other *episode.Stage) bool { return describe(other)[name] != settings[name] }
			if !slices.Contains([]string{"tier", "mode", "tasks"}, name) && slices.ContainsFunc(stages, differs) {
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
