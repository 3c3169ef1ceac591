package llm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"luca/agent/llm"
	"luca/internal/fakemodel"
	"luca/record"
	"luca/world"
	"luca/world/organism"
)

// These are replies that have tripped other harnesses. The server fails any
// test in which a request's history is one that a provider would refuse.

var (
	chatOnly   = []string{viaChat}
	stringArgs = []string{viaChat, viaResponses} // whose arguments come as a string
)

const blockRead = `{"interventions":{"G001":"BLOCK"}}`

func info(arguments string) reply {
	return calls(call{ID: "c1", Name: organism.ToolInfo, Arguments: arguments})
}

func TestReply01BlankArguments(t *testing.T) {
	across(t, stringArgs, func(t *testing.T, model string) {
		for _, r := range []reply{info(""), info(" \n"), info("null"), edited(info(""), `"arguments":""`, `"arguments":null`), edited(info(""), `,"arguments":""`, "")} {
			o := play(t, model, r).is("scored finished: 2 requests, 1 run, 0 refused, map[blank_arguments:1]")
			equal(t, "what is sent back", o.last().Calls[0].Arguments, "{}")
		}
		// They are then checked as any others are.
		play(t, model, experiment("")).is("scored finished: 2 requests, 0 run, 1 refused, map[blank_arguments:1]")
	})
	play(t, viaMessages, info("")).is("scored finished: 2 requests, 1 run, 0 refused, map[]")
}

func TestReply02EncodedTwice(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		o := play(t, model, experiment(llm.JSON(block)))
		if model != viaMessages { // where one level of quoting looks like the other APIs' none
			o.is("scored finished: 2 requests, 1 run, 0 refused, map[encoded_twice:1]")
		}
		equal(t, "the reading", string(o.Calls[0].Read), blockRead)
		equal(t, "what is sent back", o.last().Calls[0].Arguments, block)
		play(t, model, experiment(`"G001"`)).is("scored finished: 2 requests, 0 run, 1 refused, map[invalid_arguments:1]")
	})
}

func TestReply03ObjectForAString(t *testing.T) {
	across(t, stringArgs, func(t *testing.T, model string) {
		o := play(t, model, edited(experiment(block), llm.JSON(block), block)).is("scored finished: 2 requests, 1 run, 0 refused, map[object_arguments:1]")
		equal(t, "what is sent back, as a string", o.last().Calls[0].Arguments, block)
	})
}

func TestReply04NestedValueAsAString(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		o := play(t, model, calls(
			call{ID: "a", Name: organism.ToolExperiment, Arguments: `{"interventions":` + llm.JSON(`[{"target":"G001","type":"BLOCK"}]`) + `}`},
			call{ID: "b", Name: organism.ToolHypothesis, Arguments: `{"text":"{\"size\":3}"}`}, // a string, and so left alone
		)).is("scored finished: 2 requests, 2 run, 0 refused, map[encoded_twice:1]")
		equal(t, "the reading", string(o.Calls[0].Read), blockRead)
		equal(t, "the text", string(o.Calls[1].Arguments), `{"text":"{\"size\":3}"}`)
	})
}

func TestReply05InvalidJSON(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		for _, tool := range []string{organism.ToolHypothesis, world.EndTool} {
			o := play(t, model, calls(call{ID: "c1", Name: tool, Arguments: `{"text":"C:\queue"}`})).
				is("scored finished: 2 requests, 0 run, 1 refused, map[invalid_arguments:1]")
			equal(t, "what is sent back", o.last().Calls[0].Arguments, "{}")
			contains(t, o.last().Results[0], "queue")
			contains(t, o.Turns[0].Raw, "queue")
		}
	})
}

func TestReply06StrictModeIsOff(t *testing.T) {
	tools := play(t, viaResponses).last().Body.Get("tools").Array()
	equal(t, "the number of tools", len(tools), len(organism.World{}.About().Tools))
	for _, tool := range tools {
		equal(t, "strict", tool.Get("strict").Raw, "false")
	}
}

func TestReply07EmptyID(t *testing.T) {
	nameless := calls(call{Name: organism.ToolInfo, Arguments: "{}"})
	across(t, adapters, func(t *testing.T, model string) {
		play(t, model, nameless, nameless).is("scored finished: 3 requests, 2 run, 0 refused, map[missing_ids:2]")
	})
	const signature = `"extra_content":{"google":{"thought_signature":"c2ln"}}`
	o := play(t, "google/m", edited(nameless, `"type":"function"`, signature))
	contains(t, o.last().History().Raw, signature)
}

func TestReply08RepeatedIDs(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		same := call{ID: "run:0", Name: organism.ToolExperiment, Arguments: block}
		o := play(t, model, calls(same, same), calls(same)).is("scored finished: 3 requests, 3 run, 0 refused, map[repeated_ids:2]")
		equal(t, "the first id", o.last().Calls[0].ID, "run:0")
	})
}

func TestReply09CallsWithNoIndex(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		o := play(t, model, calls(
			call{ID: "c1", Name: organism.ToolExperiment, Arguments: block},
			call{ID: "c2", Name: organism.ToolExperiment, Arguments: strings.Replace(block, "G001", "G002", 1)},
		)).is("scored finished: 2 requests, 2 run, 0 refused, map[]")
		equal(t, "the readings", string(o.Calls[0].Read)+string(o.Calls[1].Read), blockRead+strings.Replace(blockRead, "G001", "G002", 1))
	})
	streamed := reply{Status: 200, Body: `data: {"choices":[{"delta":{"tool_calls":[{"id":"c1","function":{"name":"end_episode","arguments":"{}"}}]}}]}` + "\n\n"}
	play(t, viaChat, streamed, streamed, streamed).is("error error: 3 requests, 0 run, 0 refused, map[retries:2]")
}

func TestReply10ControlTokensInTheName(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		o := play(t, model, calls(
			call{ID: "a", Name: "run_experiment<|channel|>commentary", Arguments: block},
			call{ID: "b", Name: "run_experiments<|channel|>commentary", Arguments: block},
			call{ID: "c", Name: "functions.run_experiment", Arguments: block},
		)).is("scored finished: 2 requests, 1 run, 2 refused, map[control_tokens:1]")
		equal(t, "the name sent back", o.last().Calls[0].Name, organism.ToolExperiment)
	})
}

func TestReply11LabelDisagreesWithContent(t *testing.T) {
	for model, labels := range map[string][2]string{viaChat: {"stop", "tool_calls"}, viaMessages: {"end_turn", "tool_use"}, "together/m": {"eos", "eos"}, viaResponses: {}} {
		play(t, model, with(experiment(block), func(r *reply) { r.Label = labels[0] }), with(says("Done."), func(r *reply) { r.Label = labels[1] })).
			is("scored finished: 3 requests, 1 run, 0 refused, map[nudges:1]")
	}
}

func TestReply12TruncationLabelledAsACall(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		for _, cut := range []reply{
			with(experiment(`{"interventions":[{"tar`), func(r *reply) { r.Output = 4096 }),
			with(experiment(block), func(r *reply) { r.Output = 4096 }),
			with(experiment(`{"interventions":[{"tar`), func(r *reply) { r.Output, r.Stop = 4096, fakemodel.CutOff }),
			with(experiment(block), func(r *reply) { r.Input, r.Output, r.Stop = 100, 4097, fakemodel.CutOff }),
		} {
			o := newRig(t, model, llm.Settings{"max_output_tokens": "4096"}, script(info("{}"), cut)).play().
				is("scored output_limit: 2 requests, 1 run, 0 refused, map[]")
			contains(t, o.Turns[1].Raw, "interventions")
		}
	})
}

func TestReply13CallAsText(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		r := newRig(t, model, nil, script(
			says(`<tool_call>{"name":"run_experiment","arguments":`+block+`}</tool_call>`),
			says(`{"name": "get_organism_info", "parameters": {}}`),
			says("I will now use run_experiment."),
		))
		r.play().is("scored finished: 4 requests, 0 run, 0 refused, map[calls_as_text:2 nudges:3]")
		equal(t, "a warning", slices.Contains(r.journal.warnings, llm.CallAsText), true)
	})
}

func TestReply14EmptyReply(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		for _, empty := range []reply{{}, {Input: 100}} {
			o := play(t, model, empty).is("scored finished: 2 requests, 0 run, 0 refused, map[retries:1]")
			equal(t, "the second request", o.requests[1].Body.Raw, o.requests[0].Body.Raw)
			play(t, model, empty, empty, empty).is("error error: 3 requests, 0 run, 0 refused, map[retries:2]")
		}
		play(t, model, reply{Reasoning: "Hm.", Input: 100, Output: 32_000}).is("scored output_limit: 1 requests, 0 run, 0 refused, map[]")
		chosen := reply{Input: 100, Output: 2}
		play(t, model, info("{}"), chosen, says(" "), chosen, chosen).is("scored stopped: 5 requests, 1 run, 0 refused, map[empty_replies:4 nudges:3]")
	})
}

func TestReply15ServerCouldNotParseTheCall(t *testing.T) {
	for _, r := range []reply{
		{Status: 500, Body: `{"error":"error parsing tool call: unexpected bracket"}`},
		{Status: 500, Body: `{"error":{"code":500,"message":"Failed to parse tool call arguments as JSON","type":"server_error"}}`},
		{Status: 200, Body: `{"choices":[{"finish_reason":"error","native_finish_reason":"MALFORMED_FUNCTION_CALL","message":{"content":null}}]}`},
		{Status: 200, Body: `{"choices":[{"finish_reason":"function_call_filter: MALFORMED_FUNCTION_CALL"}]}`},
	} {
		play(t, viaChat, r, r).is("scored finished: 3 requests, 0 run, 0 refused, map[resamples:2]")
		play(t, viaChat, r, r, r).is("error malformed_calls: 3 requests, 0 run, 0 refused, map[resamples:3]")
	}
}

// Whatever a model writes once it has seen part of its episode, that episode is scored.
func TestModelCannotWriteItsWayOutOfAScore(t *testing.T) {
	for _, quoted := range []string{"{", "does not support tools"} {
		r := reply{Status: 500, Body: `{"error":"error parsing tool call: raw='` + quoted + `'"}`}
		play(t, viaChat, info("{}"), r, r, r).is("scored malformed_calls: 4 requests, 1 run, 0 refused, map[resamples:3]")
	}
	across(t, []string{viaChat, viaMessages, viaResponses}, func(t *testing.T, model string) {
		deep := strings.Repeat("[", 2000) + strings.Repeat("]", 2000)
		history := play(t, model, info(`{"a":"\ud83e"}`), info(`{"a":`+deep+`}`)).last().Body.Raw
		if strings.Contains(history, `\ud83e`) || strings.Contains(history, deep) {
			t.Errorf("a provider could not read back %.3000s", history)
		}
	})
}

func TestReply16ErrorUnderStatus200(t *testing.T) {
	across(t, chatOnly, func(t *testing.T, model string) {
		for _, body := range []string{
			`{"choices":null,"usage":null,"error":{"code":429,"message":"upstream busy"}}`,
			`{"choices":[{"finish_reason":"error","error":{"code":502,"message":"lost"},"message":{"tool_calls":[{"id":"c","function":{"name":"get_organism_info"}}]}}]}`,
			`{"error":"busy"}`, `{"choices":[]}`, `{}`, `<html>Bad gateway</html>`, ``,
		} {
			play(t, model, reply{Status: 200, Body: body}).is("scored finished: 2 requests, 0 run, 0 refused, map[retries:1]")
		}
		play(t, model, reply{Status: 200, Body: `{"error":{"code":402,"message":"Insufficient credits"}}`}).is("error halt: 1 requests, 0 run, 0 refused, map[]")
	})
}

// A gateway whose own stream broke passes on what it had, with no reason for the end.
func TestReplyWithNoFinishReason(t *testing.T) {
	unlabelled := func(message string, output int) reply {
		return reply{Status: 200, Body: fmt.Sprintf(`{"choices":[{"finish_reason":null,"message":%s}],"usage":{"prompt_tokens":100,"completion_tokens":%d}}`, message, output)}
	}
	calls := func(arguments string) string {
		return fmt.Sprintf(`{"tool_calls":[{"id":"c","function":{"name":"run_experiment","arguments":%q}}]}`, arguments)
	}
	across(t, chatOnly, func(t *testing.T, model string) {
		for _, cut := range []string{`{"content":"First I will"}`, calls(""), calls(block[:10])} {
			play(t, model, unlabelled(cut, 5)).is("scored finished: 2 requests, 0 run, 0 refused, map[retries:1]")
			play(t, model, unlabelled(cut, 32_000)).is("scored output_limit: 1 requests, 0 run, 0 refused, map[]")
		}
		play(t, model, unlabelled(calls(block), 5)).is("scored finished: 2 requests, 1 run, 0 refused, map[]")
	})
}

func TestReply17StreamCutShort(t *testing.T) {
	cutAt := func(event, tail string) reply {
		return with(experiment(block), func(r *reply) {
			r.Edit = func(stream string) string { return stream[:strings.Index(stream, "event: "+event)] + tail }
		})
	}
	dropped := with(experiment(block), func(r *reply) { r.Drop = true })
	overloaded := fakemodel.Event("error", `"error":{"type":"overloaded_error","message":"busy"}`)
	for model, broken := range map[string][]reply{
		viaChat:     {dropped},
		viaMessages: {dropped, cutAt("content_block_stop", ""), cutAt("message_stop", ""), cutAt("content_block_stop", overloaded)},
		viaResponses: {
			dropped, cutAt("response.completed", ""), cutAt("response.completed", overloaded),
			cutAt("response.completed", fakemodel.Event("error", `"code":"server_error","message":"busy"`)),
			cutAt("response.completed", fakemodel.Event("response.failed", `"response":{"status":"failed","error":{"code":"server_error","message":"busy"}}`)),
		},
	} {
		for _, r := range broken {
			o := play(t, model, r, experiment(block)).is("scored finished: 3 requests, 1 run, 0 refused, map[retries:1]")
			equal(t, "the second request", o.requests[1].Body.Raw, o.requests[0].Body.Raw)
		}
	}
}

func TestReply18NoUsage(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		silent := with(experiment(block), func(r *reply) { r.Input, r.Output = 0, 0 })
		o := newRig(t, model, llm.Settings{"price_input": "1", "price_output": "1"}, script(silent)).play().
			is("scored finished: 2 requests, 1 run, 0 refused, map[no_usage:1]")
		equal(t, "the turn's usage", o.Turns[0].Usage, nil)
		equal(t, "the episode's usage", o.Meta.Usage, nil)
		equal(t, "an estimate for the cap, above the known turn's", o.Meta.Estimate.Tokens() > 1000 && o.Meta.Estimate.Dollars() > 0.001, true)
	})
}

func TestReply19PromptShortened(t *testing.T) {
	counting := func(counts ...int) (replies []reply) {
		for i, n := range counts {
			replies = append(replies, with(experiment(block), func(r *reply) { r.Calls[0].ID, r.Input = string(rune('a'+i)), n }))
		}
		return replies
	}
	across(t, adapters, func(t *testing.T, model string) {
		o := play(t, model, counting(3900, 4096, 4096)...).is("error halt: 3 requests, 2 run, 0 refused, map[truncated_prompts:1]")
		contains(t, o.Detail, "context length")
		// A count that merely passes a power of two, or is a stub's constant, is no sign.
		play(t, model, counting(3900, 4096, 4200, 3000, 3000)...).is("scored finished: 6 requests, 5 run, 0 refused, map[]")
	})
	// Ollama drops whole messages, so its count wavers below the window.
	play(t, "ollama/m", counting(3800, 4010, 3950)...).is("error halt: 3 requests, 2 run, 0 refused, map[truncated_prompts:1]")
	newRig(t, "ollama/m", llm.Settings{"allow_truncation": "true"}, script(counting(4096, 4096)...)).play().
		is("scored finished: 3 requests, 2 run, 0 refused, map[]")

	// One long result can take a conversation far past the window in a step.
	r := newRig(t, viaChat, nil, script(info("{}"), with(says("What was the task?"), func(r *reply) { r.Input = 2048 })))
	r.env = env(t, world.Settings{"tier": "easy", "genes": "2000", "rules": "published", "inter_density": "0.001"})
	r.play().is("error halt: 2 requests, 1 run, 0 refused, map[truncated_prompts:1]")
	// The reply to the shortened prompt is not taken up on resuming.
	o := r.play().is("scored finished: 3 requests, 1 run, 0 refused, map[truncated_prompts:1]")
	equal(t, "turns", len(o.Turns), 2)
	equal(t, "what was paid for", *o.Meta.Usage, record.Usage{Input: 2248, CacheRead: 1124, Output: 30, Reasoning: 15})
}

func TestReply20BillingInDisguise(t *testing.T) {
	o := play(t, viaMessages, reply{Status: 400, Body: `{"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low"}}`}).
		is("error halt: 1 requests, 0 run, 0 refused, map[]")
	contains(t, o.Detail, "credit balance", "Add credit")
	play(t, "google/m", reply{Status: 429, Body: `{"error":{"code":429,"message":"check billing","details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"0.01s"}]}}`}).
		is("scored finished: 2 requests, 0 run, 0 refused, map[retries:1]")
}
