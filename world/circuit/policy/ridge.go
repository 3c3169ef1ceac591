package policy

import (
	"luca/world/circuit"
	"luca/world/portable"
)

// readingLimit keeps atanh finite, since noise can carry a reading past ±1.
const readingLimit = 0.98

// ridge is the published policies' estimator: a linear regression for each
// node on atanh of its readings, weighted by (1 - reading²)², and penalised by
// the prior's variance.
type ridge struct{ fit gaussian }

func newRidge() *ridge { return &ridge{normalPrior()} }

// weightedRows returns the two regressions' rows, each scaled by the root of its weight.
func weightedRows(q circuit.Query, values circuit.Pair) (rows [2]vector) {
	for node, f := range features(q, values[0]) {
		rows[node].add(slope(values[node]), &f)
	}
	return rows
}

func (r *ridge) Observe(o circuit.Observation) {
	for node, value := range o.Values {
		o.Values[node] = portable.Clamp(value, -readingLimit, readingLimit)
	}
	for node, row := range weightedRows(o.Query, o.Values) {
		r.fit.update(&row, float64(slope(o.Values[node])*portable.Atanh(o.Values[node])))
	}
}

func (r *ridge) Predict() circuit.Matrix { return r.fit.mean.circuit().Targets() }

func (r *ridge) greediest(left Allowance) int {
	lossMatrix, fitted := r.fit.mean.lossMatrix(), r.fit.mean.circuit()
	action, _ := left.best(func(action int) float64 {
		q := actions[action].Query
		return -r.fit.riskAfter(new(weightedRows(q, fitted.Respond(q))), &lossMatrix)
	})
	return action
}
