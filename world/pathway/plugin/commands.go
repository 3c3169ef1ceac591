package plugin

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/world/pathway"
)

// Command implements cli.World.
func (World) Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pathway",
		Short: "Look inside a pathway, or check the guarantees",
		Example: `  luca pathway show --tier hard --seed 3
  luca pathway export --seed 3 > pathway.bnet
  luca pathway simulate --file pathway.bnet --set S1=1,G2=0
  luca pathway check --seeds 0-999`,
		Args:             cobra.NoArgs,
		PersistentPreRun: flags.EndOnInterrupt,
		RunE:             func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newShow(), newExport(), newSimulate(), newCheck())
	return cmd
}

// draw returns the instance that the flags name.
func draw(ctx context.Context, f *flags.Instance) (*pathway.Instance, error) {
	env, err := f.Env(pathway.World{})
	if err != nil {
		return nil, err
	}
	return env.Condition.(*pathway.Condition).Draw(ctx, env.Key(f.Seed))
}

func newTable(header table.Row) table.Writer {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	t.AppendHeader(header)
	return t
}

func newShow() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show",
		Short: "Describe a pathway's settings, genes and rules",
		Example: `  luca pathway show --tier hard --seed 3
  luca pathway show --file mapk.bnet --vocabulary real`,
		Args: cobra.NoArgs,
	}
	instance := flags.AddInstance(cmd, pathway.World{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in, err := draw(cmd.Context(), instance)
		if err != nil {
			return err
		}
		truth := in.Truth()
		name := func(name string) string {
			if original, ok := truth.FileNames[name]; ok {
				return name + " (" + original + ")"
			}
			return name
		}
		t := newTable(table.Row{"node", "kind", "rule"})
		t.SetColumnConfigs([]table.ColumnConfig{{Name: "rule", WidthMax: 80, WidthMaxEnforcer: text.WrapSoft}})
		for _, signal := range truth.Signals {
			t.AppendRow(table.Row{name(signal), "signal", ""})
		}
		for gene, rule := range in.Rules {
			kind := "unreadable"
			if slices.Contains(in.Readable, gene) {
				kind = "readable"
			}
			t.AppendRow(table.Row{name(in.Names[gene]), kind, rule.Format(in.Names)})
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "genes %d, signals %d, readable %d, edges %d, %s\nbudget %d, rounds %d, holds %d, noise %v\n%s\n",
			in.NumGenes, in.NumSignals, in.NumReadable, len(truth.Edges), in.Dynamics(), in.Budget, in.Rounds, in.Holds, in.Noise, t.Render())
		return err
	}
	return cmd
}

func newExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print a pathway as a .bnet file, under the names that an agent sees",
		Example: "  luca pathway export --tier hard --seed 3 > pathway.bnet",
		Args:    cobra.NoArgs,
	}
	instance := flags.AddInstance(cmd, pathway.World{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in, err := draw(cmd.Context(), instance)
		if err == nil {
			_, err = cmd.OutOrStdout().Write(in.File())
		}
		return err
	}
	return cmd
}

func newSimulate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Print the genes that read on and cycling in one noiseless experiment",
		Long: `Print the genes that read on and cycling in one noiseless experiment, held and
unreadable ones included. A signal that is not set is off. With --file, the names
are the file's own.`,
		Example: `  luca pathway simulate --seed 3 --set S1=1,G2=0
  luca pathway simulate --file mapk.bnet --set DNA_damage=1,p53=0`,
		Args: cobra.NoArgs,
	}
	set := cmd.Flags().StringSlice("set", nil, "signals and held genes, each as `NAME=1` or NAME=0")
	instance := flags.AddInstance(cmd, pathway.World{})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		network, err := networkOf(cmd, instance)
		if err != nil {
			return err
		}
		setup, err := readSetup(network, *set)
		if err != nil {
			return fmt.Errorf("--set: %w", err)
		}
		batch := pathway.NewBatch(len(network.Genes()), len(network.Signals()), 1)
		batch.Set(0, setup)
		readings := network.Simulator().Run(batch)
		genes := [...][]string{pathway.On: {}, pathway.Cycling: {}}
		for gene, name := range network.Genes() {
			genes[readings.Level(gene, 0)] = append(genes[readings.Level(gene, 0)], name)
		}
		return json.NewEncoder(cmd.OutOrStdout()).Encode(struct {
			On      []string `json:"on"`
			Cycling []string `json:"cycling"`
		}{genes[pathway.On], genes[pathway.Cycling]})
	}
	return cmd
}

// networkOf returns a file's network as it is, since it need not make a valid episode, or else the seed's.
func networkOf(cmd *cobra.Command, instance *flags.Instance) (pathway.Network, error) {
	path := cmd.Flag("file").Value.String()
	if path == "" {
		in, err := draw(cmd.Context(), instance)
		if err != nil {
			return pathway.Network{}, err
		}
		return in.Network, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return pathway.Network{}, err
	}
	network, err := pathway.ParseFile(data)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return network, err
}

func readSetup(network pathway.Network, pairs []string) (pathway.Setup, error) {
	var e pathway.Experiment
	for _, pair := range pairs {
		name, level, _ := strings.Cut(pair, "=")
		on, ok := pathway.ParseConstant(strings.TrimSpace(level))
		switch {
		case !ok:
			return pathway.Setup{}, fmt.Errorf("%.40q is not like G1=1 or G1=0", pair)
		case on:
			e.On = append(e.On, strings.TrimSpace(name))
		default:
			e.Off = append(e.Off, strings.TrimSpace(name))
		}
	}
	return pathway.NewIndex(network.Genes(), network.Signals()).Setup(e)
}
