package bayes

import (
	"cmp"
	"math"
	"slices"
)

// ridge is the least variance of an effect, in squared logits.
const ridge = 1e-4

// A component is one Gaussian of a mixture.
type component struct {
	normal
	weight  float64
	natural factor
	offset  float64 // the log of its weighted density at 0, less a constant
}

func newComponent(weight float64, n normal) component {
	floor := diagonal(ridge)
	n.cov.add(1, &floor)
	c := component{normal: n, weight: weight, natural: n.factor()}
	c.offset = math.Log(weight) - (math.Log(n.cov.invert())+c.natural.shift.dot(n.mean))/2
	return c
}

// weigh returns the posterior under a likelihood, and the log of the weighted evidence.
func (c *component) weigh(likelihood *factor) (posterior normal, evidence float64) {
	f := c.natural
	f.add(1, likelihood)
	posterior, det := f.normal()
	return posterior, c.offset + (f.shift.dot(posterior.mean)-math.Log(det))/2
}

// A mixture is a distribution of one target's effects on one phenotype. Its
// weights need not add up to 1.
type mixture []component

const maxComponents = 5

// weigh returns the posterior's moments, and the log of the evidence.
func (m mixture) weigh(likelihood *factor) (normal, float64) {
	var posteriors [maxComponents]normal
	var weights [maxComponents]float64
	for i := range m {
		posteriors[i], weights[i] = m[i].weigh(likelihood)
	}
	evidence := normalise(weights[:len(m)])
	var b accumulator
	for i := range m {
		if weights[i] > 0 {
			b.add(weights[i], &posteriors[i])
		}
	}
	return b.normal(), evidence
}

// normalise turns log weights into shares, and returns the log of their sum.
func normalise(weights []float64) float64 {
	top, sum := slices.Max(weights), 0.0
	for i, w := range weights {
		weights[i] = 0
		if w > top-25 {
			weights[i] = math.Exp(w - top)
			sum += weights[i]
		}
	}
	for i := range weights {
		weights[i] /= sum
	}
	return top + math.Log(sum)
}

// fitMixture runs EM, from groups of samples that are alike in rank.
func fitMixture(samples []vec, rank func(vec) float64) mixture {
	const samplesEach, mostSamples, rounds = 25, 1500, 12
	samples = slices.Clone(samples[:min(len(samples), mostSamples)])
	slices.SortFunc(samples, func(a, b vec) int { return cmp.Compare(rank(a), rank(b)) })
	m := make(mixture, min(maxComponents, 1+len(samples)/samplesEach))
	shares := make([]float64, len(m))
	for round := range rounds {
		var groups [maxComponents]accumulator
		for i, x := range samples {
			if round == 0 {
				clear(shares)
				shares[i*len(m)/len(samples)] = 1
			} else {
				for k := range m {
					c := &m[k]
					shares[k] = c.offset + c.natural.shift.dot(x) - x.dot(c.natural.precision.apply(x))/2
				}
				normalise(shares)
			}
			for k, share := range shares {
				groups[k].add(share, &normal{mean: x})
			}
		}
		for k := range m {
			// A small group understates its spread.
			n, count := groups[k].normal(), groups[k].weight+0.1
			floor := diagonal((ridge + 0.01*(n.cov[0][0]+n.cov[1][1]+n.mean.dot(n.mean))) / count)
			n.cov.add(3/count, &n.cov)
			n.cov.add(1, &floor)
			m[k] = newComponent(count/float64(len(samples)), n)
		}
	}
	return m
}
