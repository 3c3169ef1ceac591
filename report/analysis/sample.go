package analysis

import (
	"math"
	"slices"

	"luca/record"
)

// A Sample holds one value for each of some instances, in their order.
type Sample struct {
	Instances []record.Instance
	Values    []float64
	Metric    string // of which they are means, unless they are differences
	open      bool
}

// Mean estimates the mean of a metric's sample. Differences have their own estimate.
func (s Sample) Mean() Estimate { return momentsOf(s.Values).estimate(s.open) }

// Shared cuts each sample down to the instances that all of them have.
func Shared(samples ...Sample) []Sample {
	shared, at := make([]Sample, len(samples)), make([]int, len(samples))
	if len(samples) == 0 {
		return shared
	}
	var instances []record.Instance
	for _, instance := range samples[0].Instances {
		everywhere := true
		for i, s := range samples {
			for at[i] < len(s.Instances) && compareInstances(s.Instances[at[i]], instance) < 0 {
				at[i]++
			}
			everywhere = everywhere && at[i] < len(s.Instances) && s.Instances[at[i]] == instance
		}
		if everywhere {
			instances = append(instances, instance)
			for i, s := range samples {
				shared[i].Values = append(shared[i].Values, s.Values[at[i]])
			}
		}
	}
	for i := range shared {
		shared[i].Instances, shared[i].Metric, shared[i].open = instances, samples[i].Metric, samples[i].open
	}
	return shared
}

// Minus returns s − other on the instances that they share.
func (s Sample) Minus(other Sample) Sample {
	both := Shared(s, other)
	for i, value := range both[1].Values {
		both[0].Values[i] = Snap(both[0].Values[i] - value)
	}
	return both[0]
}

// Spread describes how values are distributed.
type Spread struct {
	// Quartiles runs from the least value to the greatest, interpolated as by NumPy.
	Quartiles [5]float64
	// SD is the population standard deviation, as in the LUCA paper.
	SD float64
}

// SpreadOf describes one value or more.
func SpreadOf(values []float64) Spread {
	sorted, m := slices.Sorted(slices.Values(values)), momentsOf(values)
	s := Spread{SD: math.Sqrt(m.squares / m.n)}
	for i := range s.Quartiles {
		below, fraction := math.Modf(float64(i) / 4 * (m.n - 1))
		low, high := sorted[int(below)], sorted[min(int(below)+1, len(sorted)-1)]
		s.Quartiles[i] = low + fraction*(high-low)
	}
	return s
}

// Histogram gives the share of scores that lie nearest to each of some evenly
// spaced points, the first at 0 and the last at 1.
func Histogram(scores []float64, points int) []float64 {
	shares := make([]float64, points)
	for _, score := range scores {
		shares[int(math.Round(Snap(min(max(score, 0), 1)*float64(points-1))))] += 1 / float64(len(scores))
	}
	return shares
}
