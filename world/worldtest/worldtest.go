// Package worldtest holds a world to the contract, and to its golden files.
package worldtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// A Suite is the tests that every world must pass. Its golden files are in the
// calling package's testdata/golden, and `go test -create` writes any that are missing.
type Suite struct {
	World world.World // which must be registered
	// Examples names the conditions that get a golden transcript, and in which
	// each built-in agent's play and ids are pinned. Without any, it is the default one.
	Examples map[string]world.Settings
	// More lists conditions for random play beyond those that the settings' choices give.
	More []world.Settings
	// Small lists conditions with a budget that random play can spend, if the others have none.
	Small []world.Settings
}

// Run runs the tests.
func (s Suite) Run(t *testing.T) {
	t.Run("RandomPlayKeepsTheContract", s.randomPlay)
	t.Run("ClonesAreIndependent", s.clones)
	t.Run("InstancesDiffer", s.instancesDiffer)
	t.Run("SchemasArePortable", s.portableSchemas)
	t.Run("GoldenTranscriptsReplay", s.goldenTranscriptsReplay)
	t.Run("GoldenRandomPlay", s.goldenRandomPlay)
	t.Run("GoldenBuiltinPlay", s.goldenBuiltinPlay)
}

func (s Suite) examples() map[string]world.Settings {
	if s.Examples == nil {
		return map[string]world.Settings{"default": nil}
	}
	return s.Examples
}

// variations are the swept conditions, each alone and with each other choice of
// each setting, as far as the world allows them together.
func (s Suite) variations() []world.Settings {
	about, swept := s.World.About(), []world.Settings{{}}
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
	return slices.DeleteFunc(all, func(settings world.Settings) bool {
		_, err := s.World.Configure(settings, nil)
		return err != nil
	})
}

func (s Suite) env(tb testing.TB, settings world.Settings) *episode.Env {
	tb.Helper()
	env, err := episode.NewEnv(s.World, settings, nil, "", episode.Secret{})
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

func (s Suite) randomPlay(t *testing.T) {
	all, spentAll := slices.Concat(s.variations(), s.Small), false
	for i := range max(len(all), 30) {
		env := s.env(t, all[i%len(all)])
		live := start(t, env, int64(i))
		new(randomPlayer).play(live, 40+760*(i%7/6))
		r := live.End(nil)
		holdToContract(t, env, r)
		spentAll = spentAll || r.Measures["budget_use"] == 1
	}
	if !spentAll {
		t.Error("random play never spent a whole budget, so its limit went untested")
	}
}

// mostSpent is one unit, or one for each item of a list of experiments.
func mostSpent(call record.Call) int64 {
	return max(1, gjson.GetBytes(call.Read, "experiments.#").Int())
}

// At each point of an episode, a clone plays the rest while the original goes on.
func (s Suite) clones(t *testing.T) {
	for _, r := range s.goldenRecords(t) {
		env := s.env(t, r.Settings)
		open := func() world.Episode {
			e, err := env.Condition.Open(t.Context(), env.Key(r.Seed))
			if err != nil {
				t.Fatal(err)
			}
			return e
		}
		finish := func(e world.Episode, calls []record.Call) (text []byte) {
			for _, call := range calls {
				text = append(text, record.Encode(e.Call(call.Tool, call.Arguments))...)
			}
			return append(text, record.Encode(e.End())...)
		}
		var playing sync.WaitGroup
		original := open()
		for i, call := range r.Calls {
			// The clone skips a call, so that it differs from the original.
			clone, fresh := original.Clone(), open()
			playing.Go(func() {
				for _, call := range r.Calls[:i] {
					fresh.Call(call.Tool, call.Arguments)
				}
				if !bytes.Equal(finish(clone, r.Calls[i+1:]), finish(fresh, r.Calls[i+1:])) {
					t.Errorf("%v: a clone made before call %d goes on otherwise than a fresh episode", r.Settings, i+1)
				}
			})
			original.Call(call.Tool, call.Arguments)
		}
		playing.Wait()
		if !bytes.Equal(record.Encode(original.End().Truth), r.Truth) {
			t.Errorf("%v: its clones changed an episode", r.Settings)
		}
	}
}

func holdToContract(t *testing.T, env *episode.Env, r *record.Record) {
	t.Helper()
	where := fmt.Sprint(r.Settings, " seed ", r.Seed)

	// What users get back must replay, from its own settings, to the same record.
	var stored record.Record
	if err := json.Unmarshal(r.Export(), &stored); err != nil {
		t.Fatalf("%s: %v", where, err)
	}
	rebuilt, err := episode.EnvOf(&stored, episode.Secret{})
	if err == nil {
		err = rebuilt.Verify(t.Context(), &stored)
	}
	if err != nil {
		t.Fatalf("%s: %v", where, err)
	}
	if r.Status == record.Skipped {
		return
	}

	for _, name := range []string{world.Earned, world.Composite} {
		if score, ok := r.Scores[name]; !ok || !(score >= 0 && score <= 1) {
			t.Errorf("%s: the scores are %v", where, r.Scores)
		}
	}
	untouched := start(t, env, r.Seed).End(nil).Scores
	for name, value := range r.Scores {
		score, declared := env.World.About().Score(name)
		if _, always := untouched[name]; !declared || !(value >= score.Min && value <= score.Max) || !always && !score.Partial {
			t.Errorf("%s: %s is %v, which its description %+v does not allow", where, name, value, score)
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
			if spent := budget - left.Int(); left.Int() < 0 || spent < 0 || spent > mostSpent(call) {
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

// Each seed, split and secret gives an instance of its own.
func (s Suite) instancesDiffer(t *testing.T) {
	private, err := episode.NewSecret("a private phrase")
	if err != nil {
		t.Fatal(err)
	}
	truths := map[string]bool{}
	for _, secret := range []episode.Secret{{}, private} {
		for _, split := range episode.Split.Choices {
			env, err := episode.NewEnv(s.World, s.examples()[slices.Min(slices.Collect(maps.Keys(s.examples())))], nil, split, secret)
			if err != nil {
				t.Fatal(err)
			}
			for seed := range int64(5) {
				r := start(t, env, seed).End(nil)
				truths[string(r.Truth)] = true
				if bytes.Contains(r.Export(), []byte("private phrase")) {
					t.Error("the record holds the secret")
				}
			}
		}
	}
	if len(truths) != 20 {
		t.Errorf("20 instances have %d truths", len(truths))
	}
}

// Models, MCP clients and Inspect each accept only part of JSON Schema.
func (s Suite) portableSchemas(t *testing.T) {
	var check func(where string, schema gjson.Result)
	check = func(where string, schema gjson.Result) {
		for keyword, value := range schema.Map() {
			switch keyword {
			case "properties":
				for name, property := range value.Map() {
					check(where+"."+name, property)
					if !property.Get("description").Exists() {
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
	for _, tool := range s.World.About().Tools {
		check(tool.Name, gjson.ParseBytes(tool.InputSchema))
		if !json.Valid(tool.InputSchema) {
			t.Errorf("%s has a broken schema", tool.Name)
		}
	}
	if reply := start(t, s.env(t, nil), 0).Call(world.EndTool, nil); !reply.Done || !strings.Contains(string(reply.JSON), world.Composite) {
		t.Errorf("%s gave %s", world.EndTool, reply.JSON)
	}
}

// Fuzz sends any bytes to any tool, after a built-in agent's first few calls.
func (s Suite) Fuzz(f *testing.F) {
	type game struct {
		env   *episode.Env
		calls []record.Call
	}
	var games []game
	for _, r := range s.goldenRecords(f) {
		env := s.env(f, r.Settings)
		for i, call := range r.Calls {
			if i == 0 || call.Tool != r.Calls[i-1].Tool {
				f.Add(uint8(len(games)), uint8(i), call.Tool, []byte(call.Arguments))
			}
		}
		games = append(games, game{env, r.Calls})
	}
	f.Add(uint8(0), uint8(0), s.World.About().Tools[1].Name, []byte(strings.Repeat("[", 9999)+strings.Repeat("]", 9999)))
	f.Fuzz(func(t *testing.T, which, after uint8, tool string, arguments []byte) {
		g := games[int(which)%len(games)]
		live := start(t, g.env, 0)
		for _, call := range g.calls[:int(after)%len(g.calls)] {
			live.Call(call.Tool, call.Arguments)
		}
		live.Call(tool, arguments)
		holdToContract(t, g.env, live.End(nil))
	})
}
