package analysis

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// Pearson estimates the correlation on shared instances, with Fisher's interval.
// There is none, and N is 0, below 4 instances or where a sample does not vary.
func Pearson(a, b Sample) Estimate {
	both := Shared(a, b)
	return correlation(both[0].Values, both[1].Values, 1)
}

// Agreement gives, for each of several samples on the same instances, Spearman's
// correlation between it and the mean of the others. It also returns the mean of all.
func Agreement(samples []Sample) (each []Estimate, consensus Sample) {
	k, consensus := float64(len(samples)), Average(samples...)
	others := make([]float64, len(consensus.Values))
	for _, s := range samples {
		for i, value := range s.Values {
			others[i] = consensus.Values[i] - value/k // in the order of their mean
		}
		// Fieller, Hartley and Pearson's variance for a correlation of ranks.
		each = append(each, correlation(ranks(s.Values), ranks(others), 1.06))
	}
	return each, consensus
}

func correlation(x, y []float64, variance float64) Estimate {
	varies := func(values []float64) bool {
		m := momentsOf(values)
		return m.most-m.least > resolution
	}
	if len(x) < 4 || !varies(x) || !varies(y) {
		return Estimate{}
	}
	r := min(max(stat.Correlation(x, y, nil), -1), 1)
	half := critical(Alpha) * math.Sqrt(variance/float64(len(x)-3))
	// Fisher's interval shrinks to nothing at ±1, which a few tied seeds reach by
	// chance. So its inner end allows for one more seed that shows no correlation.
	most := float64(len(x)) / float64(len(x)+1)
	return Estimate{r, math.Tanh(math.Atanh(min(r, most)) - half), math.Tanh(math.Atanh(max(r, -most)) + half), len(x)}
}

// Lowest returns the positions of a sample's n lowest values, the lowest first.
func (s Sample) Lowest(n int) []int {
	return ascending(s.Values)[:min(n, len(s.Values))]
}
