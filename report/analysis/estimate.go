// Package analysis computes statistics from records and audits alone.
//
// The unit is always the instance, which is a seed or a file: repeats are
// averaged within it first, and n counts instances.
package analysis

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the level of every test, and 1 − Alpha that of every interval.
const Alpha = 0.05

// Estimate is a statistic with its 95% interval, over N instances. It means
// nothing if N is 0.
type Estimate struct {
	Value, Low, High float64
	N                int
}

// moments accumulates a sample in constant memory, by Welford's method.
type moments struct{ n, mean, squares, least, most float64 }

func momentsOf(values []float64) (m moments) {
	for _, x := range values {
		m.add(x)
	}
	return m
}

func (m *moments) add(x float64) {
	m.n++
	if m.n == 1 {
		m.least, m.most = x, x
	}
	delta := x - m.mean
	m.mean += delta / m.n
	m.squares += delta * (x - m.mean)
	m.least, m.most = min(m.least, x), max(m.most, x)
}

// estimate gives the mean with nearly Gaffke's interval: each end allows for one
// more value at that end of the range, which the sample may have missed. On zeros and
// ones it is the Clopper–Pearson interval.
func (m moments) estimate(floor, ceiling float64) Estimate {
	return Estimate{m.mean, min(m.mean, m.quantileWith(floor, Alpha/2)), max(m.mean, m.quantileWith(ceiling, 1-Alpha/2)), int(m.n)}
}

// quantileWith adds a value, and returns a quantile of the mean under uniform
// Dirichlet weights, from the beta distribution of the same range and moments.
func (m moments) quantileWith(value, p float64) float64 {
	m.add(value)
	span := m.most - m.least
	if span < resolution {
		return value
	}
	mean, variance := (m.mean-m.least)/span, m.squares/m.n/(m.n+1)/(span*span)
	size := mean*(1-mean)/variance - 1
	return m.least + span*distuv.Beta{Alpha: mean * size, Beta: (1 - mean) * size}.Quantile(p)
}

// resolution is the least difference between two values that is not rounding error.
const resolution = 1e-9

// Snap rounds away the last bits, so that 5/6 − 4/6 ties with 1/6.
func Snap(x float64) float64 { return math.Round(x/resolution) / (1 / resolution) }

// critical is the normal deviate that a two-sided test at this level must pass.
func critical(level float64) float64 { return distuv.UnitNormal.Quantile(1 - level/2) }
