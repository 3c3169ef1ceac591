package analysis

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	resamples = 4000
	// maxResampled is the most differences that are resampled. Beyond it the
	// bootstrap's normal limit is as good, and costs nothing.
	maxResampled = 300
	// leastTelling is the fewest differences whose signs alone can reach Alpha.
	leastTelling = 6

	// Power is the chance of detection that SeedsNeeded plans for.
	Power = 0.8
	// leastEfficiency is the lowest that the signed-rank test can have against the t test.
	leastEfficiency = 0.864
)

// Difference estimates the mean of paired differences, with a percentile
// bootstrap interval that is the same on every run.
func Difference(differences []float64) Estimate {
	if len(differences) == 0 {
		return Estimate{}
	}
	values := padded(differences)
	m := momentsOf(values)
	e := Estimate{Value: Snap(m.mean), N: len(differences)}
	if e.N > maxResampled {
		half := critical(Alpha) * math.Sqrt(m.squares) / m.n
		e.Low, e.High = m.mean-half, m.mean+half
	} else {
		e.Low, e.High = bootstrap(values)
	}
	if e.N < leastTelling {
		e.Low, e.High = min(e.Low, 0), max(e.High, 0)
	}
	if slices.Min(differences) >= -1 && slices.Max(differences) <= 1 { // as between two scores
		e.Low, e.High = max(e.Low, -1), min(e.High, 1)
	}
	return e
}

// padded adds a value on each side of the mean, as far out as the furthest seen.
// A plain bootstrap is too narrow on a few seeds, most of all where most of them
// tie. Values that are all alike, or fewer than 5, tell too little of their
// spread, so the added ones then lie at least a whole score away.
func padded(values []float64) []float64 {
	m := momentsOf(values)
	reach := max(m.most-m.mean, m.mean-m.least)
	if reach < resolution || len(values) < 5 {
		reach = max(reach, 1)
	}
	return append(slices.Clone(values), m.mean-reach, m.mean+reach)
}

func bootstrap(values []float64) (low, high float64) {
	random, n := rand.NewPCG(1, 2), uint64(len(values))
	means := make([]float64, resamples)
	for i := range means {
		sum := 0.0
		for range n {
			sum += values[(random.Uint64()>>32)*n>>32]
		}
		means[i] = sum / float64(n)
	}
	slices.Sort(means)
	const tail = int(resamples * Alpha / 2)
	return means[tail-1], means[resamples-tail]
}

// SeedsNeeded estimates how many shared seeds would give the signed-rank test
// its Power against a true difference of delta, were they as scattered as these
// differences, when it is one of so many tests.
func SeedsNeeded(differences []float64, delta float64, tests int) float64 {
	m, level := momentsOf(padded(differences)), Alpha/float64(tests)
	z := critical(level)
	// Guenther's formula for the paired t test.
	n := math.Pow((z+distuv.UnitNormal.Quantile(Power))/delta, 2)*m.squares/(m.n-1) + z*z/2
	// However clear the difference, n seeds cannot give a p below 2/2ⁿ.
	return math.Ceil(max(n/leastEfficiency, math.Log2(2/level)))
}
