package circuit_test

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"

	"luca/world"
	"luca/world/circuit"
)

func open(t *testing.T, settings world.Settings, seed int64) world.Episode {
	t.Helper()
	condition, err := circuit.World{}.Configure(settings, nil)
	if err != nil {
		t.Fatal(err)
	}
	e, err := condition.Open(t.Context(), world.Key{}.For("seed", seed))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func call(e world.Episode, tool string, arguments any) world.Reply {
	text, raw := arguments.(string)
	if !raw {
		text = encode(arguments)
	}
	return e.Call(tool, json.RawMessage(text))
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func run(e world.Episode, id string) world.Reply {
	return call(e, circuit.ToolExperiment, circuit.Experiment{ActionID: id})
}

func truth(e world.Episode) circuit.Truth { return e.End().Truth.(circuit.Truth) }

func TestTargetsFollowThePublishedEquations(t *testing.T) {
	queries := [][3]float64{{-.8, -.8}, {-.8, .8}, {.8, -.8}, {.8, .8}, {-.4, .7}, {.6, -.3}, {-.6, 0, .6}, {0, .6, -.6}}
	for seed := range int64(50) {
		revealed := truth(open(t, nil, seed))
		c := revealed.Coefficients
		for i, q := range queries {
			u, v, x := q[0], q[1], q[2]
			if i < 6 {
				x = math.Tanh(c.BX + c.WU*u + c.WV*v)
			}
			y := math.Tanh(c.BY + c.WX*x + c.YU*u + c.YV*v)
			if got := revealed.Targets[i]; math.Hypot(got[0]-x, got[1]-y) > 1e-12 {
				t.Fatalf("seed %d, query %d: got %v, want [%v %v]", seed, i+1, got, x, y)
			}
		}
	}
}

func TestCoefficientsAndNoiseHaveTheStatedSpread(t *testing.T) {
	const worlds = 1500
	limits := [...]float64{.2, .9, .9, .2, .9, .9, .9}
	var squares [len(limits)]float64
	var xx, yy, xy, between float64
	for seed := range int64(worlds) {
		e := open(t, nil, seed)
		a, b := run(e, "clamp-x-1").Result.(circuit.Measurement), run(e, "clamp-x-1").Result.(circuit.Measurement)
		c := truth(e).Coefficients
		for i, value := range [...]float64{c.BX, c.WU, c.WV, c.BY, c.WX, c.YU, c.YV} {
			squares[i] += value * value
			if math.Abs(value) > limits[i] {
				t.Fatalf("seed %d is outside the prior: %+v", seed, c)
			}
		}
		x, y := (a.Values[0]+.4)/.035, (a.Values[1]-math.Tanh(c.BY-.4*c.WX))/.035
		xx, yy, xy, between = xx+x*x, yy+y*y, xy+x*y, between+x*(b.Values[0]+.4)/.035
	}
	near := func(what string, sum, want float64) {
		if got := sum / worlds; math.Abs(got-want) > 0.12 {
			t.Errorf("%s is %.3f, want %v", what, got, want)
		}
	}
	for i, limit := range limits {
		near("a coefficient's share of a uniform's variance", 3*squares[i]/(limit*limit), 1)
	}
	near("the variance of a clamped x's noise", xx, 1)
	near("the variance of y's noise", yy, 1)
	near("the correlation of x's and y's noise", xy, 0)
	near("the correlation of replicates", between, 0)
}

func TestReadingsDoNotDependOnWhatCameBefore(t *testing.T) {
	a, b := open(t, nil, 1), open(t, nil, 1)
	initial := call(a, circuit.ToolObserve, nil).Result.(circuit.Info).Initial
	run(b, "clamp-v-0")
	for range circuit.MaxReplicates {
		if x, y := run(a, "clamp-u-3").Result.(circuit.Measurement), run(b, "clamp-u-3").Result.(circuit.Measurement); x.Observation != y.Observation {
			t.Errorf("one experiment read %v, then %v", x, y)
		}
	}
	if again := call(a, circuit.ToolObserve, nil).Result.(circuit.Info); again.Initial != initial || again.BudgetRemaining != 6 {
		t.Errorf("the free reading was %v, and now %v with %d left", initial, again.Initial, again.BudgetRemaining)
	}
}

func TestBudgetAndReplicatesAreLimited(t *testing.T) {
	e := open(t, world.Settings{"budget": "3"}, 0)
	for i, step := range []struct{ action, want string }{
		{"clamp-u-0", `"budget_remaining":2`}, {" CLAMP_U_0 ", `"budget_remaining":1`}, {"clamp-u-0", "run twice"},
		{"clamp-y-0", "choose from clamp-u-0"}, {"clamp-x-2", `{"query":{"x":0.4},"values":[`}, {"clamp-v-0", "budget is spent"},
	} {
		if got := encode(run(e, step.action).Result); !strings.Contains(got, step.want) {
			t.Errorf("step %d: %s lacks %s", i+1, got, step.want)
		}
	}
	want := map[string]float64{"experiments": 3, "budget_use": 1, "coverage": 2. / 3, "redundancy": 1. / 3, "strong_clamp_share": 2. / 3}
	if got := e.End().Measures; !reflect.DeepEqual(got, want) {
		t.Errorf("measures are %v, want %v", got, want)
	}
	if e := open(t, world.Settings{"budget": "0"}, 0); !run(e, "clamp-u-0").Refused() || encode(e.End().Measures) != `{"coverage":0,"experiments":0}` {
		t.Errorf("a budget of 0 gave %v", e.End().Measures)
	}
}

func TestReward(t *testing.T) {
	for _, c := range []struct{ miss, reward float64 }{{0, 1}, {.035, .5}, {-.07, .2}} {
		answer := truth(open(t, nil, 2)).Targets
		for i := range answer {
			answer[i] = circuit.Pair{answer[i][0] + c.miss, answer[i][1] - c.miss}
		}
		reply := call(open(t, nil, 2), circuit.ToolPredict, circuit.Prediction{Prediction: answer})
		s := reply.Result.(world.Ended).Scores
		if !reply.Done || s["composite"] != s["reward"] || math.Abs(s["reward"]-c.reward) > 1e-9 || math.Abs(s["rmse"]-math.Abs(c.miss)) > 1e-9 {
			t.Errorf("missing by %v scored %v, want a reward of %v", c.miss, s, c.reward)
		}
	}
	if got := encode(call(open(t, nil, 2), world.EndTool, nil).Result); got != `{"done":true,"scores":{"composite":0,"reward":0}}` {
		t.Errorf("giving up returned %s", got)
	}
}

func TestPredictionsAreReadWholeOrRefused(t *testing.T) {
	rows := func(last string) string { return "[" + strings.Repeat("[0,0],", 7) + last + "]" }
	want := circuit.Prediction{Prediction: circuit.Matrix{7: {.1, -2}}}
	for _, matrix := range []string{rows("[0.1,-2]"), rows(`["0.1"," -2"]`), rows(`{"Y":-2,"x":0.1}`), rows(`"[0.1,-2]"`), encode(rows("[0.1,-2]"))} {
		if reply := call(open(t, nil, 0), circuit.ToolPredict, `{"prediction":`+matrix+`}`); reply.Read != want {
			t.Errorf("%s was read as %v: %v", matrix, reply.Read, reply.Result)
		}
	}
	e := open(t, nil, 0)
	for matrix, cause := range map[string]string{
		"[[0,0]]": "8 rows", rows("[0,0],[0,0]"): "8 rows", "null": "8 rows", "[" + strings.Repeat("0,", 15) + "0]": "8 rows",
		rows("[0]"): "row 8", rows("[0,0,0]"): "two numbers", rows("0"): "two numbers", rows(`{"x":0}`): `"y" is missing`,
		rows(`[0,"NaN"]`): "finite", rows("[1e999,0]"): "finite", rows("[null,0]"): "finite", rows("[true,0]"): "finite",
		rows("[1e300,0]"): "between -1 and 1", rows("[0,0]") + `,"notes":""`: "not expected",
	} {
		reply := call(e, circuit.ToolPredict, `{"prediction":`+matrix+`}`)
		if refusal, _ := reply.Result.(world.Refusal); reply.Done || !strings.Contains(refusal.Message, cause) {
			t.Errorf("%s got %v, want a refusal that says %q", matrix, reply.Result, cause)
		}
	}
	if scores := e.End().Scores; len(scores) != 2 || scores["reward"] != 0 {
		t.Errorf("refused predictions scored %v", scores)
	}
}

func TestConfigure(t *testing.T) {
	if c, err := (circuit.World{}).Configure(world.Settings{"budget": "8.0"}, nil); err != nil || len(c.Brief().Settings) != 0 || c.Brief().Budget != 8 {
		t.Errorf("the default budget, spelt out, made another condition: %v", err)
	}
	for _, settings := range []world.Settings{{"budget": "25"}, {"tier": "easy"}} {
		if _, err := (circuit.World{}).Configure(settings, nil); err == nil {
			t.Errorf("%v was accepted", settings)
		}
	}
	if _, err := (circuit.World{}).Configure(nil, []byte("{}")); err == nil {
		t.Error("a file was accepted")
	}
}
