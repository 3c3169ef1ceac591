package pathway

import (
	"math/bits"
	"slices"

	"luca/world"
)

// A response is a network's readings in the tests, and in their controls.
type response struct{ tests, controls Readings }

func (in *Instance) respond(s Simulator) response {
	return response{s.Run(in.Tests), s.Run(in.controls)}
}

// countEffects counts the (gene, test) pairs in which a model has the true
// effect, and those in which the model or the truth has any.
func (in *Instance) countEffects(model response) (right, either int) {
	truth := in.truth
	for _, gene := range in.Readable {
		for w, held := range in.Tests.Held[gene] {
			inTruth, inModel := truth.tests.differ(truth.controls, gene, w)&^held, model.tests.differ(model.controls, gene, w)&^held
			wrong := truth.tests.differ(model.tests, gene, w) | truth.controls.differ(model.controls, gene, w)
			right += bits.OnesCount64(inTruth &^ wrong)
			either += bits.OnesCount64(inTruth | inModel)
		}
	}
	return right, either
}

// Effects is a model's ScoreEffects. The model must have the instance's nodes.
func (in *Instance) Effects(model Network) float64 {
	right, either := in.countEffects(in.respond(model.Simulator()))
	return float64(right) / float64(either)
}

// score judges a model, whose edges are given.
func (in *Instance) score(model Network, edges []Edge) world.Scores {
	response := in.respond(model.Simulator())
	right, either := in.countEffects(response)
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
	return scores(float64(right)/float64(either), float64(NumTests-failed.Count())/NumTests, float64(2*shared)/float64(len(edges)+len(trueEdges)))
}

func scores(effects, solved, wiring float64) world.Scores {
	return world.Scores{world.Composite: effects, ScoreEffects: effects, ScoreSolved: solved, ScoreWiring: wiring}
}
