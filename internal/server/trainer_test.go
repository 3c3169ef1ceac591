package server

import (
	"bufio"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"luca/episode"
	"luca/internal/lucatest"
	"luca/internal/pool"
	"luca/world"
)

// trainable is a small condition of each world, on the train split.
var trainable = map[string]string{
	"organism": `"world": "organism", "mode": "disease", "tasks": "diagnose", "genes": 10, "budget": 4, "split": "train", "seed": 1`,
	"circuit":  `"world": "circuit", "budget": 3, "split": "train", "seed": 1`,
	"pathway":  `"world": "pathway", "genes": 4, "split": "train", "seed": 1`,
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-9 {
		t.Errorf("%s is %v, not %v", what, got, want)
	}
}

// imitate plays the expert's calls to the end, and returns them with what the policy was shown.
func (f *fixture) imitate(t *testing.T, id, url string) (calls []gjson.Result, shown string) {
	t.Helper()
	for {
		status, advice := f.Ask(t, "POST", "/v1/episodes/"+id+"/expert_call", "")
		if status == http.StatusGone {
			return calls, shown
		} else if status != http.StatusOK {
			t.Fatal(advice)
		}
		call := gjson.Parse(advice)
		result := post(t, url+"/tools/"+call.Get("tool").Str, call.Get("arguments").Raw)
		expect(t, result, "error", "")
		calls, shown = append(calls, call), shown+result
	}
}

func TestStepRewardsGoToTheTrainerAlone(t *testing.T) {
	f := serve(t)
	for name, condition := range trainable {
		t.Run(name, func(t *testing.T) {
			request := `{` + condition + `, "step_reward": true, "reward": {"composite": 2}, "call_cost": 0.01, "measurement_cost": 0.1}`
			id, url := f.Open(t, request)
			calls, shown := f.imitate(t, id, url)
			_, paid := f.Ask(t, "GET", "/v1/episodes/"+id+"/rewards", "")
			_, stored := f.Ask(t, "GET", "/v1/episodes/"+id, "")
			expect(t, paid, "step_rewards.#", fmt.Sprint(len(calls)), "reward", gjson.Get(post(t, url+"/end", ""), "reward").String())
			expect(t, stored, "agent_settings.assisted", "expert", "agent_settings.reward", "composite=2,call_cost=0.01,measurement_cost=0.1")
			spent := gjson.Get(stored, "budget").Num * gjson.Get(stored, "measures.budget_use").Num
			total := gjson.Get(paid, "reward").Num
			near(t, "the reward", total, 2*gjson.Get(stored, "scores.composite").Num-0.01*float64(len(calls))-0.1*spent)
			if !gjson.Get(paid, "step_rewards.#(>0)").Exists() {
				t.Errorf("no step was paid: %s", paid)
			}

			// The policy is shown the same without them, and OpenEnv pays the same beside its observations.
			_, plain := f.Open(t, `{`+condition+`}`)
			c := f.dial(t, name, "")
			c.send("reset", request)
			var withNone, observed string
			for i, call := range calls {
				withNone += post(t, plain+"/tools/"+call.Get("tool").Str, call.Get("arguments").Raw)
				step := gjson.Parse(c.call(call.Get("tool").Str, call.Get("arguments").Raw))
				observed += step.Get("data.observation.result.data").Raw
				total += gjson.Get(paid, fmt.Sprint("step_rewards.", i)).Num - step.Get("data.reward").Num
				if i < len(calls)-1 {
					expect(t, step.Raw, "data.observation.@keys", `["tool_name","result","error"]`)
				}
			}
			if near(t, "what OpenEnv left unpaid", total, 0); shown != withNone || shown != observed {
				t.Errorf("the policy saw %s\nand %s\nand %s", shown, withNone, observed)
			}
		})
	}
	check(t, f.stop())
	f.awaitEmpty(t)
}

func TestForksGoOnByThemselves(t *testing.T) {
	f := serve(t, func(_ *Config, c *pool.Config) { c.Episodes = 3 })
	id, url := f.Open(t, `{"split": "train", "budget": 3, "seed": 1}`)
	post(t, url+"/tools/run_experiment", atRest)
	_, reply := f.Ask(t, "POST", "/v1/episodes/"+id+"/fork", `{"n": 3}`)
	expect(t, reply, "code", "full")
	_, reply = f.Ask(t, "POST", "/v1/episodes/"+id+"/fork", `{"n": 2}`)
	first, second := gjson.Get(reply, "episodes.0.url").Str, gjson.Get(reply, "episodes.1.url").Str

	next := post(t, first+"/tools/run_experiment", atRest)
	expect(t, post(t, first+"/tools/run_experiment", atRest), "budget_remaining", "0")
	post(t, first+"/end", "")
	for _, other := range []string{url, second} {
		expect(t, post(t, other+"/tools/run_experiment", atRest), "@this", next, "budget_remaining", "1")
		post(t, other+"/end", "")
	}
	_, reply = f.Ask(t, "POST", "/v1/episodes/"+id+"/fork", "")
	expect(t, reply, "code", "gone")
	f.awaitEmpty(t)
	records := f.records(t)
	for _, r := range records {
		env, err := episode.EnvOf(r, episode.Secret{})
		check(t, err)
		if err := env.Verify(t.Context(), r); err != nil || r.AgentSettings["assisted"] != "fork" || len(records) != 3 {
			t.Errorf("%v: %s", err, r.Export())
		}
	}
}

func TestHelpIsForTheTrainerOnTheTrainSplit(t *testing.T) {
	f := serve(t)
	test, _ := f.Open(t, `{"world": "circuit"}`)
	_, train := f.Open(t, `{"world": "circuit", "split": "train", "step_reward": true}`)
	for _, route := range []string{"POST /fork", "POST /expert_call", "GET /rewards"} {
		method, path, _ := strings.Cut(route, " ")
		_, reply := f.Ask(t, method, "/v1/episodes/"+test+path, "")
		expect(t, reply, "code", "invalid")
		_, reply = lucatest.Request(t, method, train+path, "", "Authorization", "Bearer "+f.Token)
		expect(t, reply, "code", "not_found")
	}
	f.Ask(t, "POST", "/v1/episodes/"+test+"/end", "")
	expect(t, f.stored(t, `split=="test"`), "agent_settings", `{"via":"http"}`)
}

func TestNamedRewardSetsTheToolsOfEveryRoute(t *testing.T) {
	f := serve(t)
	const request, tools = `{"mode": "disease", "reward": "diagnosis"`, `"get_organism_info","run_experiment","submit_malfunction_hypothesis","end_episode"]`
	_, dry := f.Ask(t, "POST", "/v1/episodes", request+`, "dry_run": true}`)
	f.awaitEmpty(t)
	_, url := f.Open(t, request+"}")
	_, briefing := lucatest.Request(t, "GET", url, "")
	expect(t, briefing, "@this", dry, "tools.#.name", "["+tools, "loop.max_turns", "143")
	_, listed := lucatest.Request(t, "POST", url+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`,
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	expect(t, listed, "result.tools.#.name", `["get_instructions",`+tools)
	c := f.dial(t, "organism", "")
	expect(t, c.send("reset", request+"}"), "data.observation.prompt", gjson.Get(dry, "prompt").Str)
	expect(t, c.send("step", `{"type":"list_tools"}`), "data.observation.tools.#.name", "["+tools)
	expect(t, c.send("mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`), "data.result.tools.#.name", "["+tools)
}

// Under published rules, a task that is answered with anything gives a noiseless reading at no cost.
func TestToolThatIsNotOfferedGivesNothingAway(t *testing.T) {
	f := serve(t)
	for reward, refused := range map[string]bool{"diagnosis,measurement_cost=0.1": true, "skill": false, "": false} {
		id, url := f.Open(t, `{"rules": "published", "mode": "disease", "split": "train", "reward": "`+reward+`"}`)
		_, forks := f.Ask(t, "POST", "/v1/episodes/"+id+"/fork", "")
		for _, url := range []string{url, gjson.Get(forks, "episodes.0.url").Str} {
			if task := post(t, url+"/tools/get_next_prediction_task", ""); gjson.Get(task, "error").Exists() != refused {
				t.Errorf("under the reward %q: %s", reward, task)
			}
			expect(t, post(t, url+"/tools/submit_hypothesis", `{"text": "harmless"}`), "stored", "true")
			post(t, url+"/end", "")
		}
	}
	for _, r := range f.records(t) {
		env, err := episode.EnvOf(r, episode.Secret{})
		check(t, err)
		check(t, env.Verify(t.Context(), r))
	}
}

func TestDroppedClientGivesUpItsPlaces(t *testing.T) {
	f := serve(t, func(_ *Config, c *pool.Config) { c.Idle = 0 })
	request, err := http.NewRequestWithContext(t.Context(), "GET", f.URL+"/v1/lease", nil)
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+f.Token)
	held, err := http.DefaultClient.Do(request)
	check(t, err)
	line, err := bufio.NewReader(held.Body).ReadString('\n')
	check(t, err)
	untouchedID, _ := f.Open(t, line)
	touchedID, touched := f.Open(t, line)
	post(t, touched+"/tools/run_experiment", atRest)
	_, another := f.Open(t, "")

	check(t, held.Body.Close())
	eventually(t, "its places were freed", func() bool { return f.pool.Load().Episodes == 1 })
	expect(t, post(t, another+"/tools/run_experiment", atRest), "budget_remaining", "30")
	_, late := f.Ask(t, "POST", "/v1/episodes", line)
	expect(t, late, "code", "gone")
	expect(t, f.stored(t, `id=="`+touchedID+`"`), "status", "unfinished", "detail", "its client has gone", "calls.#", "1")
	expect(t, f.stored(t, `id=="`+untouchedID+`"`), "status", "")
}

func TestEveryLevelOpens(t *testing.T) {
	f := serve(t)
	_, curriculum := f.Ask(t, "GET", "/v1/curriculum", "")
	expect(t, curriculum, "levels.#", fmt.Sprint(max(1, len(world.Curriculum()))))
	for _, level := range gjson.Get(curriculum, `levels.#.{world,settings,"dry_run":!true}`).Array() {
		_, briefing := f.Ask(t, "POST", "/v1/episodes", level.Raw)
		expect(t, briefing, "world", level.Get("world").Str)
	}
}
