package llm_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"luca/agent/llm"
	"luca/agent/llm/provider"
	"luca/internal/fakemodel"
	"luca/record"
	"luca/world"
)

// What follows when a model has made one call, and its next three requests all fail alike.
const (
	retried    = "error error: 4 requests, 1 run, 0 refused, map[retries:2]"
	halted     = "error halt: 2 requests, 1 run, 0 refused, map[]"
	rejected   = "error error: 2 requests, 1 run, 0 refused, map[]"
	overflowed = "scored context_limit: 2 requests, 1 run, 0 refused, map[]"
	refused    = "scored refusal: 2 requests, 1 run, 0 refused, map[]"
)

func failure(status int, kind, code, message string) reply {
	return reply{Status: status, Body: fmt.Sprintf(`{"type":"error","error":{"type":%q,"code":%q,"message":%s}}`, kind, code, llm.JSON(message))}
}

func geminiQuota(id string) reply {
	return reply{Status: 429, Body: `[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"You exceeded your current quota, please check your plan and billing details.",` +
		`"details":[{"@type":"type.googleapis.com/google.rpc.QuotaFailure","violations":[{"quotaId":"` + id + `"}]},` +
		`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"0.002s"}]}}]`}
}

func failedResponse(code string) reply {
	return reply{Status: 200, Body: fakemodel.Event("response.failed", `"response":{"status":"failed","output":[],"error":{"code":%q,"message":"no"}}`, code)}
}

func labelled(label string) reply { return with(experiment(block), func(r *reply) { r.Label = label }) }

func TestErrorsAndStops(t *testing.T) {
	only := func(model string) []string { return []string{model} }
	for _, test := range []struct {
		name         string
		models       []string
		reply        reply
		want, advice string
	}{
		{"408", adapters, reply{Status: 408}, retried, ""},
		{"409", adapters, failure(409, "conflict", "", "try again"), retried, ""},
		{"500", adapters, failure(500, "api_error", "", "oops"), retried, "oops"},
		{"502 as a page", adapters, reply{Status: 502, Body: "<html>\nBad gateway</html>"}, retried, "Bad gateway"},
		{"503 as a string", adapters, reply{Status: 503, Body: `{"error":"loading"}`}, retried, "503 loading"},
		{"500 about the window", adapters, failure(500, "api_error", "", "could not allocate the context length"), retried, ""},
		{"503 about a filter", adapters, failure(503, "api_error", "", "the content_filter service is down"), retried, ""},
		{"200 holding a 502 about the window", only("openrouter/m"), reply{Status: 200, Body: `{"error":{"code":502,"message":"context length lookup failed"}}`}, retried, ""},
		{"529", adapters, failure(529, "overloaded_error", "", "Overloaded"), retried, ""},
		{"429", adapters, failure(429, "rate_limit_error", "", "slow down"), retried, ""},
		{"429 about tokens", adapters, failure(429, "tokens", "rate_limit_exceeded", "input token count per minute is over the context length allowance"), retried, ""},
		{"dropped", adapters, with(experiment(block), func(r *reply) { r.Drop = true }), retried, ""},
		{"unknown stop", adapters, labelled("MISSING_THOUGHT_SIGNATURE"), retried, "MISSING_THOUGHT_SIGNATURE"},

		{"401", adapters, failure(401, "authentication_error", "", "invalid key"), halted, "_API_KEY"},
		{"402", adapters, failure(402, "billing_error", "", "pay"), halted, "Add credit"},
		{"404", adapters, failure(404, "not_found_error", "", "no such model"), halted, "model's name"},
		{"unrecognised 400", adapters, failure(400, "invalid_request_error", "", "Unsupported parameter: max_tokens"), rejected, "Unsupported parameter"},
		{"unrecognised 403", adapters, failure(403, "permission_error", "", "not in your region"), rejected, "region"},
		{"a long wait", adapters, reply{Status: 429, Header: http.Header{"Retry-After": {"7200"}}}, halted, "2h0m0s"},
		{"Gemini's bad key", only("google/m"), reply{Status: 400, Body: `[{"error":{"code":400,"message":"API key not valid."}}]`}, halted, "GOOGLE_API_KEY"},
		{"llama.cpp without tools", only("llamacpp/m"), failure(500, "server_error", "", "tools param requires --jinja flag"), halted, "--jinja"},

		{"spend limit", only(viaMessages), reply{Status: 429, Body: `{"type":"error","error":{"type":"rate_limit_error","message":"no","details":{"error_code":"enforced_spend_limit_reached"}}}`}, halted, "Add credit"},
		{"credit balance", only(viaMessages), failure(400, "invalid_request_error", "", "Your credit balance is too low"), halted, "Add credit"},
		{"spend limit as 400", only(viaMessages), failure(400, "invalid_request_error", "", "You have reached your spend limit"), halted, "Add credit"},
		{"insufficient_quota", stringArgs, failure(429, "insufficient_quota", "", "no"), halted, "Add credit"},
		{"credit_balance_exhausted", stringArgs, failure(429, "", "credit_balance_exhausted", "no"), halted, "Add credit"},
		{"project_spend_limit_exceeded", stringArgs, failure(429, "", "project_spend_limit_exceeded", "no"), halted, "Add credit"},
		{"organization_usage_limit_exceeded", stringArgs, failure(429, "", "organization_usage_limit_exceeded", "no"), halted, "Add credit"},
		{"quota in a stream", only(viaResponses), failedResponse("insufficient_quota"), halted, "Add credit"},
		{"quota a minute", only("google/m"), geminiQuota("GenerateRequestsPerMinutePerProjectPerModel"), retried, ""},
		{"quota a day", only("google/m"), geminiQuota("GenerateRequestsPerDayPerProjectPerModel"), halted, "quota"},
		{"200 holding a 503", only("openrouter/m"), reply{Status: 200, Body: `{"error":{"code":503,"message":"down"}}`}, retried, "503 down"},
		{"a choice holding a 401", only("openrouter/m"), reply{Status: 200, Body: `{"choices":[{"error":{"code":401,"message":"who?"}}]}`}, halted, "OPENROUTER_API_KEY"},
		{"unparsed call", []string{"ollama/m", "llamacpp/m"}, reply{Status: 500, Body: `{"error":{"message":"error parsing tool call: raw='{'"}}`},
			"scored malformed_calls: 4 requests, 1 run, 0 refused, map[resamples:3]", ""},

		{"too long", only(viaMessages), failure(400, "invalid_request_error", "", "prompt is too long: 210000 tokens > 200000 maximum"), overflowed, "too long"},
		{"too large", only(viaMessages), failure(413, "request_too_large", "", "no"), overflowed, ""},
		{"window full", only(viaMessages), labelled("model_context_window_exceeded"), overflowed, ""},
		{"context_length_exceeded", stringArgs, failure(400, "invalid_request_error", "context_length_exceeded", "no"), overflowed, ""},
		{"the same in a stream", only(viaResponses), failedResponse("context_length_exceeded"), overflowed, ""},
		{"input token count", only("google/m"), failure(400, "", "", "The Input Token Count (1200000) exceeds the maximum"), overflowed, ""},
		{"maximum context length", []string{"openrouter/m", viaChat}, reply{Status: 400, Body: `{"object":"error","message":"This model's maximum context length is 8192 tokens."}`}, overflowed, ""},
		{"an upstream's overflow", only("openrouter/m"), reply{Status: 400, Body: `{"error":{"code":400,"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`}, overflowed, ""},
		{"context length as 403", only("together/m"), failure(403, "", "", "Input is over the model's context length"), overflowed, ""},
		{"available context size", only("llamacpp/m"), failure(400, "exceed_context_size_error", "", "the request exceeds the available context size"), overflowed, ""},
		{"length below the limit", chatOnly, labelled("length"), overflowed, ""},

		{"refusal", adapters, with(experiment(block), func(r *reply) { r.Stop = fakemodel.Refused }), refused, ""},
		{"refusal as a field", chatOnly, edited(says("I cannot."), `"content"`, `"refusal"`), refused, "I cannot."},
		{"refusal as content", only(viaResponses), edited(says("I cannot."), `"output_text"`, `"refusal"`, `"text":`, `"refusal":`), refused, "I cannot."},
		{"refusal by policy", only(viaResponses), failedResponse("bio_policy"), refused, ""},
		{"pause", only(viaMessages), with(says("Still here."), func(r *reply) { r.Label = "pause_turn" }), "scored finished: 5 requests, 1 run, 0 refused, map[]", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			across(t, test.models, func(t *testing.T, model string) {
				o := play(t, model, info("{}"), test.reply, test.reply, test.reply).is(test.want)
				contains(t, o.Detail, test.advice)
			})
		})
	}
}

func TestWaitThatAProviderAsksFor(t *testing.T) {
	for _, test := range []struct {
		header http.Header
		body   string
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"90"}}, "", 90 * time.Second},
		{http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250"}}, "", 250 * time.Millisecond},
		{http.Header{"Retry-After": {"soon"}}, "", 0},
		{nil, geminiQuota("PerMinute").Body, 2 * time.Millisecond},
	} {
		equal(t, "the wait", llm.Classify(429, test.header, test.body).Wait, test.want)
	}
	date := http.Header{"Retry-After": {time.Now().Add(10 * time.Hour).UTC().Format(http.TimeFormat)}}
	equal(t, "the wait until a date", llm.Classify(503, date, "").Wait.Round(time.Hour), 10*time.Hour)

	// A busy machine can only lengthen the wait.
	across(t, adapters, func(t *testing.T, model string) {
		for _, status := range []int{429, 503} {
			start := time.Now()
			play(t, model, reply{Status: status, Header: http.Header{"Retry-After": {"0.15"}}}).is("scored finished: 2 requests, 0 run, 0 refused, map[retries:1]")
			equal(t, "having waited", time.Since(start) >= 150*time.Millisecond, true)
		}
	})
}

func TestOutputLimitGivesWayToTheModel(t *testing.T) {
	limited := func(most int, message string) func(*fakemodel.Request) reply {
		rest := script(info("{}"))
		return func(r *fakemodel.Request) reply {
			if r.MaxOutput() > most {
				return failure(400, "invalid_request_error", "", message)
			}
			return rest(r)
		}
	}
	const window = "This model's maximum context length is 8192 tokens. However, you requested 34000 tokens (2000 in the messages, 32000 in the completion)."
	const capped = "max_tokens is too large: 32000. This model supports at most 16384 completion tokens."
	across(t, adapters, func(t *testing.T, model string) {
		newRig(t, model, nil, limited(6000, window)).play().is("scored finished: 5 requests, 1 run, 0 refused, map[output_limit_halved:3]")
		newRig(t, model, nil, limited(0, window)).play().is("error halt: 7 requests, 0 run, 0 refused, map[output_limit_halved:6]")
		newRig(t, model, nil, limited(16384, capped)).play().is("scored finished: 3 requests, 1 run, 0 refused, map[output_limit_halved:1]")
		newRig(t, model, llm.Settings{"max_output_tokens": "20000"}, limited(16384, capped)).play().is("error halt: 1 requests, 0 run, 0 refused, map[]")
	})
}

func TestRequestThatHangs(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		o := newRig(t, model, llm.Settings{"request_timeout": "0.02", "retries": "1"}, func(r *fakemodel.Request) reply {
			<-r.HTTP.Context().Done()
			return reply{}
		}).play()
		equal(t, "the status", o.Status, record.Failed)
		contains(t, o.Detail, "failed 2 times", "request_timeout")
	})
}

func TestServerThatIsNotRunning(t *testing.T) {
	across(t, adapters, func(t *testing.T, model string) {
		r := newRig(t, model, nil, script())
		gone := fakemodel.Start(t, script())
		r.model, _ = (&provider.Directory{Getenv: getenv(gone.Env())}).Find(model, r.model.Settings)
		gone.Close()
		contains(t, r.play().is("error halt: 0 requests, 0 run, 0 refused, map[retries:2]").Detail, "Start the server", gone.URL)
	})
}

func TestKeyStaysWithItsProvider(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	t.Setenv("OPENAI_ORG_ID", "org-of-the-environment")
	t.Setenv("ANTHROPIC_AUTH_TOKEN", "token-of-the-environment")
	for _, name := range provider.Names() {
		key := fakemodel.Key(name)
		r := newRig(t, name+"/m", nil, script(says("Your key is "+key), failure(401, "", "", "Incorrect key "+key)))
		o := r.play().is("error halt: 2 requests, 0 run, 0 refused, map[nudges:1]")
		header := o.last().HTTP.Header.Clone()
		equal(t, "the credential", header.Get("Authorization"), "Bearer "+key)
		header.Del("Authorization")
		kept := fmt.Sprint(header, o.last().Body.Raw, string(o.Export()), o.reason, fmt.Sprintf("%s", r.journal.entries))
		if strings.Contains(kept, "test-key") || strings.Contains(kept, "of-the-environment") {
			t.Errorf("%s: a key is in %s", name, kept)
		}
		play(t, name+"/m", reply{Status: 307, Header: http.Header{"Location": {elsewhere.URL}}}).is("error halt: 1 requests, 0 run, 0 refused, map[]")
	}
}

// A server that takes 4 requests at once throttles most of 48. Without the
// limiter they would run out of retries, or knock many times for each reply.
func TestEpisodesBackOffTogether(t *testing.T) {
	var inside, throttled, served atomic.Int64
	r := newRig(t, viaChat, llm.Settings{"retries": "8"}, func(request *fakemodel.Request) reply {
		defer inside.Add(-1)
		if inside.Add(1) > 4 {
			throttled.Add(1)
			return reply{Status: 429}
		}
		served.Add(1)
		time.Sleep(5 * time.Millisecond)
		if len(request.Calls) == 7 {
			return calls(call{ID: "last", Name: world.EndTool, Arguments: "{}"})
		}
		return experiment(block)
	})
	var episodes sync.WaitGroup
	for range 48 {
		episodes.Go(func() {
			live, err := r.env.Start(t.Context(), "id", nil, 0, 0)
			if err == nil {
				err = r.model.Play(t.Context(), live)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	episodes.Wait()
	if served.Load() != 48*8 || throttled.Load() > served.Load() {
		t.Errorf("%d requests were served, and %d throttled", served.Load(), throttled.Load())
	}
}
