package llm_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"luca/agent/llm"
	"luca/agent/llm/provider"
	"luca/internal/fakemodel"
	"luca/internal/lucatest"
	"luca/record"
	"luca/world/circuit"
)

// The stand-in holds each request to its provider's rules.
func TestEveryProviderFinishesInBothWorlds(t *testing.T) {
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		if !strings.Contains(r.Body.Get("tools").Raw, circuit.ToolObserve) {
			return fakemodel.Scientist(2)(r)
		}
		steps := []call{{Name: circuit.ToolObserve, Arguments: "{}"}, {Name: circuit.ToolPredict, Arguments: `{"prediction":[` + strings.Repeat("[0,0],", 7) + `[0,0]]}`}}
		next := steps[len(r.Results)]
		next.ID = next.Name
		return calls(next)
	})
	line := "run --seeds 0 --agent anthropic/claude-haiku-4-5," + strings.Join(provider.Names(), "/m,") + "/m"
	for _, options := range []string{"", " --reasoning-effort high"} {
		d.luca(0, line+options+easy)
		d.luca(0, line+options+" --world circuit --budget 8")
	}
	equal(t, "the records", fmt.Sprint(d.tally("[world,status,ending]")), `map[["circuit","scored","finished"]:18 ["organism","scored","finished"]:18]`)
}

// rejecting answers with an error whichever requests it applies to, and otherwise is a Scientist.
func rejecting(applies func(*fakemodel.Request) bool, rejection reply) func(*fakemodel.Request) reply {
	return func(r *fakemodel.Request) reply {
		if applies(r) {
			return rejection
		}
		return fakemodel.Scientist(2)(r)
	}
}

var mystery = failure(400, "invalid_request_error", "", "E4471")

func TestSeedsThatAlwaysFailLeaveTheRestScored(t *testing.T) {
	for _, test := range []struct{ concurrency, turn int }{{1, 0}, {1, 3}, {20, 0}, {8, 3}} {
		var first atomic.Pointer[string]
		d := newWorkspace(t, rejecting(func(r *fakemodel.Request) bool {
			first.CompareAndSwap(nil, new(r.Session()))
			return r.Session() == *first.Load() && len(r.Results) == test.turn
		}, mystery))
		line := fmt.Sprint("run --agent openai/m --concurrency ", test.concurrency, easy)
		contains(t, d.luca(1, line), "19 played, 0 already stored, 1 in error", "E4471")
		contains(t, d.luca(1, line), "0 played, 19 already stored, 1 in error")
	}
}

func TestRejectionsThatKeepHappeningStopTheRun(t *testing.T) {
	var sessions []string
	d := newWorkspace(t, rejecting(func(r *fakemodel.Request) bool {
		if !slices.Contains(sessions, r.Session()) {
			sessions = append(sessions, r.Session())
		}
		return slices.Index(sessions, r.Session()) < 4 && len(r.Results) == 1
	}, mystery))
	const line = "run --agent openai/m --concurrency 1 --seeds 0-9" + easy
	contains(t, d.luca(1, line), "3 episodes in a row failed: 400 E4471", "Check the model's name")
	equal(t, "the records", fmt.Sprint(d.tally("status")), "map[error:3]")
	contains(t, d.luca(1, line), "6 played, 0 already stored, 4 in error") // the same three do not stop the next run
}

func TestCallsOnlyAsTextAreNotScored(t *testing.T) {
	const markup = `<tool_call>{"name":"get_organism_info","arguments":{}}</tool_call>`
	right := newWorkspace(t, fakemodel.Scientist(2))
	const line = "run --agent vllm/m --concurrency 2 --seeds 0-9" + easy
	right.luca(0, line)
	for _, unparsed := range []reply{says(markup), {Reasoning: markup, Input: 100, Output: 10}} {
		var parses atomic.Bool
		d := newWorkspace(t, rejecting(func(*fakemodel.Request) bool { return !parses.Load() }, unparsed))
		contains(t, d.luca(1, line), "in a row failed", "tool-call parser", "--score-text-calls")
		equal(t, "the scored episodes", d.tally("status")["scored"], 0)

		parses.Store(true)
		d.luca(0, line)
		const play = "[scores,calls,turns]"
		equal(t, "the records once the parser is right", fmt.Sprint(d.records(play)), fmt.Sprint(right.records(play)))
		equal(t, "the first tries being counted", d.tally("[meta.incidents,meta.usage.output_tokens]")[`[{"restarts":1},940]`] >= 3, true)
	}
	newRig(t, viaChat, llm.Settings{"score_text_calls": "true", "nudges": "0"}, script(says(markup))).play().
		is("scored stopped: 1 requests, 0 run, 0 refused, map[calls_as_text:1]")
	newRig(t, viaChat, llm.Settings{"nudges": "0"}, script(info("{}"), says(markup))).play().
		is("scored stopped: 2 requests, 1 run, 0 refused, map[calls_as_text:1]")
}

// The wordings are those that servers' sources and other clients' show.
func TestWordings(t *testing.T) {
	wrapped := func(status int, raw string) reply {
		return reply{Status: status, Body: fmt.Sprintf(`{"error":{"code":%d,"message":"Provider returned error","metadata":{"raw":%s}}}`, status, raw)}
	}
	saying := func(status int, messages ...string) (replies []reply) {
		for _, message := range messages {
			replies = append(replies, failure(status, "", "", message))
		}
		return replies
	}
	for want, replies := range map[llm.Kind][]reply{
		llm.Overflow: append(saying(400,
			"This model's maximum prompt length is 131072 but the request contains 537812 tokens.", "Please reduce the length of the messages or completion.",
			"Input is too long for requested model.", "Your request exceeded model token limit: 262144", "invalid params, context window exceeds limit",
			"Range of input length should be [1, 30720]", "Prompt too long", "Input length 9 exceeds the maximum allowed input length of 8 tokens.",
			"Current length is 9000 while limit is 8192", "Input tokens exceed the configured limit of 272000 tokens.", "Too many input tokens",
			"Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4097", "max_tokens must be at least 1, got -20.",
			"litellm.ContextWindowExceededError: litellm.BadRequestError", "prompt token count of 9 exceeds the limit of 8",
		), wrapped(502, `"prompt is too long: 9 tokens > 8 maximum"`), wrapped(400, `{"error":{"code":"context_length_exceeded"}}`)),
		llm.Policy: append(saying(400, "Output blocked by content filtering policy", "Your request was rejected as a result of our safety system.", "litellm.ContentPolicyViolationError"),
			failure(400, "invalid_request_error", "invalid_prompt", "no"), failure(400, "", "cyber_policy", "no"), failure(200, "", "cyber_policy", "no"),
			failure(403, "", "", "m requires moderation on OpenAI. Your input was flagged"), wrapped(502, `"PROHIBITED_CONTENT"`)),
		llm.Malformed: append(saying(500,
			"The model produced output that does not match the expected peg-native format", "XML syntax error on line 8: element <function> closed by </parameter>",
			"expected element type <function> but have <parameter>", "failed to parse JSON: unexpected end", "error parsing tool call: raw='the rate limiting gene'",
			`unexpected tokens remaining in message header: Some("to=functions.x")`,
		), failure(400, "invalid_request_error", "tool_use_failed", "Failed to call a function."), failure(400, "", "output_parse_failed", "no")),
		llm.Throttled: append(saying(400, "ThrottlingException: Too many tokens, please wait"),
			reply{Status: 402, Body: `{"error":{"code":402,"message":"no","metadata":{"reason":"in_flight_budget_exhausted"}}}`}),
		llm.Unsupported: saying(400, `"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set`, "gemma:2b does not support tools"),
		llm.NoCredit:    saying(402, "This request requires more credits, or fewer max_tokens."),
		llm.Rejected:    append(saying(400, "failed to parse JSON", "Invalid 'user': string too long."), reply{Status: 413, Body: "<html>Request Entity Too Large</html>"}),
		llm.Transient:   saying(500, "Context size has been exceeded.", "CUDA out of memory at this context length"),
	} {
		for _, r := range replies {
			equal(t, "the kind of "+r.Body, llm.Classify(r.Status, nil, r.Body).Kind, want)
		}
	}
	for _, choice := range []string{
		`"finish_reason":"error","native_finish_reason":"PROHIBITED_CONTENT","error":{"code":502,"message":"no"}`,
		`"finish_reason":"stop","native_finish_reason":"PROHIBITED_CONTENT","message":{"content":""}`, `"finish_reason":"sensitive","message":{}`,
	} {
		play(t, "openrouter/m", info("{}"), reply{Status: 200, Body: `{"choices":[{` + choice + `}],"usage":{"prompt_tokens":9}}`}).is(refused)
	}
	play(t, viaResponses, info("{}"), failedResponse("invalid_prompt")).is(refused)
}

func TestRequestsBendToWhatAServerTakes(t *testing.T) {
	has := func(path string) func(*fakemodel.Request) bool {
		return func(r *fakemodel.Request) bool { return r.Body.Get(path).Exists() }
	}
	high := llm.Settings{"reasoning_effort": "high"}
	for _, test := range []struct {
		model    string
		settings llm.Settings
		applies  func(*fakemodel.Request) bool
		message  string
		paths    string
		want     string
	}{
		{"together/m", nil, func(r *fakemodel.Request) bool { return !has("stream")(r) }, "This model only supports streaming", "stream", "true"},
		{viaResponses, high, has("reasoning.summary"), "Your organization must be verified to generate reasoning summaries.", "reasoning", `{"effort":"high"}`},
		{viaResponses, nil, has("reasoning"), "Unsupported parameter: 'reasoning.effort' is not supported with this model.", "reasoning", ""},
		{viaMessages, high, has("output_config"), "adaptive thinking is not supported on this model", "thinking.budget_tokens", "16384"},
	} {
		want := newRig(t, test.model, test.settings, fakemodel.Scientist(2)).play()
		r := newRig(t, test.model, test.settings, rejecting(test.applies, failure(400, "", "", test.message)))
		o := r.play().is("scored finished: 10 requests, 8 run, 0 refused, map[]")
		equal(t, test.model+"'s "+test.paths, o.last().Body.Get("["+test.paths+"]").Raw, "["+test.want+"]")
		equal(t, "the play", llm.JSON([]any{o.Transcript, o.Meta.Usage}), llm.JSON([]any{want.Transcript, want.Meta.Usage}))
		r.journal = new(memory)
		equal(t, "the requests, with none wasted on a second episode", len(r.play().requests), 19)
	}

	o := newRig(t, viaChat, llm.Settings{"max_output_tokens": "32000"}, rejecting(func(r *fakemodel.Request) bool { return r.MaxOutput() > 16384 },
		failure(400, "", "", "max_tokens=32000 cannot be greater than max_model_len=16384. Please request fewer output tokens."))).play()
	o.is("scored finished: 10 requests, 8 run, 0 refused, map[output_limit_halved:1]")

	// An effort that a model lacks is never swapped for another.
	newRig(t, viaMessages, high, script(failure(400, "", "", "This model does not support effort level 'high'"))).play().is("error error: 1 requests, 0 run, 0 refused, map[]")
	play(t, viaResponses, failure(400, "", "unsupported_parameter", "temperature")).is("error halt: 1 requests, 0 run, 0 refused, map[]")
}

func TestThinkingThatIsBoundToTheShortSchemas(t *testing.T) {
	r := newRig(t, viaMessages, nil, rejecting(func(r *fakemodel.Request) bool {
		return len(r.Results) >= 3 && r.Body.Get("tools.0.input_schema.properties").Exists()
	}, failure(400, "invalid_request_error", "", "messages.1.content.0: Invalid `signature` in `thinking` block")))
	r.journal.allowed = 3
	equal(t, "pausing", errors.Is(r.play().reason, errSpent), true)
	r.journal.allowed = 0
	r.play().is("scored finished: 10 requests, 8 run, 0 refused, map[]")
}

func TestStreamedChat(t *testing.T) {
	stream := func(chunks ...string) reply {
		return reply{Status: 200, Body: "data: " + strings.Join(chunks, "\n\ndata: ") + "\n\n"}
	}
	piece := func(call string) string { return `{"choices":[{"delta":{"tool_calls":[` + call + `]}}]}` }
	whole := piece(`{"id":"a","extra_content":{"sign":1},"function":{"name":"get_organism_info","arguments":"{}"}}`)
	o := play(t, "together/m", failure(400, "", "streaming_required", "no"),
		stream(whole), stream(whole, `{"error":{"code":502,"message":"lost"}}`),
		stream(whole, piece(`{"id":"b","function":{"name":"run_experiment","arguments":"{\"interventions\""}}`), piece(`{"id":"","function":{"name":"","arguments":":[]}"}}`),
			`{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`, `{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":2}}`, "[DONE]"),
	).is("scored finished: 5 requests, 2 run, 0 refused, map[retries:2]")
	contains(t, o.last().History().Raw, `"extra_content":{"sign":1}`)
	equal(t, "the tokens", o.Turns[0].Usage.Tokens(), 11)
}

func TestThinkingInAListOfParts(t *testing.T) {
	o := play(t, viaChat, edited(info("{}"), `"content":null`, `"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]},{"type":"text","text":"So."}]`))
	equal(t, "the turn", o.Turns[0].Reasoning+"|"+o.Turns[0].Text, "Hm.|So.")
}

func TestCustomHeadersAreSentAndKeptNowhere(t *testing.T) {
	const secret = "gateway-secret-1"
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		sent := r.HTTP.Header.Get("X-Gateway")
		if r.HTTP.Header.Get("X-Team") != "a: b" || (sent != "Bearer "+secret) {
			t.Errorf("the headers are %v", r.HTTP.Header)
		}
		if len(r.Results) == 0 {
			return with(info("{}"), func(r *reply) { r.Text = sent })
		}
		return failure(401, "", "", "not "+sent)
	})
	d.env = append(d.env, "VLLM_CUSTOM_HEADERS=x-gateway: Bearer "+secret+"\r\nX-Team:a: b\n", "OPENAI_CUSTOM_HEADERS=X-Team: another")
	kept := d.luca(1, "run --agent vllm/m --seeds 0"+easy) + d.luca(0, "export")
	contains(t, kept, "not Bearer [redacted]", `"text":"Bearer [redacted]"`)
	equal(t, "the header being kept", strings.Contains(kept, secret), false)
}

func TestAnotherServerAtTheAddressIsNamed(t *testing.T) {
	d := workspace{t, t.TempDir(), []string{"VLLM_BASE_URL=" + lucatest.Serve(t, t.TempDir()).URL}}
	output := d.luca(1, "run --agent vllm/m --seeds 0"+easy)
	contains(t, output, "What answered is luca serve", "VLLM_BASE_URL")
	equal(t, "advising a key", strings.Contains(output, "API_KEY"), false)
	contains(t, play(t, viaChat, reply{Status: http.StatusMethodNotAllowed, Body: "<html>"}).Detail, "not a model's API")
}

func TestPricesAreNeverTooLow(t *testing.T) {
	long := record.Usage{Input: 300_000, CacheRead: 100_000, Output: 1000, LongestInput: 300_000}
	for _, test := range []struct {
		model    string
		settings llm.Settings
		used     record.Usage
		want     float64 // millionths of a dollar
	}{
		{viaMessages, nil, record.Usage{Input: 1000, CacheWrite: 1000}, 1250},
		{"google/m", nil, long, 200_000*2 + 100_000 + 1000*6},
		{"google/m", nil, record.Usage{Input: 300_000, LongestInput: 150_000}, 300_000},
		{"google/m", llm.Settings{"price_long_input": "1", "price_long_output": "4"}, long, 200_000 + 50_000 + 1000*4},
		{"openai/gpt-5.6", nil, record.Usage{Input: 250_000, LongestInput: 250_000}, 250_000},
		{"anthropic/claude-opus-5-5", nil, long, 200_000 + 50_000 + 1000*4},
		{"anthropic/claude-haiku-5-5", nil, record.Usage{Input: 150_000, LongestInput: 150_000}, 750_000},
	} {
		settings := llm.Settings{"price_input": "1", "price_output": "4", "price_cache_read": "0.5"}
		for name, value := range test.settings {
			settings[name] = value
		}
		equal(t, fmt.Sprint("the cost of ", test), newRig(t, test.model, settings, nil).model.Price(test.used).Dollars(), test.want/1e6)
	}
	r := newRig(t, "google/m", llm.Settings{"price_input": "1", "price_output": "0"}, script(with(info("{}"), func(r *reply) { r.Input = 250_000 })))
	equal(t, "an episode's cost", fmt.Sprintf("%.4f", r.play().Meta.Usage.Dollars()), "0.5001")
	contains(t, fmt.Sprint(r.journal.warnings), "long_context")
}

func TestARunSaysWhatItsCostCovers(t *testing.T) {
	d := newWorkspace(t, func(r *fakemodel.Request) reply {
		if r.Body.Get("model").Str == "billed" {
			return edited(fakemodel.Scientist(2)(r), `"prompt_tokens":`, `"cost":1,"prompt_tokens":`)
		}
		return fakemodel.Scientist(2)(r)
	})
	const line = "run --seeds 0 --agent vllm/m"
	contains(t, d.luca(0, line+easy), "its cost is unknown")
	for options, want := range map[string]string{" --price-input 1 --price-output 1": "at today's prices", ",openrouter/billed": "the cost above leaves"} {
		output := d.luca(0, line+options+easy)
		contains(t, output, "tokens, $", want)
		equal(t, "calling it unknown too", strings.Contains(output, "unknown"), false)
	}
}
