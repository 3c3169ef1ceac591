package policy

import (
	"math"
	"testing"

	"luca/world"
	"luca/world/circuit"
	"luca/world/portable"
)

// BenchmarkCeiling asks what better planning could be worth: it compares Plan
// with a Plan that is told the true coefficients, on the same worlds and noise.
func BenchmarkCeiling(b *testing.B) {
	const worlds = 10000
	reward := func(key world.Key, told bool) float64 {
		c, r, left := circuit.Draw(portable.NewStream(key)), NewReader(), Allowance{Budget: circuit.DefaultBudget}
		r.Observe(noisy(c, circuit.Query{}, portable.NewStream(key.For("free"))))
		for left.Budget > 0 {
			planner := *r
			if told {
				planner.laplace.mean = vector{c.BX, c.WU, c.WV, c.BY, c.WX, c.YU, c.YV}
			}
			action := Plan(&planner, left)[0]
			r.Observe(noisy(c, actions[action].Query, portable.NewStream(key.For(actions[action].ID, int64(left.Runs[action])))))
			left.Spend(action)
		}
		reward, _ := circuit.Score(r.Predict(), c.Targets())
		return reward
	}
	for b.Loop() {
		var sum, squares float64
		for seed := range int64(worlds) {
			key := world.Key{}.For("ceiling", seed)
			gain := reward(key, true) - reward(key, false)
			sum, squares = sum+gain, squares+gain*gain
		}
		b.ReportMetric(sum/worlds, "reward-gained")
		b.ReportMetric(1.96*math.Sqrt(squares-sum*sum/worlds)/worlds, "±95%")
	}
}
