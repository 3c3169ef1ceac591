package bayes

import (
	"math"
	"math/bits"
	"slices"

	"luca/world/pathway"
	"luca/world/portable"
)

// Bits estimates the information that a round's results would add to what has been observed.
func (r *Reader) Bits(results []pathway.Result) (float64, error) {
	round := &Reader{problem: r.problem}
	if err := round.add(results); err != nil {
		return 0, err
	}
	return r.bits(round.blocks), nil
}

// ExpectedBits is the mean of Bits over what some of the samples would read in a round.
func (r *Reader) ExpectedBits(plate pathway.Plate) (float64, error) {
	round, results := &Reader{problem: r.problem}, make([]pathway.Result, len(plate.Experiments))
	for i, e := range plate.Experiments {
		results[i].Set = e
	}
	if err := round.add(results); err != nil {
		return 0, err
	}
	truths, sum := r.posterior()[:len(r.chains)], 0.0
	for _, truth := range truths {
		for _, b := range round.blocks {
			var out response
			truth.run(b, &out)
			for _, gene := range r.readable {
				b.readOn[gene], b.readCycling[gene] = out.value[gene]&^out.cycling[gene]&b.read[gene], out.cycling[gene]
			}
		}
		sum += r.bits(round.blocks)
	}
	return sum / float64(len(truths)), nil
}

// bits adds up, over the readable genes, how far that gene's readings would move
// the weights of the samples, as a Kullback-Leibler divergence. Each gene is
// predicted from the others' readings, so that news is not counted again downstream.
func (r *Reader) bits(blocks []*block) (total float64) {
	samples := r.posterior()
	wrong := make([]int, len(r.readable)*len(samples))
	for _, b := range blocks {
		forced := *b
		for _, gene := range r.readable {
			forced.held[gene] |= b.read[gene] &^ b.readCycling[gene]
			forced.on[gene] |= b.readOn[gene]
		}
		var out response
		for i, m := range samples {
			m.run(&forced, &out)
			for j, gene := range r.readable {
				miss := (m.rules[gene].value(&out.value) ^ b.readOn[gene]) & b.read[gene] &^ b.readCycling[gene]
				wrong[j*len(samples)+i] += bits.OnesCount64(miss | b.readCycling[gene]&^out.cycling[gene])
			}
		}
	}
	for counts := range slices.Chunk(wrong, len(samples)) {
		least, sum, weighted := slices.Min(counts), 0.0, 0.0
		for _, n := range counts {
			log := float64(r.surprise * float64(least-n))
			sum, weighted = sum+portable.Exp(log), weighted+float64(log*portable.Exp(log))
		}
		total += max(weighted/sum-portable.Log(sum/float64(len(samples))), 0)
	}
	return total / math.Ln2
}
