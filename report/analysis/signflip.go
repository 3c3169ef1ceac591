package analysis

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// SignFlip tries every pattern of signs on up to exactFlips seeds, and as many random patterns beyond.
	exactFlips = 14
	// More seeds than this are flipped in so many blocks, which is as valid and bounds the work.
	flipBlocks = 256
	// On more seeds than this, one sample is held to the normal limit of the test.
	normalFlips = 150
)

// SignFlip is the p of the permutation test that samples of differences all have
// a mean of 0, on the instances that they share. A seed's signs flip together.
// Unlike a test of ranks, it stays near its level where differences are skewed.
func SignFlip(samples ...Sample) float64 {
	samples = Shared(samples...)
	blocks, seeds := make([][flipBlocks]float64, len(samples)), 0
	for i := range samples[0].Values {
		if slices.ContainsFunc(samples, func(s Sample) bool { return Snap(s.Values[i]) != 0 }) {
			for j, s := range samples {
				blocks[j][seeds%flipBlocks] += s.Values[i]
			}
			seeds++
		}
	}
	if len(samples) == 1 && seeds > normalFlips {
		values := samples[0].Values
		return 2 * distuv.UnitNormal.CDF(-math.Abs(floats.Sum(values))/floats.Norm(values, 2))
	}
	var signs [flipBlocks / 64]uint64
	statistic := func() (squares float64) {
		for j := range blocks {
			sum := 0.0
			for i, value := range blocks[j][:min(seeds, flipBlocks)] {
				sum += math.Float64frombits(math.Float64bits(value) ^ signs[i/64]>>(i%64)<<63)
			}
			squares += sum * sum
		}
		return squares
	}
	observed, asExtreme, patterns := statistic()*(1-resolution)-resolution*resolution, 1, 1<<min(seeds, exactFlips)
	random := rand.NewPCG(1, 2)
	for pattern := 1; pattern < patterns; pattern++ {
		signs[0] = uint64(pattern)
		for i := 0; seeds > exactFlips && i < len(signs); i++ {
			signs[i] = random.Uint64()
		}
		if statistic() >= observed {
			asExtreme++
		}
	}
	return float64(asExtreme) / float64(patterns)
}

// Interaction is the p of the test that some effects, each a sample of differences, have one mean.
func Interaction(effects ...Sample) float64 {
	if len(effects) == 2 {
		return SignFlip(effects[0].Minus(effects[1]))
	}
	overall, departures := Average(effects...), make([]Sample, len(effects))
	for i, effect := range effects {
		departures[i] = effect.Minus(overall)
	}
	return SignFlip(departures...)
}
