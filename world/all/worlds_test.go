package all_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// variations are a world's swept conditions, each alone and with each other choice of each setting.
func variations(about world.About) []world.Settings {
	swept := []world.Settings{{}}
	with := func(base []world.Settings, name string, values []string) (more []world.Settings) {
		for _, settings := range base {
			for _, value := range values {
				more = append(more, maps.Clone(settings))
				more[len(more)-1][name] = value
			}
		}
		return more
	}
	for _, s := range about.Settings {
		if s.Sweep != nil {
			swept = with(swept, s.Name, s.Sweep)
		}
	}
	all := swept
	for _, s := range about.Settings {
		if s.Sweep == nil && !s.Set {
			all = append(all, with(swept, s.Name, slices.DeleteFunc(slices.Clone(s.Choices), func(c string) bool { return c == s.Default }))...)
		}
	}
	return all
}

func stageOf(tb testing.TB, w world.World, settings world.Settings) *episode.Env {
	tb.Helper()
	env, err := episode.NewEnv(w, settings, nil, "", episode.Secret{})
	if err != nil {
		tb.Fatal(err)
	}
	return env
}

func start(tb testing.TB, env *episode.Env, seed int64) *episode.Live {
	tb.Helper()
	live, err := env.Start(tb.Context(), "id", env.Group("test", nil), seed, 0)
	if err != nil {
		tb.Fatal(err)
	}
	return live
}

// TestEveryWorldKeepsTheContract plays each registered world at random.
func TestEveryWorldKeepsTheContract(t *testing.T) {
	for _, w := range world.All() {
		t.Run(w.About().Name, func(t *testing.T) {
			all, spentAll := variations(w.About()), false
			for i := range max(len(all), 30) {
				env := stageOf(t, w, all[i%len(all)])
				live := start(t, env, int64(i))
				new(monkey).play(live, 40+760*(i%7/6))
				r := live.End(nil)
				holdToContract(t, w, env, r)
				spentAll = spentAll || r.Measures["budget_use"] == 1
			}
			if !spentAll {
				t.Error("random play never spent a whole budget, so its limit went untested")
			}
		})
	}
}

func holdToContract(t *testing.T, w world.World, env *episode.Env, r *record.Record) {
	t.Helper()
	where := fmt.Sprint(r.Settings, " seed ", r.Seed)

	// What users get back must replay, from its own settings, to the same record.
	var stored record.Record
	if err := json.Unmarshal(r.Export(), &stored); err != nil {
		t.Fatalf("%s: %v", where, err)
	}
	restaged, err := episode.EnvOf(&stored, episode.Secret{})
	if err == nil {
		err = restaged.Verify(t.Context(), &stored)
	}
	if err != nil {
		t.Fatalf("%s: %v", where, err)
	}
	if r.Status == record.Skipped {
		return
	}

	if composite, ok := r.Scores[world.Composite]; !ok || !(composite >= 0 && composite <= 1) {
		t.Errorf("%s: the scores are %v", where, r.Scores)
	}
	for name := range r.Scores {
		if !slices.Contains(w.About().ScoreNames(), name) {
			t.Errorf("%s: the score %s is not declared", where, name)
		}
	}

	// Without its refused calls, the episode must go just the same.
	clean, budget := start(t, env, r.Seed), int64(r.Budget)
	for i, call := range r.Calls {
		result := gjson.ParseBytes(call.Result)
		if call.Refused != result.Get("error").Exists() || result.Get("scores").Exists() && i < len(r.Calls)-1 {
			t.Fatalf("%s: call %d gave %s", where, i, call.Result)
		}
		if left := result.Get("budget_remaining"); left.Exists() {
			if left.Int() < 0 || left.Int() > budget || left.Int() < budget-1 {
				t.Fatalf("%s: call %d took the budget from %d to %d", where, i, budget, left.Int())
			}
			budget = left.Int()
		}
		if !call.Refused && !bytes.Equal(clean.Call(call.Tool, call.Arguments).JSON, call.Result) {
			t.Fatalf("%s: a refusal changed the result of call %d", where, i)
		}
	}
	if without := clean.End(nil); !maps.Equal(without.Scores, r.Scores) || !bytes.Equal(without.Truth, r.Truth) || r.Measures["budget_use"] > 1 {
		t.Errorf("%s: refusals changed the scores from %v to %v, or the budget was passed", where, without.Scores, r.Scores)
	}
}

func TestSeedsSplitsAndSecretsGiveDifferentInstances(t *testing.T) {
	private, err := episode.NewSecret("a private phrase")
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range world.All() {
		truths := map[string]bool{}
		for _, secret := range []episode.Secret{{}, private} {
			for _, split := range episode.Split.Choices {
				env, err := episode.NewEnv(w, nil, nil, split, secret)
				if err != nil {
					t.Fatal(err)
				}
				for seed := range int64(5) {
					r := start(t, env, seed).End(nil)
					if truths[string(r.Truth)] = true; bytes.Contains(r.Export(), []byte("private phrase")) {
						t.Error("the record holds the secret")
					}
				}
			}
		}
		if len(truths) != 20 {
			t.Errorf("%s: 20 instances have %d truths", w.About().Name, len(truths))
		}
	}
}

// Models, MCP clients and Inspect each accept only part of JSON Schema.
func TestEveryToolHasAPortableSchema(t *testing.T) {
	var check func(where string, schema gjson.Result)
	check = func(where string, schema gjson.Result) {
		for keyword, value := range schema.Map() {
			switch keyword {
			case "properties":
				for name, property := range value.Map() {
					if check(where+"."+name, property); !property.Get("description").Exists() {
						t.Errorf("%s.%s has no description", where, name)
					}
				}
			case "items":
				check(where+"[]", value)
			case "type", "description", "required", "enum":
			default:
				t.Errorf("%s uses %s", where, keyword)
			}
		}
	}
	for _, w := range world.All() {
		for _, tool := range w.About().Tools {
			if check(tool.Name, gjson.ParseBytes(tool.InputSchema)); !json.Valid(tool.InputSchema) {
				t.Errorf("%s has a broken schema", tool.Name)
			}
		}
		if reply := start(t, stageOf(t, w, nil), 0).Call(world.EndTool, nil); !reply.Done || !strings.Contains(string(reply.JSON), world.Composite) {
			t.Errorf("%s: %s gave %s", w.About().Name, world.EndTool, reply.JSON)
		}
	}
}

// FuzzCall sends any bytes to any tool, after a built-in agent's first few calls.
func FuzzCall(f *testing.F) {
	type game struct {
		world world.World
		env   *episode.Env
		calls []record.Call
	}
	var games []game
	for _, w := range world.All() {
		for _, r := range goldenRecords(f, w) {
			env := stageOf(f, w, r.Settings)
			for i, call := range r.Calls {
				if i == 0 || call.Tool != r.Calls[i-1].Tool {
					f.Add(uint8(len(games)), uint8(i), call.Tool, []byte(call.Arguments))
				}
			}
			games = append(games, game{w, env, r.Calls})
		}
	}
	f.Add(uint8(0), uint8(0), "run_experiment", []byte(strings.Repeat("[", 9999)+strings.Repeat("]", 9999)))
	f.Fuzz(func(t *testing.T, which, after uint8, tool string, arguments []byte) {
		g := games[int(which)%len(games)]
		live := start(t, g.env, 0)
		for _, call := range g.calls[:int(after)%len(g.calls)] {
			live.Call(call.Tool, call.Arguments)
		}
		live.Call(tool, arguments)
		holdToContract(t, g.world, g.env, live.End(nil))
	})
}
