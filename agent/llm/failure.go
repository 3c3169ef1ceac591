package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Kind says whose fault a failure is, and so what follows from it.
type Kind int

// The kinds of failure.
const (
	Transient   Kind = iota // the provider's: retry, then leave the episode unscored
	Throttled               // the same, and send fewer requests at once
	Unreachable             // the same, unless the server has never answered
	Malformed               // the server could not parse the model's call: sample again, and count it
	Overflow                // the model's: its window is full
	Policy                  // the model's: it was refused on grounds of content
	BadKey                  // the user's, as are the rest: stop the run
	NoCredit
	NotFound
	Rejected
)

// A Failure is a request that gave no usable reply.
type Failure struct {
	Kind    Kind
	Message string
	Wait    time.Duration // that the provider asked for
	// Oversized says that the limit on output was itself too large, for the model or what is left of its window.
	Oversized bool
}

func (f *Failure) Error() string { return f.Message }

// Broken is a failure of the provider's that comes with no error of its own.
func Broken(format string, args ...any) *Failure {
	return &Failure{Message: fmt.Sprintf(format, args...)}
}

// ErrStreamCut is a stream that closed cleanly, but before its last event.
var ErrStreamCut = errors.New("the stream ended before the reply did")

// statusOf gives the status that goes with an error inside a reply of status 200.
var statusOf = map[string]int{
	"invalid_request_error": 400, "invalid_prompt": 400, "data_residency_mismatch": 400,
	"authentication_error": 401, "invalid_api_key": 401, "billing_error": 402, "permission_error": 403,
	"not_found_error": 404, "model_not_found": 404, "request_too_large": 413,
	"rate_limit_error": 429, "rate_limit_exceeded": 429, "overloaded_error": 529,
}

// Classify reads an error, by its body first and then its status. A status of
// 200 is that of an error inside a reply or a stream, and header may be nil.
func Classify(status int, header http.Header, body string) *Failure {
	e := errorIn(body)
	code, kind := e.Get("code").String(), e.Get("type").Str
	// A server that owns up to a fault is believed, whatever words it uses.
	serverFault := status >= 500
	if status == http.StatusOK {
		status = cmp.Or(statusOf[code], statusOf[kind], http.StatusInternalServerError)
		if n, _ := strconv.Atoi(code); n >= 400 && n < 600 {
			status, serverFault = n, n >= 500
		}
	}
	// OpenRouter keeps the upstream's own words in metadata.
	message := strings.TrimSpace(cmp.Or(e.Get("message").Str, e.Str, e.Raw, body) + " " + e.Get("metadata.raw").Str)
	f := &Failure{Message: fmt.Sprintf("%d %s", status, cmp.Or(message, http.StatusText(status))), Wait: retryAfter(header, e)}

	words := strings.ToLower(strings.Join([]string{message, code, kind, e.Get("details.error_code").Str}, " "))
	says := func(fragments ...string) bool {
		return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(words, fragment) })
	}
	switch {
	case says("insufficient_quota", "credit_balance_exhausted", "spend_limit", "organization_usage_limit_exceeded"),
		status == 400 && says("credit balance", "spend limit", "usage limit"),
		status == 429 && strings.Contains(e.Get("details.#.violations.#.quotaId").Raw, "PerDay"),
		status == 402:
		f.Kind = NoCredit
	case status == 429, status == 529, says("rate limit", "rate_limit"):
		f.Kind = Throttled
	case !serverFault && says("prompt is too long", "request_too_large", "context_length_exceeded", "input token count", "context length",
		"available context size", "exceed context limit", "exceeds the context window", "maximum model length"):
		f.Kind = Overflow
	case !serverFault && says("content_filter", "content_policy_violation", "bio_policy", "misalignment_policy_violation"):
		f.Kind = Policy
	case status == 500 && says("pars") && says("tool call", "tool_call", "failed to parse input"), says("malformed_function_call"):
		f.Kind = Malformed
	case status == 500 && says("--jinja"):
		f.Kind = Rejected // llama.cpp, started without tools
	case status == 408, status == 409, status >= 500:
		f.Kind = Transient
	case status == 401, says("api key", "api_key"):
		f.Kind = BadKey
	case status == 404:
		f.Kind = NotFound
	default:
		f.Kind = Rejected
	}
	f.Oversized = says("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens", "in the completion", "in the output", "output tokens") &&
		(f.Kind == Overflow || f.Kind == Rejected && says("too large", "maximum allowed", "at most", "less than or equal", "valid range"))
	return f
}

// errorIn finds the error itself, which may be wrapped in a list or an object, or be a string.
func errorIn(body string) (e gjson.Result) {
	if gjson.Valid(body) {
		e = gjson.Parse(body)
	}
	if e.IsArray() {
		e = e.Get("0")
	}
	if inner := e.Get("error"); inner.Type != gjson.Null {
		return inner
	}
	return e
}

func retryAfter(header http.Header, e gjson.Result) time.Duration {
	for _, text := range []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s", e.Get("details.#.retryDelay|0").Str} {
		if wait, err := time.ParseDuration(text); err == nil {
			return wait
		}
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(when)
	}
	return 0
}
