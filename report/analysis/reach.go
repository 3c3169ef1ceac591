package analysis

import (
	"math"
	"slices"
)

// ReachShare is the share of the reference's score below which an agent has fallen behind.
const ReachShare = 0.8

// Margin estimates, on shared instances, an agent's score less ReachShare of the reference's.
func Margin(agent, reference Sample) Estimate {
	return Sum([]float64{1, -ReachShare}, agent, reference).Mean()
}

// HasFallen reports whether an agent has clearly fallen behind the reference: the
// whole interval of its Margin is below 0. That takes six shared seeds or more.
func HasFallen(agent, reference Sample) bool { return Margin(agent, reference).High < 0 }

// Reach estimates the size at which an agent first falls behind, from its Margin
// at each of some rising sizes, joined by straight lines on a logarithmic axis.
//
// The interval runs from where the agent is last clearly ahead to where it has first
// clearly fallen, and is open, at 0 or +Inf, where the sizes do not show that. If
// the crossing itself lies outside the sizes, the value is the nearest and within is false.
func Reach(sizes []float64, margins []Estimate) (e Estimate, within bool) {
	// crossing is where a bound passes 0, on the way to the size at which it is known to be below.
	crossing := func(below int, bound func(Estimate) float64) float64 {
		if below < 0 || below == len(sizes) {
			return math.Inf(1)
		} else if below == 0 {
			return 0
		}
		before, after := bound(margins[below-1]), bound(margins[below])
		return sizes[below-1] * math.Pow(sizes[below]/sizes[below-1], before/(before-after))
	}
	fallen := slices.IndexFunc(margins, func(m Estimate) bool { return m.Value < 0 })
	value := crossing(fallen, func(m Estimate) float64 { return m.Value })
	high := crossing(slices.IndexFunc(margins, func(m Estimate) bool { return m.High < 0 }), func(m Estimate) float64 { return m.High })
	ahead, n := 0, margins[0].N
	for i, m := range margins {
		n = min(n, m.N)
		if m.Low > 0 && (fallen < 0 || i < fallen) {
			ahead = i + 1
		}
	}
	last := sizes[len(sizes)-1]
	low := min(crossing(ahead, func(m Estimate) float64 { return m.Low }), last)
	return Estimate{min(max(value, sizes[0]), last), low, max(high, sizes[0]), n}, fallen > 0
}
