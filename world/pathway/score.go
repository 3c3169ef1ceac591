package pathway

import (
	"math/bits"
	"slices"

	"luca/world"
)

// A TestSet is the experiments on which models are compared, each with its control.
type TestSet struct {
	Tests, Controls Batch
	Readable        []int // in ascending order
}

// A Response is a network's readings in a TestSet.
type Response struct{ tests, controls Readings }

// Respond runs a network on the tests and the controls.
func (t TestSet) Respond(s Simulator) Response { return Response{s.Run(t.Tests), s.Run(t.Controls)} }

// Agreement is the ScoreEffects that one network would get if the other were
// the truth. It is 0 if neither has an effect.
func (t TestSet) Agreement(a, b Response) float64 {
	right, either := 0, 0
	for _, gene := range t.Readable {
		for w, held := range t.Tests.Held[gene] {
			inA, inB := a.tests.differ(a.controls, gene, w)&^held, b.tests.differ(b.controls, gene, w)&^held
			wrong := a.tests.differ(b.tests, gene, w) | a.controls.differ(b.controls, gene, w)
			right += bits.OnesCount64(inA &^ wrong)
			either += bits.OnesCount64(inA | inB)
		}
	}
	return float64(right) / float64(max(either, 1))
}

// score judges a model, whose edges are given.
func (in *Instance) score(model Network, edges []Edge) world.Scores {
	response := in.Respond(model.Simulator())
	failed := make(Bits, NumTests/64)
	for _, gene := range in.Readable {
		for w := range failed {
			failed[w] |= in.truth.tests.differ(response.tests, gene, w)
		}
	}
	shared, trueEdges := 0, in.Edges()
	for _, edge := range edges {
		if slices.Contains(trueEdges, edge) {
			shared++
		}
	}
	return scores(in.Agreement(in.truth, response), float64(NumTests-failed.Count())/NumTests, float64(2*shared)/float64(len(edges)+len(trueEdges)))
}

func scores(effects, solved, wiring float64) world.Scores {
	return world.Scores{world.Composite: effects, ScoreEffects: effects, ScoreSolved: solved, ScoreWiring: wiring}
}
