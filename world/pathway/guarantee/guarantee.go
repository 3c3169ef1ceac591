// Package guarantee checks what the pathway world promises of each instance,
// with a second, plain simulator.
package guarantee

import (
	"context"
	"encoding/json"
	"slices"

	"luca/world"
	"luca/world/pathway"
)

// The guarantees.
const (
	Balanced = "each gene is on in 10-90% of tests"
	Visible  = "each unreadable gene affects a readable one"
	Scored   = "the truth scores 1, and an empty model 0"
	Agreed   = "the two simulators agree"
)

// Promised lists the guarantees of a condition. Only a generated network can be redrawn to keep the first two.
func Promised(c *pathway.Condition) []string {
	if c.FromFile {
		return []string{Scored, Agreed}
	}
	return []string{Balanced, Visible, Scored, Agreed}
}

// Check draws an instance, and returns the promises that it breaks.
func Check(ctx context.Context, c *pathway.Condition, key world.Key) (broken []string, err error) {
	in, err := c.Draw(ctx, key)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(Broken(in), func(g string) bool { return !slices.Contains(Promised(c), g) }), nil
}

// Broken lists the guarantees that an instance breaks, promised or not.
func Broken(in *pathway.Instance) (broken []string) {
	require := func(guarantee string, holds bool) {
		if !holds && !slices.Contains(broken, guarantee) {
			broken = append(broken, guarantee)
		}
	}
	fast := in.Simulator().Run(in.Tests)
	on, free := make([]int, in.NumGenes), make([]int, in.NumGenes)
	for i := range pathway.NumTests {
		for gene, level := range Simulate(in.Network, in.Tests.Setup(i)) {
			require(Agreed, level == fast.Level(gene, i))
			if !in.Tests.Held[gene].Has(i) {
				free[gene]++
				if level == pathway.On {
					on[gene]++
				}
			}
		}
	}
	for gene := range in.NumGenes {
		require(Balanced, 10*on[gene] >= free[gene] && 10*on[gene] <= 9*free[gene])
		require(Visible, slices.Contains(in.Readable, gene) || affectsReadable(in, gene))
	}
	truth, empty := submit(in, in.Model()), submit(in, pathway.Model{Rules: []pathway.Rule{}})
	require(Scored, truth[pathway.ScoreEffects] == 1 && truth[pathway.ScoreSolved] == 1 && truth[pathway.ScoreWiring] == 1)
	require(Scored, empty != nil && empty[pathway.ScoreEffects] == 0 && empty[pathway.ScoreWiring] == 0)
	return broken
}

// affectsReadable searches the tests' signals for some under which holding the gene shows.
func affectsReadable(in *pathway.Instance, gene int) bool {
	controls := in.Tests.Controls()
	for i := range pathway.NumTests {
		signals := controls.Setup(i).On
		control := Simulate(in.Network, pathway.Setup{On: signals})
		for _, s := range []pathway.Setup{{On: append([]int{gene}, signals...)}, {On: signals, Off: []int{gene}}} {
			levels := Simulate(in.Network, s)
			if slices.ContainsFunc(in.Readable, func(other int) bool { return levels[other] != control[other] }) {
				return true
			}
		}
	}
	return false
}

// submit returns a model's scores, or nil if it is refused.
func submit(in *pathway.Instance, m pathway.Model) world.Scores {
	arguments, _ := json.Marshal(m) // which holds only strings
	ended, _ := in.Open().Call(pathway.ToolSubmit, arguments).Result.(world.Ended)
	return ended.Scores
}
