package bayes

import (
	"math"

	"luca/world/organism"
)

// noise holds the variances of a measurement.
type noise struct{ logit, reading float64 }

func newNoise(c organism.Config) noise {
	// A readout's squared weights average 13/12, and about half of the latent genes join one.
	terms := (float64(c.NumReadout()) + float64(c.NumLatent())/2) / phenotypes
	sd := c.ReadoutGain() * c.GeneNoise()
	return noise{logit: sd*sd*terms*13/12 + ridge, reading: 4*c.Noise*c.Noise + 1e-7}
}

// site returns the Gaussian reading of a logit that moves a belief's mean and
// variance as the real reading does, which is squashed, noisy and clipped.
func (r *Reader) site(belief scalar, reading float64, exact bool) scalar {
	n := r.noise
	if exact {
		n = noise{ridge, 1e-7}
	}
	belief.variance += n.logit
	sd, blur := math.Sqrt(belief.variance), math.Sqrt(n.reading)

	// Integrate over where both the reading and the belief allow the logit to be,
	// or, if they disagree, at the edge of what the reading allows.
	low, high := math.Inf(-1), math.Inf(1)
	if y := reading - 5*blur; y > 0 {
		low = math.Log(y / (1 - y))
	}
	if y := reading + 5*blur; y < 1 {
		high = math.Log(y / (1 - y))
	}
	centre := min(max(belief.mean, low), high)
	low, high = max(low, centre-5*sd), min(high, centre+5*sd)
	const points = 40
	var weights [points]float64
	width := (high - low) / points
	for i := range weights {
		z := low + (float64(i)+0.5)*width
		miss := (sigmoid(z) - reading) / blur
		switch {
		case reading <= 0:
			weights[i] = math.Log(below(-miss) + tiny)
		case reading >= 1:
			weights[i] = math.Log(below(miss) + tiny)
		default:
			weights[i] = -miss * miss / 2
		}
		weights[i] -= (z - belief.mean) * (z - belief.mean) / (2 * belief.variance)
	}
	normalise(weights[:])
	var first, second float64
	for i, w := range weights {
		first, second = first+w*float64(i), second+w*float64(i*i)
	}
	mean, variance := low+(first+0.5)*width, max(second-first*first, 0.1)*width*width

	const vaguest = 1.0 / 25
	precision := max(1/variance-1/belief.variance, vaguest)
	if r.Steady {
		// A vague site pulls from far away, and would be strong evidence for any state that reaches there.
		const furthest = 2
		precision = max(precision, math.Abs(mean-belief.mean)/belief.variance/furthest)
	}
	return scalar{mean + (mean-belief.mean)/(belief.variance*precision), 1/precision + n.logit}
}
