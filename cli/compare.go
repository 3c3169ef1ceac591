package cli

import (
	"errors"
	"math"

	"github.com/spf13/cobra"

	"luca/report"
	"luca/report/document"
)

func newCompare() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare [A B]",
		Short: "Test the difference between two agents, two values of a setting, or every option",
		Long: `Give A minus B on the seeds that both have scored, with all else equal: under each
condition that they share, then pooled over those, with tests of whether the effect
depends on the agent or the condition. Where both are audited, compare their gaps too.

A and B are two agents, or two values of one setting of the world or of an agent,
as NAME=VALUE. A value that only one setting has needs no name. With no A and B,
give the pooled effect of every option in which agents of one name differ.`,
		Example: `  luca compare causal-sweep heuristic
  luca compare causal-sweep heuristic --mode disease --score diagnosis,rescue --detect 0.1
  luca compare easy hard --agent causal-sweep
  luca compare reasoning_effort=high reasoning_effort=low --score tokens,inference_gap
  luca compare --out effects.tex --figures figures`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 0 && len(args) != 2 {
				return errors.New("name two sides to compare, or none for every option in which agents differ")
			}
			return nil
		},
	}
	var c report.Comparison
	cmd.Flags().StringSliceVar(&c.Scores, "score", nil, "scores or measures, or tokens, cost, design_gap or inference_gap (default: the score that ranks)")
	cmd.Flags().Float64Var(&c.Detect, "detect", 0, "count the seeds needed to detect a true `difference` of this size (default: 0.05, or a tenth of an amount such as tokens)")
	out, selected := addOutputFlags(cmd), addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("detect") && !(c.Detect >= 1e-6 && c.Detect < math.Inf(1)) {
			return errors.New("--detect must be a number of 0.000001 or more")
		}
		if len(args) == 2 {
			c.First, c.Second = args[0], args[1]
		}
		return out.run(cmd, selected, func(r *report.Report) (document.Document, error) { return r.Compare(c) })
	}
	return cmd
}
