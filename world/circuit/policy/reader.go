package policy

import (
	"math"
	"sync"

	"luca/world"
	"luca/world/circuit"
	"luca/world/portable"
)

// BayesVersion rises with any change to what the Reader or Plan says.
const BayesVersion = 1

const (
	// refits is enough rounds of Gauss-Newton for equations this close to linear.
	refits = 4
	// numDraws leaves a sampling error of a few hundredths of the posterior's spread.
	numDraws = 1024
	// widening keeps the proposal's tails above the posterior's.
	widening = 1.15
)

// draws are standard normal, in opposite pairs. They are always the same, so a
// Reader's answers follow from its observations alone.
var draws = sync.OnceValue(func() *[numDraws]vector {
	all, stream := new([numDraws]vector), portable.NewStream(world.Key{}.For("circuit reader"))
	for i := 0; i < numDraws; i += 2 {
		for j := range all[i] {
			all[i][j] = stream.Normal()
			all[i+1][j] = -all[i][j]
		}
	}
	return all
})

// A Reader turns any observations into a posterior over the coefficients. It
// knows the equations and the prior, and never the circuit.
type Reader struct {
	observations []circuit.Observation
	// laplace is a normal approximation of the posterior, which ignores the box.
	laplace gaussian
	bits    float64
}

// NewReader starts from the prior.
func NewReader() *Reader { return &Reader{laplace: normalPrior()} }

// Observe adds a reading.
func (r *Reader) Observe(o circuit.Observation) {
	r.observations = append(r.observations, o)
	for range refits {
		around, shrinkage := r.laplace.mean.boxed(), 1.0
		r.laplace = normalPrior()
		for _, o := range r.observations {
			values, gradients := around.linearise(o.Query)
			for node := range gradients {
				linear := o.Values[node] - values[node] + around.dot(&gradients[node])
				shrinkage = float64(shrinkage * r.laplace.update(&gradients[node], linear))
			}
		}
		r.bits = bits(shrinkage)
	}
}

// bits is the entropy that a normal belief loses as its determinant shrinks.
func bits(shrinkage float64) float64 { return float64(portable.Log(shrinkage) / (2 * math.Ln2)) }

// Bits is the information about the coefficients in all the readings so far.
func (r *Reader) Bits() float64 { return r.bits }

// Predict returns the posterior mean at each query.
func (r *Reader) Predict() circuit.Matrix {
	mean, _ := r.Posterior()
	return mean
}

// Posterior returns the mean and standard deviation of x and y at each query,
// by importance sampling inside the prior's box.
func (r *Reader) Posterior() (mean, deviation circuit.Matrix) {
	samples := r.sample()
	var total float64
	for _, s := range samples {
		total += s.weight
		for i, target := range s.circuit.Targets() {
			for node, value := range target {
				// A running mean and sum of squares, which never cancel.
				step := value - mean[i][node]
				mean[i][node] += float64(step * (s.weight / total))
				deviation[i][node] += float64(float64(s.weight*step) * (value - mean[i][node]))
			}
		}
	}
	for i := range deviation {
		for node, squares := range deviation[i] {
			deviation[i][node] = math.Sqrt(max(squares, 0) / total)
		}
	}
	return mean, deviation
}

type sample struct {
	circuit circuit.Circuit
	weight  float64
}

// sample returns at least one circuit from the posterior, each of positive weight.
func (r *Reader) sample() []sample {
	// Centring the proposal inside the box wastes fewer draws, and lets the centre stand if all miss.
	centre, root := r.laplace.mean.boxed(), r.laplace.covariance.cholesky()
	samples, highest := make([]sample, 0, numDraws), math.Inf(-1)
	for _, draw := range draws() {
		v := centre
		v.add(widening, new(root.times(&draw)))
		if v == v.boxed() {
			logWeight := float64((draw.dot(&draw) - r.misfit(v.circuit())) / 2)
			samples, highest = append(samples, sample{v.circuit(), logWeight}), max(highest, logWeight)
		}
	}
	if len(samples) == 0 {
		return []sample{{centre.circuit(), 1}}
	}
	for i := range samples {
		samples[i].weight = portable.Exp(max(samples[i].weight-highest, -700))
	}
	return samples
}

// misfit is χ².
func (r *Reader) misfit(c circuit.Circuit) (squares float64) {
	for _, o := range r.observations {
		for node, value := range c.Respond(o.Query) {
			miss := o.Values[node] - value
			squares += float64(miss * miss)
		}
	}
	return squares / noiseVariance
}
