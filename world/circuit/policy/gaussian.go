package policy

import (
	"math"

	"luca/world/circuit"
	"luca/world/portable"
)

const noiseVariance = circuit.Noise * circuit.Noise

// A vector has an entry for each coefficient, in the order of circuit.Circuit.
type vector [7]float64

// limits bounds the prior's box.
var limits = vector{
	circuit.BiasLimit, circuit.WeightLimit, circuit.WeightLimit,
	circuit.BiasLimit, circuit.WeightLimit, circuit.WeightLimit, circuit.WeightLimit,
}

func (v *vector) circuit() circuit.Circuit {
	return circuit.Circuit{BX: v[0], WU: v[1], WV: v[2], BY: v[3], WX: v[4], YU: v[5], YV: v[6]}
}

func (v *vector) dot(w *vector) (sum float64) {
	for i := range v {
		sum += float64(v[i] * w[i])
	}
	return sum
}

// add adds a multiple of w.
func (v *vector) add(times float64, w *vector) {
	for i := range v {
		v[i] += float64(times * w[i])
	}
}

// boxed returns the nearest point inside the prior's box.
func (v *vector) boxed() (inside vector) {
	for i, limit := range limits {
		inside[i] = portable.Clamp(v[i], -limit, limit)
	}
	return inside
}

// features returns what the coefficients multiply in x's equation, and in y's.
func features(q circuit.Query, x float64) [2]vector {
	if q.ClampsX() {
		return [2]vector{1: {3: 1, q.X, q.U, q.V}}
	}
	return [2]vector{{1, q.U, q.V}, {3: 1, x, q.U, q.V}}
}

// slope is that of tanh, where it takes the given value.
func slope(value float64) float64 { return 1 - float64(value*value) }

// linearise returns x and y under a query, and their gradients in the coefficients.
func (v *vector) linearise(q circuit.Query) (values circuit.Pair, gradients [2]vector) {
	c := v.circuit()
	values = c.Respond(q)
	f := features(q, values[0])
	gradients[0].add(slope(values[0]), &f[0])
	f[1].add(c.WX, &gradients[0])
	gradients[1].add(slope(values[1]), &f[1])
	return values, gradients
}

type matrix [len(vector{})]vector

func (m *matrix) times(v *vector) (product vector) {
	for i := range m {
		product[i] = m[i].dot(v)
	}
	return product
}

// addSquare adds a multiple of v's outer product with itself.
func (m *matrix) addSquare(times float64, v *vector) {
	for i := range m {
		m[i].add(float64(times*v[i]), v)
	}
}

// cholesky returns the lower triangle whose product with its transpose is m.
func (m *matrix) cholesky() (lower matrix) {
	for i := range m {
		for j := range i {
			lower[i][j] = (m[i][j] - lower[i].dot(&lower[j])) / lower[j][j]
		}
		lower[i][i] = math.Sqrt(m[i][i] - lower[i].dot(&lower[i]))
	}
	return lower
}

// lossMatrix returns the matrix S for which a small error e in the coefficients
// adds e'Se to the squared error of the predictions.
func (v *vector) lossMatrix() (s matrix) {
	for _, q := range circuit.Queries() {
		_, gradients := v.linearise(q)
		s.addSquare(1, &gradients[0])
		s.addSquare(1, &gradients[1])
	}
	return s
}

// A gaussian is a normal belief about the coefficients.
type gaussian struct {
	mean       vector
	covariance matrix
}

// normalPrior has the mean and variance of the true, uniform one.
func normalPrior() (g gaussian) {
	for i, limit := range limits {
		g.covariance[i][i] = float64(limit*limit) / 3
	}
	return g
}

// update conditions on a reading of row·coefficients with the world's noise.
// It returns the factor by which the covariance's determinant fell.
func (g *gaussian) update(row *vector, reading float64) float64 {
	spread := g.covariance.times(row)
	variance := noiseVariance + spread.dot(row)
	g.mean.add((reading-g.mean.dot(row))/variance, &spread)
	g.covariance.addSquare(-1/variance, &spread)
	return variance / noiseVariance
}

// narrow shrinks the belief as an experiment with these gradients would,
// whatever it read. It returns what update does.
func (g *gaussian) narrow(rows *[2]vector) float64 {
	first := g.update(&rows[0], g.mean.dot(&rows[0]))
	return float64(first * g.update(&rows[1], g.mean.dot(&rows[1])))
}

// riskAfter is the squared error to expect of the predictions, summed over the
// queries, after one more experiment.
func (g gaussian) riskAfter(rows *[2]vector, lossMatrix *matrix) (risk float64) {
	g.narrow(rows)
	for i := range lossMatrix {
		risk += lossMatrix[i].dot(&g.covariance[i])
	}
	return risk
}
