package cli

import (
	"errors"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"luca/report"
	"luca/report/document"
	"luca/world"
)

func newCompare() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare A B",
		Short: "Test the difference between two agents, or two values of a setting",
		Long: `Give A minus B on the seeds that both have scored, under each condition that they
share: a bootstrap interval, Wilcoxon's signed-rank test with Holm's correction,
and how many seeds it would take to detect a given difference.

A and B are two agents, or two values of one setting of the world or of an agent,
as NAME=VALUE. A value that only one setting of the world has needs no name.`,
		Example: `  luca compare causal-sweep heuristic
  luca compare causal-sweep heuristic --mode disease --score diagnosis,rescue --detect 0.1
  luca compare easy hard --agent causal-sweep
  luca compare version=new version=old`,
		Args: cobra.ExactArgs(2),
	}
	var c report.Comparison
	cmd.Flags().StringSliceVar(&c.Scores, "score", []string{world.Composite}, "the scores or strategy measures to compare")
	cmd.Flags().Float64Var(&c.Detect, "detect", 0.05, "count the seeds needed to detect a true `difference` of this size")
	out, selected := addOutputFlags(cmd), addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if math.IsNaN(c.Detect) || c.Detect < 1e-6 || math.IsInf(c.Detect, 0) || len(c.Scores) == 0 {
			return errors.New("--detect must be a number of 0.000001 or more, and --score must name a score")
		}
		c.First, c.Second, c.Scores = args[0], args[1], slices.Compact(slices.Sorted(slices.Values(c.Scores)))
		return out.run(cmd, selected, func(r *report.Report) (document.Document, error) { return r.Compare(c) })
	}
	return cmd
}
