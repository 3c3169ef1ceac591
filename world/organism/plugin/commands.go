package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/world/organism"
)

// Command implements cli.World.
func (World) Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "organism",
		Short: "Look inside an organism, or check the guarantees",
		Example: `  luca organism show --tier hard --mode disease --seed 3
  luca organism export --seed 3 > organism.json
  luca organism simulate --file organism.json --set G001=BLOCK,G002=BOOST
  luca organism check --seeds 0-999`,
		Args:             cobra.NoArgs,
		PersistentPreRun: flags.EndOnInterrupt,
		RunE:             func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newOrganismShow(), newOrganismExport(), newOrganismSimulate(), newOrganismCheck())
	return cmd
}

// organismOf returns the organism that the flags name. That of a file needs no valid task.
func organismOf(ctx context.Context, f *flags.Instance) (*organism.Organism, error) {
	env, err := f.Env(organism.World{})
	if err != nil {
		return nil, err
	}
	return env.Condition.(*organism.Condition).Organism(ctx, env.Key(f.Seed))
}

func newOrganismExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print an organism's file, in the format of the paper's authors",
		Example: "  luca organism export --tier hard --mode disease --seed 3 > organism.json",
		Args:    cobra.NoArgs,
	}
	instance := flags.AddInstance(cmd, organism.World{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o, err := organismOf(cmd.Context(), instance)
		if err != nil {
			return err
		}
		file, err := o.Marshal()
		if err == nil {
			_, err = cmd.OutOrStdout().Write(append(file, '\n'))
		}
		return err
	}
	return cmd
}

func newOrganismSimulate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Print an organism's noiseless phenotypes under interventions",
		Example: `  luca organism simulate --seed 3 --set G001=BLOCK,G002=BOOST
  luca organism simulate --file organism.json`,
		Args: cobra.NoArgs,
	}
	set := cmd.Flags().StringSlice("set", nil, "interventions, each as `TARGET=VERB`")
	instance := flags.AddInstance(cmd, organism.World{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o, err := organismOf(cmd.Context(), instance)
		if err != nil {
			return err
		}
		doses, err := readDoses(o, *set)
		if err != nil {
			return fmt.Errorf("--set: %w", err)
		}
		profile, settled := organism.NewSolver(o).Phenotypes(doses...)
		return json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"phenotypes": o.Label(profile), "status": organism.Status(settled)})
	}
	return cmd
}

func readDoses(o *organism.Organism, pairs []string) ([]organism.Dose, error) {
	reader, doses := organism.NewOmniscientReader(o), make([]organism.Dose, len(pairs))
	for i, pair := range pairs {
		target, verb, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("%.40q is not like G001=BLOCK", pair)
		}
		var err error
		doses[i], err = reader.Dose(target, verb)
		if err != nil {
			return nil, err
		}
	}
	return reader.Combine(doses)
}
