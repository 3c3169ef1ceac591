package analysis

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// maxExact is the most nonzero differences for which Wilcoxon counts every case.
const maxExact = 50

// Wilcoxon is the two-sided p of the signed-rank test. Zeros are dropped and ties
// share their mean rank. It is exact, given the ties, for up to 50 nonzero
// differences, and beyond that normal, corrected for ties and not for continuity.
func Wilcoxon(differences []float64) float64 {
	nonzero := slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return Snap(d) == 0 })
	sizes := make([]float64, len(nonzero))
	for i, d := range nonzero {
		sizes[i] = math.Abs(d)
	}
	var positive, total, squares float64
	ranked := ranks(sizes)
	for i, rank := range ranked {
		positive, total, squares = positive+rank*indicator(nonzero[i] > 0), total+rank, squares+rank*rank
	}
	smaller := min(positive, total-positive)
	if len(nonzero) > maxExact {
		return 2 * distuv.UnitNormal.CDF((smaller-total/2)/math.Sqrt(squares/4))
	}
	// ways[s] counts the sets of ranks that sum to s/2, since tied ranks can be halves.
	ways := make([]float64, int(2*smaller)+1)
	ways[0] = 1
	for _, rank := range ranked {
		for s, step := len(ways)-1, int(2*rank); s >= step; s-- {
			ways[s] += ways[s-step]
		}
	}
	tail := 0.0
	for _, count := range ways {
		tail += count
	}
	return min(1, math.Ldexp(2*tail, -len(nonzero)))
}

// Holm adjusts p-values so that the chance of any false finding among them is at most the level.
func Holm(ps []float64) []float64 {
	adjusted, floor := make([]float64, len(ps)), 0.0
	for position, i := range ascending(ps) {
		floor = max(floor, min(1, ps[i]*float64(len(ps)-position)))
		adjusted[i] = floor
	}
	return adjusted
}

// ranks counts from 1, and gives tied values the mean of their ranks.
func ranks(values []float64) []float64 {
	order, ranked := ascending(values), make([]float64, len(values))
	for start, end := 0, 0; start < len(order); start = end {
		end++
		for end < len(order) && values[order[end]]-values[order[start]] < 2*resolution {
			end++
		}
		for _, i := range order[start:end] {
			ranked[i] = float64(start+1+end) / 2
		}
	}
	return ranked
}

func ascending(values []float64) []int {
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	return order
}
