package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/world"
	"luca/world/organism"
	"luca/world/organism/anatomy"
)

func newOrganismShow() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show",
		Short: "Describe an organism, or draw it",
		Long: `Describe an organism's modules, genes, signals, phenotypes, fault and tasks, or
draw them as the web lab does. Above 50 genes, both keep to the modules around
the fault and the tasks.`,
		Example: `  luca organism show --tier hard --mode disease --seed 3
  luca organism show --genes 1280 --mode disease --out organism.svg`,
		Args: cobra.NoArgs,
	}
	out := cmd.Flags().String("out", "", "draw it to this SVG `file`, or to standard output for -")
	instance := flags.AddInstance(cmd, organism.World{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *out != "" && *out != "-" && !strings.EqualFold(filepath.Ext(*out), ".svg") {
			return fmt.Errorf("the drawing is SVG, so --out must end in .svg or be -, not %.80q", *out)
		}
		a, err := anatomyOf(cmd.Context(), instance)
		if err != nil {
			return err
		}
		switch *out {
		case "":
			_, err = io.WriteString(cmd.OutOrStdout(), a.Describe())
			return err
		case "-":
			return a.Draw(cmd.OutOrStdout())
		}
		var drawing bytes.Buffer
		if err := a.Draw(&drawing); err != nil {
			return err
		}
		return os.WriteFile(*out, drawing.Bytes(), 0o666)
	}
	return cmd
}

// anatomyOf is that of the organism that the flags name, with its tasks if it has valid ones.
func anatomyOf(ctx context.Context, f *flags.Instance) (*anatomy.Anatomy, error) {
	env, err := f.Env(organism.World{})
	if err != nil {
		return nil, err
	}
	condition, key := env.Condition.(*organism.Condition), env.Key(f.Seed)
	in, err := condition.Draw(ctx, key)
	if err == nil {
		return anatomy.Of(in), nil
	} else if !errors.Is(err, world.ErrSkipped) {
		return nil, err
	}
	o, err := condition.Organism(ctx, key)
	if err != nil {
		return nil, err
	}
	return anatomy.New(o, nil), nil
}
