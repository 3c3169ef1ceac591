package llm_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"luca/agent/llm"
	"luca/agent/llm/provider"
	"luca/internal/fakemodel"
	"luca/record"
	"luca/world"
	"luca/world/organism"
)

func TestEveryProviderPlaysTheSameEpisode(t *testing.T) {
	var first *record.Record
	for _, name := range provider.Names() {
		r := newRig(t, name+"/some/model:7b", nil, fakemodel.Scientist(3))
		o := r.play().is("scored finished: 10 requests, 9 run, 0 refused, map[]")
		if first == nil {
			first = o.Record
		}
		o.Group = first.Group
		equal(t, name+"'s difference", record.Difference(first, o.Record), "")
		equal(t, "the usage", *o.Meta.Usage, record.Usage{Input: 9000, CacheRead: 4500, Output: 1000, Reasoning: 500})
		equal(t, "a turn's text", o.Turns[1].Text, "Next, run_experiment.")
		equal(t, "a turn's tokens", o.Turns[1].Usage.Tokens(), fakemodel.TokensPerTurn)

		body, brief := o.last().Body, r.env.Condition.Brief()
		equal(t, "the model", body.Get("model").Str, "some/model:7b")
		equal(t, "the prompt", body.Get(`[system,instructions,messages.0.content].0`).Str, brief.Prompt)
		equal(t, "the limit", o.last().MaxOutput(), 32_000)
		equal(t, "settings that nobody asked for", body.Get("[temperature,top_p,tool_choice,thinking,reasoning.effort,reasoning_effort]").Raw, "[]")
		equal(t, "the model that answered", fmt.Sprint(o.Meta.ServedModels), "[fake]")
		if name == "google" {
			brief.Tools = llm.WithoutEmptyProperties(brief.Tools)
		}
		for i, want := range brief.Tools {
			tool := body.Get(fmt.Sprintf("[tools.%d.function,tools.%[1]d].0", i))
			equal(t, "a tool", llm.JSON(world.Tool{Name: tool.Get("name").Str, Description: tool.Get("description").Str,
				InputSchema: json.RawMessage(tool.Get("[parameters,input_schema].0").Raw)}), llm.JSON(want))
		}
		// Each request extends the last, which a cache needs, and reasoning goes back.
		for i := 1; i < len(o.requests); i++ {
			equal(t, "growing at the end", strings.HasPrefix(o.requests[i].Body.Raw, strings.TrimSuffix(o.requests[i-1].Body.Raw, "]}")), true)
			contains(t, o.requests[i].History().Raw, llm.JSON(o.Turns[i-1].Reasoning))
		}
		contains(t, o.Turns[0].Reasoning, "Having seen")
	}
}

func TestSettingsReachEachProviderInItsOwnWords(t *testing.T) {
	effort := llm.Settings{"reasoning_effort": "High"}
	for _, test := range []struct {
		model       string
		settings    llm.Settings
		paths, want string
	}{
		{viaMessages, effort, "thinking.type,output_config.effort,cache_control.type", `"adaptive","high","ephemeral"`},
		{viaResponses, llm.Settings{"reasoning_effort": "low", "temperature": "0"}, "reasoning.effort,reasoning.summary,temperature,store", `"low","auto",0,false`},
		{"anthropic/claude-haiku-4-5-20251001", effort, "thinking.type,thinking.budget_tokens,output_config", `"enabled",16384`},
		{"anthropic/claude-opus-4-5", llm.Settings{"reasoning_effort": "high", "max_output_tokens": "4000"}, "thinking.budget_tokens,output_config.effort", `3600,"high"`},
		{"anthropic/claude-opus-4-6", effort, "thinking.type", `"adaptive"`},
		{"google/m", effort, "reasoning_effort,max_tokens", `"high",32000`},
		{"openrouter/m", nil, "max_tokens,cache_control,provider", `32000`},
		{"openrouter/anthropic/m", llm.Settings{"reasoning_effort": "high", "extra": `{"provider":{"only":["x"]}}`},
			"reasoning_effort,reasoning.effort,cache_control.type,provider", `"high","ephemeral",{"only":["x"],"require_parameters":true}`},
		{viaChat, llm.Settings{"extra": `{"seed":12345678901234567890}`, "max_output_tokens": "99"}, "seed,max_tokens", `12345678901234567890,99`},
	} {
		o := newRig(t, test.model, test.settings, script()).play()
		equal(t, test.model+"'s "+test.paths, o.last().Body.Get("["+test.paths+"]").Raw, "["+test.want+"]")
	}
	for _, model := range []string{viaResponses, "openrouter/m"} {
		o := play(t, model, info("{}"))
		equal(t, "one session", o.requests[0].Session() != "" && o.requests[0].Session() == o.requests[1].Session(), true)
	}
}

func TestProvidersOwnFieldsGoBack(t *testing.T) {
	const fields = `"reasoning_content":"","reasoning":"so","reasoning_details":[{"type":"reasoning.encrypted","data":"e30="}]`
	o := play(t, "openrouter/m", edited(info("{}"), `"content":null`, `"content":null,`+fields))
	contains(t, o.last().History().Raw, fields)
	equal(t, "the reasoning", o.Turns[0].Reasoning, "so")

	const redacted = `{"type":"redacted_thinking","data":"e30="}`
	o = play(t, viaMessages, edited(with(info("{}"), func(r *reply) { r.Text = "\n\n" }), `"index":1`, `"index":2`, `"index":0`, `"index":1`,
		"event: ping", fakemodel.Event("content_block_start", `"index":0,"content_block":%s`, redacted)+"event: ping"))
	equal(t, "the blocks", o.last().History().Get("1.content.#.type").Raw, `["redacted_thinking","tool_use"]`)
	contains(t, o.last().History().Raw, redacted)

	o = play(t, viaResponses, with(info("{}"), func(r *reply) { r.Text = "First." }))
	contains(t, o.last().History().Raw, `"phase":"commentary"`)
}

func TestParallelCallsRunInOrderUntilTheEnd(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		run := func(id, arguments string) call {
			return call{ID: id, Name: organism.ToolExperiment, Arguments: arguments}
		}
		o := play(t, model, calls(run("a", block), run("b", "{}"), run("c", block)), calls(call{ID: "d", Name: world.EndTool, Arguments: "{}"}, run("e", block))).
			is("scored finished: 2 requests, 2 run, 1 refused, map[]")
		for i, result := range o.last().Results {
			equal(t, "a result", result, string(o.Calls[i].Result))
		}
		if model == viaMessages {
			equal(t, "the errors", o.last().History().Get("2.content.#.is_error").Raw, "[false,true,false]")
		}
	})
}

func TestLimitsEndAnEpisodeThatIsThenScored(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		whole := newRig(t, model, nil, fakemodel.Scientist(1)).play()
		for ending, settings := range map[string]llm.Settings{"turn_limit": {"max_turns": "6"}, "token_limit": {"max_episode_tokens": "5500"}} {
			o := newRig(t, model, settings, fakemodel.Scientist(1)).play().is("scored " + ending + ": 6 requests, 6 run, 0 refused, map[]")
			equal(t, "the score, with both tasks answered", o.Scores[world.Composite], whole.Scores[world.Composite])
		}
		equal(t, "a score worth comparing", whole.Scores[world.Composite] > 0, true)

		o := newRig(t, model, llm.Settings{"nudges": "1"}, script(says("Done."), info("{}"), says("Done."))).play().
			is("scored stopped: 3 requests, 1 run, 0 refused, map[nudges:1]")
		contains(t, o.last().History().Raw, llm.JSON(o.Turns[0].Nudge))
		contains(t, o.Turns[0].Nudge, world.EndTool)
	})
}

func TestCost(t *testing.T) {
	prices := llm.Settings{"price_input": "2", "price_output": "10", "price_cache_read": "0.2", "price_cache_write": "2.5"}
	end := reply{Calls: []call{{ID: "a", Name: world.EndTool, Arguments: "{}"}}, Input: 1000, Output: 100}
	for _, test := range []struct {
		model    string
		settings llm.Settings
		reply    reply
		tokens   int64
		want     float64 // millionths of a dollar
	}{
		{viaChat, nil, end, 1100, math.NaN()},
		{viaChat, prices, end, 1100, 500*2 + 500*0.2 + 100*10},
		{viaChat, llm.Settings{"price_input": "2", "price_output": "10"}, end, 1100, 1000*2 + 100*10},
		{viaMessages, prices, edited(end, `"input_tokens":500`, `"input_tokens":100,"cache_creation_input_tokens":400`), 1100, 100*2 + 400*2.5 + 500*0.2 + 100*10},
		{viaResponses, prices, edited(end, `"cached_tokens"`, `"cache_write_tokens":400,"cached_tokens"`), 1100, 100*2 + 400*2.5 + 500*0.2 + 100*10},
		{"google/m", prices, edited(end, `"prompt_tokens":`, `"total_tokens":1400,"prompt_tokens":`), 1400, 500*2 + 500*0.2 + 400*10},
		{"openrouter/m", prices, edited(end, `"prompt_tokens":`, `"cost":0.25,"prompt_tokens":`), 1100, 250_000},
		{"openrouter/m", prices, edited(end, `"prompt_tokens":`, `"cost":0.25,"cost_details":{"upstream_inference_cost":0.25},"prompt_tokens":`), 1100, 250_000},
		{"openrouter/m", nil, edited(end, `"prompt_tokens":`, `"cost":0.01,"is_byok":true,"cost_details":{"upstream_inference_cost":0.25},"prompt_tokens":`), 1100, 260_000},
		{"openrouter/m", prices, edited(end, `"prompt_tokens":`, `"cost":0,"is_byok":true,"prompt_tokens":`), 1100, 500*2 + 500*0.2 + 100*10},
	} {
		usage := newRig(t, test.model, test.settings, script(test.reply)).play().Meta.Usage
		equal(t, test.model+"'s tokens", usage.Tokens(), test.tokens)
		if (usage.Cost == nil) != math.IsNaN(test.want) || math.Abs(usage.Dollars()*1e6-test.want) > 1e-6 {
			t.Errorf("%s: the usage is %s, want a cost of %v millionths", test.model, record.Encode(usage), test.want)
		}
	}
}

// Stopped after any turn, an episode goes on to send what an unbroken one does, byte for byte.
func TestResumeAfterEveryTurn(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		replies := []reply{
			with(info(""), func(r *reply) { r.Reasoning = "<é\u2028\"" }), says("Done."), experiment(block), experiment(`{"x":`),
			{Input: 100, Output: 1}, with(experiment(block), func(r *reply) { r.Input, r.Output = 0, 0 }),
		}
		whole := play(t, model, replies...)
		r := newRig(t, model, nil, script(replies...))
		var o outcome
		for r.journal.allowed = 1; r.journal.allowed == 1 || errors.Is(o.reason, errSpent); r.journal.allowed++ {
			o = r.play()
		}
		equal(t, "the runs", r.journal.allowed-1, len(replies)+1)
		equal(t, "the requests", len(o.requests), len(whole.requests))
		for i, request := range o.requests {
			equal(t, "a request", request.Body.Raw, whole.requests[i].Body.Raw)
		}
		o.Meta.Started, o.Meta.Seconds = whole.Meta.Started, whole.Meta.Seconds
		equal(t, "the record", string(o.Export()), string(whole.Export()))
		equal(t, "the requests of a run with nothing left to ask", len(r.play().requests), len(whole.requests))
	})
}

// spellings are ways in which models write an intervention, good and bad.
var spellings = []string{
	`{"interventions":[{"target":"G001","type":"BLOCK"}]}`,
	`{"interventions":{"G001":{"type":"BLOCK"},"G002":{"type":"BOOST"}}}`,
	`{"interventions":{"G001":"DAMPEN"}}`,
	`{"G001":{"type":"BLOCK"}}`,
	`{"G001":"block"}`,
	`{"interventions":[{"gene":" g001","action":"Boost"}]}`,
	`{"interventions":"{\"G001\":\"BLOCK\"}"}`,
	`{"interventions":[{"target":"G001","type":"BLOCK"},{"target":"G001","type":"BLOCK"}]}`,
	`{"interventions":{"<signal>":"activate"}}`,
	`{"interventions":[{"target":"<signal>","type":"DEACTIVATE"},{"target":"G002","type":"BLOCK"}]}`,
	`{"interventions":[]}`,
	`{"interventions":{}}`,
	`{}`,
	`{"interventions":[],"signals":["<signal>"]}`,
	`{"BLOCK":["G001"]}`,
	`{"interventions":{"G001":"KNOCKOUT"}}`,
	`{"interventions":{"G001":"BLOCK","G999":"BLOCK"}}`,
	`{"interventions":[{"target":"G001","type":"BLOCK"},{"target":"G001","type":"BOOST"}]}`,
	`{"interventions":[{"target":["G001"],"type":"BLOCK"}]}`,
	`{"interventions":[{"target":"G001"}]}`,
	`{"interventions":{"G001":"ACTIVATE"}}`,
	`{"interventions":42}`,
}

func TestSpellingsReadAsTheyDoDirectly(t *testing.T) {
	direct, err := env(t, world.Settings{"tier": "easy"}).Start(t.Context(), "id", nil, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	signal := gjson.GetBytes(direct.Call(organism.ToolInfo, nil).JSON, "signals.0.label").Str
	replies := []reply{info("{}")}
	for _, arguments := range spellings {
		arguments = strings.ReplaceAll(arguments, "<signal>", signal)
		direct.Call(organism.ToolExperiment, json.RawMessage(arguments))
		replies = append(replies, experiment(arguments))
	}
	direct.Call(world.EndTool, nil)
	want := direct.End(nil)
	if refusals := int(want.Measures["refused_calls"]); refusals == 0 || refusals == len(replies)-1 {
		t.Fatalf("%d of the spellings are refused, which leaves one kind untested", refusals)
	}
	across(t, adapters, func(t *testing.T, model string) {
		equal(t, "the calls", llm.JSON(play(t, model, replies...).Calls), llm.JSON(want.Calls))
	})
}
