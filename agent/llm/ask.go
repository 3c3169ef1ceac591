package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"luca/agent"
	"luca/agent/llm/sandbox"
	"luca/record"
)

const (
	// maxResamples is small, since each further sample flatters the model.
	maxResamples = 2
	// slowestOutput is the tokens a second that the default timeout allows for.
	// Cutting slow replies off and asking again would favour short ones.
	slowestOutput = 4
	// maxBackoff bounds our own waits, and maxWait those that a provider asks for.
	maxBackoff = 30 * time.Second
	maxWait    = 15 * time.Minute
)

// ErrMalformedCalls leaves an episode unscored. None of its calls was parsed, so the server's parser may be at fault.
var ErrMalformedCalls = errors.New("the server could not parse the model's tool call")

// rejection marks an entry that stands for a request which was rejected.
const rejection = "rejected"

// An entry is what the journal keeps of one reply, or of one run of Python.
type entry struct {
	Document  json.RawMessage `json:"document,omitempty"`
	MaxOutput int64           `json:"max_output"`
	// Discarded says why a reply was not acted on. It is kept for its cost and its count.
	Discarded string `json:"discarded,omitempty"`
	// Incidents are those on the way to it.
	Incidents map[string]int  `json:"incidents,omitempty"`
	Python    *sandbox.Result `json:"python,omitempty"`

	reply Reply
}

// attempts are the tries at one turn.
type attempts struct {
	*conversation
	unstored                     map[string]int // incidents since the last entry
	failures, retries, resamples int
	successes                    int64 // of the whole endpoint, when this turn was last throttled
}

// ask obtains the next turn, and has stored it when it returns.
func (c *conversation) ask(ctx context.Context) (entry, error) {
	q := attempts{conversation: c, unstored: map[string]int{}, successes: math.MaxInt64}
	defer func() { c.account(entry{Discarded: "failed", Incidents: q.unstored}) }()
	for {
		ticket := c.Endpoint.limiter.enter()
		e, err := q.try(ctx)
		f, failed := errors.AsType[*Failure](err)
		var wait time.Duration
		if failed {
			wait, err = q.handle(f, ticket)
		}
		if failed && f.Kind == Throttled {
			// Waiting inside the limiter holds the endpoint's other requests back too.
			sleep(ctx, wait)
			wait = 0
		}
		c.Endpoint.limiter.leave(!failed && err == nil)
		if !failed || err != nil {
			return e, err
		}
		sleep(ctx, wait)
	}
}

func sleep(ctx context.Context, wait time.Duration) {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
}

// try asks once, and stores whatever was paid for.
func (q *attempts) try(ctx context.Context) (entry, error) {
	expected := q.priceRequest(record.Usage{Input: max(q.last.Input, q.inputEstimate()), Output: q.last.Output, Cost: q.last.Cost})
	release, err := q.journal.Reserve(expected)
	if err != nil {
		return entry{}, err
	}
	defer release()

	e := entry{MaxOutput: q.request.MaxOutput}
	var f *Failure
	e.Document, f = q.send(ctx)
	if f == nil {
		e.reply, f = q.read(&e)
	} else if ctx.Err() != nil {
		return e, ctx.Err()
	}
	switch {
	case f != nil && f.Kind == Malformed:
		e.Discarded, err = Resampled, f
		q.unstored[Resampled]++
	case f != nil && e.reply.Usage == nil:
		return e, f
	case f != nil:
		e.Discarded, err = Retried, f
	case q.Settings["allow_truncation"] == "" && q.watch.truncated(e.reply.Usage, q.Truncates):
		e.Discarded, err = Truncated, truncationHalt(e.reply.Usage.Input)
		q.unstored[Truncated]++
	}
	e.Incidents, q.unstored = q.unstored, map[string]int{}
	used := q.used(e)
	q.account(e)
	if failure := q.journal.Append(record.Encode(e), used); failure != nil {
		return e, failure
	}
	return e, err
}

// send returns the reply in the form in which the journal will give it back.
func (q *attempts) send(ctx context.Context) (json.RawMessage, *Failure) {
	timeout := seconds(q.Settings.number("request_timeout", max(1800, float64(q.request.MaxOutput/slowestOutput))))
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var document []byte
	response, err := q.Endpoint.post(ctx, q.framed, q.body())
	if err == nil {
		defer response.Close()
		document, err = q.framed.Receive(response)
	}
	if f, ok := errors.AsType[*Failure](err); err != nil && ctx.Err() != nil {
		return nil, Broken("no whole reply within the request_timeout of %s", timeout)
	} else if ok {
		return nil, f
	} else if err != nil {
		return nil, Broken("%v", err)
	}
	document = bytes.ToValidUTF8([]byte(q.Endpoint.redact(string(document))), []byte("?"))
	var compact bytes.Buffer
	if json.Compact(&compact, document) != nil {
		return nil, Broken("the reply is not JSON: %.200q", document)
	}
	return compact.Bytes(), nil
}

// read interprets a reply by its content, where its label may mislead.
func (c *conversation) read(e *entry) (Reply, *Failure) {
	reply, f := c.Wire.Read(string(e.Document))
	var output int64
	if reply.Usage != nil && reply.Usage.Tokens() <= 0 {
		reply.Usage = nil // no reply is free: the server filled in zeros
	} else if reply.Usage != nil {
		*reply.Usage, output = c.priceRequest(*reply.Usage), reply.Usage.Output
	}
	switch {
	case f != nil:
	case output >= e.MaxOutput && reply.Stop != Refused:
		reply.Stop = CutOff
	case reply.Stop == WindowFull && reply.Usage == nil && reply.Label == "length":
		reply.Stop = CutOff // the likelier of the two
	case reply.Stop == Finished && reply.Empty() && reply.Reasoning == "" && output == 0:
		f = Broken("the reply is empty")
	case reply.Stop == Finished && reply.Label == "" && !reply.endsInCall():
		f = Broken("the reply gives no reason for its end, and may have been cut short")
	}
	return reply, f
}

// handle decides what follows a failure: another try after a wait, or the episode's end.
func (q *attempts) handle(f *Failure, ticket int) (time.Duration, error) {
	message := q.Endpoint.describe(f)
	if half := q.request.MaxOutput / 2; f.Oversized && half >= q.rules.MinOutputTokens && (f.Kind == Overflow || q.Settings["max_output_tokens"] == "") {
		q.unstored[OutputHalved]++
		q.frame(half)
		return 0, nil
	}
	if f.Quirks&^q.request.Quirks != 0 && q.adopt(f.Quirks) {
		return 0, nil
	}
	switch f.Kind {
	case Rejected:
		return 0, q.rejected(f)
	case Overflow:
		if len(q.turns) == 0 { // the model has done nothing yet to be scored on
			return 0, agent.Halt{Cause: message, Advice: "The prompt alone does not fit. Raise the server's context length, or choose another model."}
		}
		return 0, agent.Stop{Ending: q.rules.Endings.WindowFull, Detail: message}
	case Policy:
		return 0, agent.Stop{Ending: q.rules.Endings.Refused, Detail: message}
	case Malformed:
		q.resamples++
		if q.resamples <= maxResamples {
			return 0, nil
		}
		err := fmt.Errorf("%w, %d times running: %s", ErrMalformedCalls, q.resamples, message)
		if len(q.ids) > 0 { // the parser works, and the model has seen enough to want a way out of its score
			return 0, agent.Stop{Ending: record.EndingMalformedCalls, Detail: err.Error()}
		}
		return 0, err
	case Throttled:
		// While others get through, waiting for our turn is no failure.
		before := q.successes
		q.successes = q.Endpoint.limiter.throttled(ticket)
		if q.successes > before {
			q.retries--
		}
	case Transient, Unreachable:
	default:
		return 0, q.Endpoint.halt(f)
	}

	q.failures, q.retries = q.failures+1, q.retries+1
	exhausted := q.retries > int(q.Settings.number("retries", 8))
	if f.Wait > maxWait || f.Kind == Unreachable && !q.Endpoint.answered.Load() && (exhausted || q.retries > 3) {
		return 0, q.Endpoint.halt(f)
	} else if exhausted {
		return 0, fmt.Errorf("the provider failed %d times running: %s", q.failures, message)
	}
	q.unstored[Retried]++
	q.journal.Warn(Retried, "retrying a request that failed: "+message)
	backoff := min(maxBackoff.Seconds(), q.Settings.number("retry_wait", 0.25)*math.Pow(2, float64(q.failures-1)))
	return max(f.Wait, seconds(backoff/2)) + seconds(rand.Float64()*backoff/2), nil
}

// adopt takes up quirks, and reports whether they change the request. The model's later episodes start with them.
func (c *conversation) adopt(quirks Quirks) bool {
	before := c.head
	c.request.Quirks |= quirks
	c.frame(c.request.MaxOutput)
	if bytes.Equal(before, c.head) {
		return false
	}
	c.quirks.Or(uint32(quirks &^ BareSchemas)) // which is one conversation's own
	return true
}

// rejected ends an episode whose request was refused for no reason that we know.
func (c *conversation) rejected(f *Failure) error {
	if f.unsupported && len(c.turns) == 0 {
		return c.Endpoint.halt(f) // since a first request is the same in every episode
	}
	if !c.rejectedBefore {
		if err := c.journal.Append(record.Encode(entry{Discarded: rejection}), record.Usage{}); err != nil {
			return err
		}
	}
	return doubtful{cause: strings.TrimSuffix(c.Endpoint.describe(f), "."), advice: c.Endpoint.advice(f), again: c.rejectedBefore}
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
