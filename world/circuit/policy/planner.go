package policy

import (
	"cmp"
	"slices"

	"luca/world/circuit"
)

const (
	// maxPasses bounds the rounds of swapping, which nearly always settle in two.
	maxPasses = 4
	// numScenarios is how many plausible circuits an expected gain is averaged over.
	numScenarios = 48
)

// Plan spends all that is left so as to leave the least error at the queries.
// It returns indices into circuit.Actions, the most informative first; run
// that one, tell the reader, and plan again.
func Plan(r *Reader, left Allowance) []int {
	around := r.laplace.mean.boxed()
	lossMatrix := around.lossMatrix()
	var rows [circuit.NumActions][2]vector
	for action := range rows {
		_, rows[action] = around.linearise(actions[action].Query)
	}
	// complete returns the best action to run beside the others.
	complete := func(others []int) int {
		belief, left := r.laplace, left
		for _, action := range others {
			belief.narrow(&rows[action])
			left.Spend(action)
		}
		action, _ := left.best(func(action int) float64 { return -belief.riskAfter(&rows[action], &lossMatrix) })
		return action
	}

	var plan []int
	for range left.Budget {
		plan = append(plan, complete(plan))
	}
	for pass, changed := 0, true; changed && pass < maxPasses; pass++ {
		changed = false
		for range plan {
			swapped := complete(plan[1:])
			changed = changed || swapped != plan[0]
			plan = append(plan[1:], swapped)
		}
	}

	var shrinkage [circuit.NumActions]float64
	for action := range rows {
		shrinkage[action] = new(r.laplace).narrow(&rows[action])
	}
	slices.SortStableFunc(plan, func(a, b int) int { return cmp.Compare(shrinkage[b], shrinkage[a]) })
	return plan
}

// BestGain is the most information, in bits, that the reader expects of any
// one experiment that is still allowed.
func BestGain(r *Reader, left Allowance) float64 {
	root := r.laplace.covariance.cholesky()
	var scenarios [numScenarios]vector
	for i := range scenarios {
		v := r.laplace.mean
		v.add(1, new(root.times(&draws()[2*i]))) // a draw and its opposite would say much the same
		scenarios[i] = v.boxed()
	}
	_, gain := left.best(func(action int) (sum float64) {
		for _, scenario := range scenarios {
			_, rows := scenario.linearise(actions[action].Query)
			sum += bits(new(r.laplace).narrow(&rows))
		}
		return float64(sum / numScenarios)
	})
	return gain
}
