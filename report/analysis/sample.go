package analysis

import (
	"cmp"
	"math"
	"slices"

	"luca/record"
)

// A Sample holds one value for each of some instances, in their order.
type Sample struct {
	Instances []record.Instance
	Values    []float64
	Metric    string    // from which they come, if from only one
	Episodes  Selection // from which they come
	// Signed marks differences, as opposed to amounts.
	Signed bool
	// limit holds the least and the most that a value could be. Nil stands for 0 and 1.
	limit *[2]float64
}

func (s Sample) bounds() (low, high float64) {
	if s.limit == nil {
		return 0, 1
	}
	return s.limit[0], s.limit[1]
}

// IsShare reports whether the values are shares or differences of shares, unlike counts and tokens.
func (s Sample) IsShare() bool {
	low, high := s.bounds()
	return low >= -1 && high <= 1 && !s.unbounded()
}

// unbounded reports whether the values have no known limit, as with tokens and unlike shares.
func (s Sample) unbounded() bool {
	low, high := s.bounds()
	return math.IsInf(high-low, 1) || slices.ContainsFunc(s.Values, func(value float64) bool { return value > high+resolution || value < low-resolution })
}

// limits gives the range that an interval allows for. Where there is no limit, twice the largest size seen stands in.
func (s Sample) limits(m moments) (floor, ceiling float64) {
	if !s.unbounded() {
		floor, ceiling = s.bounds()
		return min(floor, m.least), max(ceiling, m.most)
	}
	ceiling = cmp.Or(2*max(m.most, -m.least), 1)
	if s.Signed || m.least < 0 {
		floor = -ceiling
	}
	return floor, ceiling
}

// Mean estimates the sample's mean.
func (s Sample) Mean() Estimate {
	if len(s.Values) == 0 {
		return Estimate{}
	} else if s.Signed {
		return s.meanDifference()
	}
	m := momentsOf(s.Values)
	return m.estimate(s.limits(m))
}

// Shared cuts each sample down to the instances that all of them have.
func Shared(samples ...Sample) []Sample {
	if !slices.ContainsFunc(samples, func(s Sample) bool { return !slices.Equal(s.Instances, samples[0].Instances) }) {
		return samples
	}
	shared, at := make([]Sample, len(samples)), make([]int, len(samples))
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
	var paired []string
	for _, s := range samples {
		paired = union(paired, slices.Concat(s.Episodes.Groups, s.Episodes.Paired))
	}
	for i, s := range samples {
		if len(instances) < len(s.Instances) {
			s.Episodes.Paired = paired
		}
		s.Instances, s.Values = instances, shared[i].Values
		shared[i] = s
	}
	return shared
}

// Sum adds samples, each times its weight, on the instances that they share.
func Sum(weights []float64, samples ...Sample) Sample {
	samples = Shared(samples...)
	sum := Sample{Instances: samples[0].Instances, Values: make([]float64, len(samples[0].Values)), Metric: samples[0].Metric, limit: new([2]float64)}
	for i, s := range samples {
		for j, value := range s.Values {
			sum.Values[j] += weights[i] * value
		}
		low, high := s.bounds()
		if s.unbounded() {
			high = math.Inf(1)
		}
		sum.limit[0] += min(weights[i]*low, weights[i]*high)
		sum.limit[1] += max(weights[i]*low, weights[i]*high)
		sum.Signed, sum.Episodes = sum.Signed || s.Signed || weights[i] < 0, sum.Episodes.Join(s.Episodes)
		if s.Metric != sum.Metric {
			sum.Metric = ""
		}
	}
	if IsGap(sum.Metric) { // gaps are seldom far below 0, so two of them differ as two scores do
		sum.limit = &[2]float64{-1, 1}
	}
	for j, value := range sum.Values {
		sum.Values[j] = Snap(value)
	}
	return sum
}

// Minus returns s − other on the instances that they share.
func (s Sample) Minus(other Sample) Sample { return Sum([]float64{1, -1}, s, other) }

// Average gives each shared instance the mean of its values, so that it counts once however many samples it is in.
func Average(samples ...Sample) Sample {
	return Sum(slices.Repeat([]float64{1 / float64(len(samples))}, len(samples)), samples...)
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
