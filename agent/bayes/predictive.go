package bayes

import (
	"math"

	"luca/world/organism"
)

// A predictive is the distribution of the reading that one hypothesis expects.
type predictive struct {
	chance  float64
	reading [phenotypes]scalar
}

// faultBits is the mutual information between a reading and the fault, which
// is on one of the experiment's targets or on none.
func (a *utility) faultBits(x *probe) float64 {
	r := a.reader
	if !r.seeksFault() {
		return 0
	}
	// The logits follow each dose's effect by their regression on it, which is
	// flat if the sum has been measured already.
	slopes := make([]organism.Profile, len(x.design))
	for i, d := range x.design {
		alone := a.alone(d)
		for p, cov := range a.covariance(x, alone) {
			slopes[i][p] = min(max(cov/alone.logits[p].variance, 0), 1)
		}
	}
	base, none := x.logits, 1.0
	shift := func(z *[phenotypes]scalar, i int, from, to *moments) {
		for p := range z {
			slot, share := x.design[i].slot, slopes[i][p]
			z[p].mean += share * (to.effects[p].mean[slot] - from.effects[p].mean[slot])
			z[p].variance += share * share * (to.effects[p].cov[slot][slot] - from.effects[p].cov[slot][slot])
		}
	}
	predictives := make([]predictive, 0, 16)
	expect := func(chance float64, logits [phenotypes]scalar) {
		o := predictive{chance: chance}
		for p, z := range logits {
			o.reading[p], _ = r.noise.respond(scalar{z.mean, max(z.variance, 0.05*x.logits[p].variance)})
		}
		predictives = append(predictives, o)
	}
	for i, d := range x.design {
		shift(&base, i, &d.moments, a.withoutFault(d.target))
	}
	for i, d := range x.design {
		chances, _ := r.faultOdds.chances(d.target)
		for state, chance := range chances {
			if chance > 1e-6 {
				logits := base
				shift(&logits, i, a.withoutFault(d.target), &d.given[state])
				expect(chance, logits)
				none -= chance
			}
		}
	}
	if len(predictives) == 0 {
		return 0
	}
	expect(max(none, 1e-9), base)
	return information(predictives)
}

func (a *utility) alone(d dose) *probe {
	if a.singles[d] == nil {
		a.singles[d] = a.probe(design{d})
	}
	return a.singles[d]
}

func (a *utility) withoutFault(t *target) *moments {
	if a.otherwise[t] == nil {
		fault, behaves := a.reader.faultOdds.chances(t)
		for state := 1; state < states; state++ {
			behaves[state] = max(behaves[state]-fault[state], 0)
		}
		a.otherwise[t] = new(t.mixed(behaves))
	}
	return a.otherwise[t]
}

// information estimates how many bits a reading tells of which hypothesis holds,
// from the Bhattacharyya overlap of each pair. That is a lower bound, and exact
// for predictives that coincide or lie far apart.
func information(predictives []predictive) (bits float64) {
	confused := make([]float64, len(predictives))
	for i, a := range predictives {
		confused[i] += a.chance
		for j, b := range predictives[:i] {
			distance, widths := 0.0, 1.0
			for p, x := range a.reading {
				y := b.reading[p]
				sum := x.variance + y.variance
				distance += (x.mean - y.mean) * (x.mean - y.mean) / (4 * sum)
				widths *= 4 * x.variance * y.variance / (sum * sum)
			}
			overlap := math.Sqrt(math.Sqrt(widths)) * math.Exp(-distance)
			confused[i] += b.chance * overlap
			confused[j] += a.chance * overlap
		}
	}
	for i, a := range predictives {
		bits -= a.chance * math.Log2(confused[i])
	}
	return bits
}
