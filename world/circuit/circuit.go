// Package circuit is the causal-circuit world: two roots, u and v, drive x, and
// all three drive y. The equations are public and their seven coefficients are
// hidden. An agent clamps one node at a time, then predicts what pairs of
// clamps do.
package circuit

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"luca/world"
	"luca/world/portable"
)

// The constants of the task.
const (
	DefaultBudget = 8
	MaxReplicates = 2     // of one action
	NumActions    = 12    // each of three nodes at four levels
	NumQueries    = 8     // to predict
	Noise         = 0.035 // σ of a reading, and the scale of the reward
	BiasLimit     = 0.2   // a bias is uniform within ± this
	WeightLimit   = 0.9   // and a weight within ± this
)

// A Query is a set of clamps. A zero leaves its node alone: a root then rests
// at 0, and x follows its equation.
type Query struct {
	U float64 `json:"u,omitzero"`
	V float64 `json:"v,omitzero"`
	X float64 `json:"x,omitzero"`
}

// ClampsX reports whether the query replaces x's equation.
func (q Query) ClampsX() bool { return q.X != 0 }

// Action is the index in Actions of the one that makes these clamps, or -1.
func (q Query) Action() int {
	return slices.IndexFunc(actions[:], func(a Action) bool { return a.Query == q })
}

// String spells the clamps, as "u = -0.8, v = 0.8". It is empty if there is none.
func (q Query) String() string {
	var clamps []string
	for node, level := range [...]float64{q.U, q.V, q.X} {
		if level != 0 {
			clamps = append(clamps, fmt.Sprintf("%c = %v", "uvx"[node], level))
		}
	}
	return strings.Join(clamps, ", ")
}

// MarshalJSON spells out the resting roots where nothing is clamped.
func (q Query) MarshalJSON() ([]byte, error) {
	if q == (Query{}) {
		return []byte(`{"u":0,"v":0}`), nil
	}
	type plain Query
	return json.Marshal(plain(q))
}

// Pair holds a value of x, then one of y.
type Pair [2]float64

// Matrix holds a Pair for each of the Queries.
type Matrix [NumQueries]Pair

// Queries lists the combined interventions that an agent must predict.
func Queries() [NumQueries]Query {
	return [...]Query{
		{U: -0.8, V: -0.8}, {U: -0.8, V: 0.8}, {U: 0.8, V: -0.8}, {U: 0.8, V: 0.8},
		{U: -0.4, V: 0.7}, {U: 0.6, V: -0.3}, {U: -0.6, X: 0.6}, {V: 0.6, X: -0.6},
	}
}

// Actions lists the experiments on offer.
func Actions() [NumActions]Action { return actions }

var actions = func() (all [NumActions]Action) {
	for i, level := range [...]float64{-1, -0.4, 0.4, 1} {
		for j, query := range [...]Query{{U: level}, {V: level}, {X: level}} {
			node := "uvx"[j : j+1]
			all[4*j+i] = Action{
				ID: "clamp-" + node + "-" + world.FormatNumber(float64(i)), Label: "Hold " + node + " at " + world.FormatNumber(level),
				Query: query, Cost: 1, MaxReplicates: MaxReplicates,
			}
		}
	}
	return all
}()

// A Circuit is the seven coefficients.
type Circuit struct {
	BX float64 `json:"bx"`
	WU float64 `json:"wu"`
	WV float64 `json:"wv"`
	BY float64 `json:"by"`
	WX float64 `json:"wx"`
	YU float64 `json:"yu"`
	YV float64 `json:"yv"`
}

// Draw takes a circuit from the prior.
func Draw(stream *portable.Stream) Circuit {
	within := func(limit float64) float64 { return stream.Uniform(-limit, limit) }
	return Circuit{
		BX: within(BiasLimit), WU: within(WeightLimit), WV: within(WeightLimit),
		BY: within(BiasLimit), WX: within(WeightLimit), YU: within(WeightLimit), YV: within(WeightLimit),
	}
}

// Respond returns x and y under a query, without noise.
func (c Circuit) Respond(q Query) Pair {
	x := q.X
	if !q.ClampsX() {
		x = portable.Tanh(c.BX + float64(c.WU*q.U) + float64(c.WV*q.V))
	}
	return Pair{x, portable.Tanh(c.BY + float64(c.WX*x) + float64(c.YU*q.U) + float64(c.YV*q.V))}
}

// Targets responds to each of the Queries.
func (c Circuit) Targets() (targets Matrix) {
	for i, q := range Queries() {
		targets[i] = c.Respond(q)
	}
	return targets
}

// Score judges a prediction. The reward is 1 for the targets themselves, and
// 0.5 where the rmse equals Noise.
func Score(prediction, targets Matrix) (reward, rmse float64) {
	squares := 0.0
	for i, target := range targets {
		for j := range target {
			miss := prediction[i][j] - target[j]
			squares += float64(miss * miss)
		}
	}
	mean := float64(squares / (2 * NumQueries))
	return 1 / (1 + mean/(Noise*Noise)), math.Sqrt(mean)
}
