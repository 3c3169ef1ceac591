package policy

import (
	"math"
	"testing"

	"github.com/tidwall/gjson"

	"luca/internal/lucatest"
	"luca/world"
	"luca/world/circuit"
	"luca/world/portable"
)

// rewards plays the circuit world through the real program, and returns each agent's mean.
func rewards(t *testing.T, args ...string) map[string]float64 {
	t.Helper()
	dir := t.TempDir()
	lucatest.Run(t, dir, append([]string{"run", "--world", "circuit"}, args...)...)
	means := map[string]float64{}
	for _, row := range gjson.Get(lucatest.Run(t, dir, "report", "--section", "leaderboard", "--format", "json"), "sections.0.tables.0.rows.#.values").Array() {
		means[row.Get("agent").Str] = row.Get("earned.value").Num
	}
	return means
}

// On 1,000 seeds, the paired lead of bayes has a standard error near 0.0025.
func TestPoliciesMatchThePublishedFigures(t *testing.T) {
	mean := rewards(t, "--seeds", "0-999")
	for name, interval := range map[string][2]float64{"no-experiments": {.0072, .0093}, "random": {.3796, .5118}, "classical": {.6374, .7314}} {
		if mean[name] < interval[0] || mean[name] > interval[1] {
			t.Errorf("%s scores %.4f, outside %v", name, mean[name], interval)
		}
	}
	if mean["bayes"] < 0.712 || mean["bayes"] < mean["classical"]+0.008 {
		t.Errorf("bayes scores %.4f, and classical %.4f", mean["bayes"], mean["classical"])
	}
}

func TestPoliciesPlayTheSmallestAndLargestBudgets(t *testing.T) {
	none, all := rewards(t, "--seeds", "0-19", "--budget", "0"), rewards(t, "--seeds", "0-19", "--budget", "24")
	for _, name := range []string{"random", "classical", "bayes"} {
		if none[name] <= 0 || none[name] > 0.02 || all[name] < 0.7 {
			t.Errorf("%s scores %.3f with no experiment, and %.3f with all", name, none[name], all[name])
		}
	}
}

func noisy(c circuit.Circuit, q circuit.Query, dice *portable.Stream) circuit.Observation {
	exact := c.Respond(q)
	return circuit.Observation{Query: q, Values: circuit.Pair{exact[0] + circuit.Noise*dice.Normal(), exact[1] + circuit.Noise*dice.Normal()}}
}

// study draws a circuit, and gives a reader the free reading and some random experiments.
func study(seed int64, experiments int) (circuit.Circuit, *Reader, Allowance) {
	dice := portable.NewStream(world.Key{}.For("study", seed))
	c, r, left := circuit.Draw(dice), NewReader(), Allowance{Budget: circuit.DefaultBudget}
	r.Observe(noisy(c, circuit.Query{}, dice))
	for range experiments {
		action := left.open()[dice.Below(len(left.open()))]
		r.Observe(noisy(c, actions[action].Query, dice))
		left.Spend(action)
	}
	return c, r, left
}

func TestReaderIsCalibrated(t *testing.T) {
	for _, experiments := range []int{0, 3, 8} {
		var covered, total, squares float64
		for seed := range int64(200) {
			c, r, _ := study(seed, experiments)
			mean, deviation := r.Posterior()
			for i, target := range c.Targets() {
				for node := range target {
					if node == 0 && circuit.Queries()[i].ClampsX() {
						continue
					}
					z := (target[node] - mean[i][node]) / deviation[i][node]
					total, squares = total+1, squares+z*z
					if math.Abs(z) < 1.645 {
						covered++
					}
				}
			}
		}
		if share := covered / total; share < 0.85 || share > 0.95 || math.Abs(squares/total-1) > 0.15 {
			t.Errorf("after %d experiments, 90%% intervals cover %.3f, and the mean z² is %.2f", experiments, share, squares/total)
		}
	}
}

func TestReaderSurvivesImpossibleReadings(t *testing.T) {
	r := NewReader()
	for _, action := range actions {
		r.Observe(circuit.Observation{Query: action.Query, Values: circuit.Pair{3, -3}})
	}
	for _, row := range r.Predict() {
		if !(math.Abs(row[0]) < 1 && math.Abs(row[1]) < 1) {
			t.Fatalf("predicted %v", row)
		}
	}
}

func TestPlansKeepToTheRules(t *testing.T) {
	for seed := range int64(45) {
		_, r, left := study(seed, int(seed%9))
		for _, action := range Plan(r, left) {
			left.Spend(action)
			if left.Runs[action] > circuit.MaxReplicates {
				t.Fatalf("seed %d: %s is planned too often", seed, actions[action].ID)
			}
		}
		if left.Budget != 0 {
			t.Fatalf("seed %d: the plan leaves %d", seed, left.Budget)
		}
	}
}

func TestGradientsMatchDifferences(t *testing.T) {
	const h = 1e-6
	v := vector{.1, -.7, .4, -.15, .8, .3, -.5}
	for _, q := range circuit.Queries() {
		values, gradients := v.linearise(q)
		for i := range v {
			moved := v
			moved[i] += h
			for node, value := range moved.circuit().Respond(q) {
				if want := (value - values[node]) / h; math.Abs(gradients[node][i]-want) > 1e-5 {
					t.Errorf("%v, node %d, coefficient %d: got %v, want %v", q, node, i, gradients[node][i], want)
				}
			}
		}
	}
}
