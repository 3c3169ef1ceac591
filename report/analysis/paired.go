package analysis

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// leastTelling is the fewest nonzero differences whose signs alone can reach Alpha.
	leastTelling = 6

	// Power is the chance of detection that SeedsNeeded plans for.
	Power = 0.8
	// leastEfficiency is the lowest that the signed-rank test can have against the t test.
	leastEfficiency = 0.864
)

// meanDifference is Gaffke's interval for differences. Its two added values lie at
// the limits of the range while few differences stand out from the commonest,
// since such a sample says little of their sizes, and close in on the extremes
// that were seen as more do.
func (s Sample) meanDifference() Estimate {
	m, counts, commonest := momentsOf(s.Values), map[float64]int{}, 0
	for _, value := range s.Values {
		counts[value]++
		commonest = max(commonest, counts[value])
	}
	out := min(1, (leastTelling-1)/float64(len(s.Values)-commonest))
	floor, ceiling := s.limits(m)
	e := m.estimate(m.least+out*(floor-m.least), m.most+out*(ceiling-m.most))
	if e.N-counts[0] < leastTelling {
		e.Low, e.High = min(e.Low, 0), max(e.High, 0)
	}
	return e
}

// SeedsNeeded estimates how many shared seeds would give the signed-rank test
// its Power against a true difference of delta, were they as scattered as these
// differences, when it is one of so many tests.
func SeedsNeeded(differences Sample, delta float64, tests int) float64 {
	// A few seeds understate their spread, most of all if they tie, so one more lies on each side.
	m := momentsOf(differences.Values)
	mean, furthest := m.mean, max(m.most-m.mean, m.mean-m.least)
	if furthest < resolution || m.n < leastTelling-1 {
		_, furthest = differences.limits(m)
	}
	m.add(mean - furthest)
	m.add(mean + furthest)

	level := Alpha / float64(tests)
	z := critical(level)
	// Guenther's formula for the paired t test.
	n := math.Pow((z+distuv.UnitNormal.Quantile(Power))/delta, 2)*m.squares/(m.n-1) + z*z/2
	// However clear the difference, n seeds cannot give a p below 2/2ⁿ.
	return math.Ceil(max(n/leastEfficiency, math.Log2(2/level)))
}
