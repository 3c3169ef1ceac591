package pathway

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"luca/world/portable"
)

// The generator's prior, which the prompt states.
const (
	NegationChance = 0.35
	UnusedWeight   = 4 // of a regulator that regulates nothing yet, against 1
)

// RegulatorChances holds the chance that a gene has one, two and three regulators.
var RegulatorChances = [...]float64{0.3, 0.5, 0.2}

// minPercentOn is the share of the tests in which a gene must be on, and not on. It
// is above the 10% that is promised, so that the promise holds beyond this sample.
const minPercentOn = 12

// generate draws the rules, each again and again until its gene is balanced.
func (in *Instance) generate(ctx context.Context, stream *portable.Stream) {
	in.Rules = make([]Expr, in.NumGenes)
	order, state := stream.Perm(in.NumGenes), in.Tests.start(1+len(RegulatorChances))
	weights := make([]int, len(in.Names)) // 0 for a gene that is not yet placed
	for signal := in.NumGenes; signal < len(weights); signal++ {
		weights[signal] = UnusedWeight
	}
	for placed, gene := range order {
		for ok := false; !ok; ok = in.balanced(gene, state[gene]) {
			in.Rules[gene] = drawRule(stream, weights, in.NumSignals+placed)
			in.Tests.update(gene, compile(in.Rules[gene], len(in.Names)), state[gene], state)
		}
		for _, regulator := range in.Rules[gene].Regulators() {
			weights[regulator] = 1
		}
		weights[gene] = UnusedWeight
	}
	if in.FeedbackGenes() > 0 {
		in.addFeedback(ctx, stream, order)
	}
}

func drawRule(stream *portable.Stream, weights []int, available int) Expr {
	n := 1
	for u := stream.Float(); n < len(RegulatorChances) && u >= RegulatorChances[n-1]; n++ {
		u -= RegulatorChances[n-1]
	}
	weights = slices.Clone(weights)
	literals := make([]Expr, min(n, available))
	for i := range literals {
		literals[i] = Literal(drawWeighted(stream, weights), stream.Chance(NegationChance))
		weights[literals[i].Node] = 0
	}
	rule := literals[len(literals)-1]
	for _, literal := range slices.Backward(literals[:len(literals)-1]) {
		rule = Join(drawOp(stream), literal, rule)
	}
	return rule
}

func drawOp(stream *portable.Stream) Op { return [...]Op{And, Or}[stream.Below(2)] }

func drawWeighted(stream *portable.Stream, weights []int) (i int) {
	total := 0
	for _, weight := range weights {
		total += weight
	}
	for left := stream.Below(total); left >= weights[i]; i++ {
		left -= weights[i]
	}
	return i
}

// balanced reports whether a gene is on in neither too few nor too many of the tests that do not hold it.
func (in *Instance) balanced(gene int, on Bits) bool {
	free, count := NumTests-in.Tests.Held[gene].Count(), 0
	for w, word := range on {
		count += bits.OnesCount64(word &^ in.Tests.Held[gene][w])
	}
	return 100*min(count, free-count) >= minPercentOn*free
}

// FeedbackGenes is the most genes that have a regulator from downstream.
func (c Config) FeedbackGenes() int {
	return int(math.Round(float64(c.Feedback * float64(c.NumGenes))))
}

// addFeedback gives random genes one more regulator each, from downstream. It passes
// over a gene that has nothing downstream, or whose loops keep unbalancing some gene.
func (in *Instance) addFeedback(ctx context.Context, stream *portable.Stream, order []int) {
	const tries = 8
	downstream := make([][]int, in.NumGenes)
	for _, gene := range slices.Backward(order) {
		slices.Sort(downstream[gene])
		downstream[gene] = slices.Compact(downstream[gene])
		for _, node := range in.Rules[gene].Regulators() {
			if node < in.NumGenes {
				downstream[node] = append(append(downstream[node], gene), downstream[gene]...)
			}
		}
	}
	left := in.FeedbackGenes()
	for _, gene := range stream.Perm(in.NumGenes) {
		rule, from := in.Rules[gene], downstream[gene]
		for try := 0; try < tries && left > 0 && len(from) > 0 && ctx.Err() == nil; try++ {
			in.Rules[gene] = Join(drawOp(stream), Literal(from[stream.Below(len(from))], stream.Chance(NegationChance)), rule)
			if in.allBalanced() {
				left--
				break
			}
			in.Rules[gene] = rule
		}
	}
}

func (in *Instance) allBalanced() bool {
	for gene, on := range in.Simulator().Run(in.Tests).On {
		if !in.balanced(gene, on) {
			return false
		}
	}
	return true
}
