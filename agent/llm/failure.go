package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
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
	Rejected                // unknown: the episode is unscored, and the run stops if it keeps happening
	BadKey                  // the user's, as are the rest: stop the run
	NoCredit
	NotFound
	Stranger // what answered is not a model's API
	Unsupported
)

// A Failure is a request that gave no usable reply.
type Failure struct {
	Kind    Kind
	Message string
	Wait    time.Duration // that the provider asked for
	// Oversized says that the limit on output was itself too large, for the model or what is left of its window.
	Oversized bool
	Quirks    Quirks // that the message may point to

	unsupported bool // the message blames one of the request's fields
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
	"invalid_request_error": 400, "invalid_prompt": 400, "bio_policy": 400, "cyber_policy": 400, "data_residency_mismatch": 400,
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
	message := strings.TrimSpace(cmp.Or(e.Get("message").Str, e.Str, e.Raw, body) + " " + e.Get("metadata.raw").String())
	f := &Failure{Message: fmt.Sprintf("%d %s", status, cmp.Or(message, http.StatusText(status))), Wait: retryAfter(header, e)}

	words := strings.ToLower(strings.Join([]string{message, code, kind, e.Get("[param,details.error_code,metadata.reason,innererror.code]").Raw}, " "))
	says := func(w wording) bool { return w().MatchString(words) }
	switch {
	case says(toolsOff) && !unparsedCall().MatchString(words[:toolsOff().FindStringIndex(words)[0]]): // or it is a quote of the model
		f.Kind = Unsupported
	case status != 429 && says(unparsedCall), status == 500 && says(unparsedOutput):
		f.Kind = Malformed // before the rest, since the message may quote the model
	case status == 402 && says(inFlight):
		f.Kind = Throttled
	case status == 402, says(outOfQuota), status == 400 && says(outOfCredit),
		status == 429 && strings.Contains(e.Get("details.#.violations.#.quotaId").Raw, "PerDay"):
		f.Kind = NoCredit
	case status == 429, status == 529, says(rateLimited):
		f.Kind = Throttled
	case says(sureOverflow), !serverFault && says(overflow):
		f.Kind = Overflow
	case says(sureRefusal), !serverFault && says(refusal):
		f.Kind = Policy
	case status == 408, status == 409, status >= 500:
		f.Kind = Transient
	case status < 400, status == 405, strings.Contains(words, "luca serve"):
		f.Kind = Stranger
	case status == 401, says(badKey):
		f.Kind = BadKey
	case status == 404:
		f.Kind = NotFound
	default:
		f.Kind = Rejected
	}
	f.Oversized = says(outputLimit) && (f.Kind == Overflow || f.Kind == Rejected && says(tooHigh))
	f.unsupported = f.Kind == Rejected && (f.Oversized || says(unsupported))
	for quirk, wording := range quirkWordings {
		if f.Kind == Rejected && says(wording) {
			f.Quirks |= quirk
		}
	}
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
	for _, text := range []string{
		header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s",
		e.Get("details.#.retryDelay|0").Str, e.Get("metadata.headers.Retry-After").String() + "s",
	} {
		if wait, err := time.ParseDuration(text); err == nil {
			return wait
		}
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(when)
	}
	return 0
}
