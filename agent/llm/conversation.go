package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"luca/agent"
	"luca/agent/llm/sandbox"
	"luca/record"
	"luca/world"
)

// The kinds of incident that a record counts, beside the repairs of calls.
const (
	Retried      = "retries"
	Resampled    = "resamples"
	Restarted    = "restarts"
	Nudged       = "nudges"
	CallAsText   = "calls_as_text"
	EmptyReply   = "empty_replies"
	NoUsage      = "no_usage"
	Truncated    = "truncated_prompts"
	OutputHalved = "output_limit_halved"
)

// A conversation is one episode in play. All of its state follows from the
// journal's entries, so that a resumed one sends the very same bytes.
type conversation struct {
	*Agent
	episode agent.Episode
	journal Journal
	rules   Rules
	request Request

	framed  Frame
	head    []byte // a request, up to its history
	history []byte // messages, joined by commas
	ids     map[string]bool
	watch   truncationWatch
	done    bool
	// rejectedBefore says that an earlier run ended on a rejection of the next request.
	rejectedBefore bool

	python     *sandbox.Session // nil without the tool
	storedRuns []sandbox.Result // that the journal holds, and the replay has yet to reach

	turns            []record.Turn
	served           []string
	incidents        map[string]int
	spent, last      record.Usage // with estimates where the provider did not say
	played           int64        // the tokens of the replies that were taken
	guessed, noPrice bool
}

// frame sets the limit on output, and encodes all of a request that does not grow.
func (c *conversation) frame(maxOutput int64) {
	c.request.MaxOutput = maxOutput
	request := c.request
	if request.Quirks&BareSchemas != 0 {
		request.Tools = WithoutEmptyProperties(request.Tools)
	}
	frame := c.Wire.Frame(request)
	extra, _ := decodeObject(c.Settings["extra"])
	for name, value := range extra {
		ours, isObject := frame.Fields[name].(map[string]any)
		if theirs, alsoObject := value.(map[string]any); isObject && alsoObject {
			maps.Copy(ours, theirs)
		} else if value == nil {
			delete(frame.Fields, name)
		} else {
			frame.Fields[name] = value
		}
	}
	fields := record.Encode(frame.Fields)
	c.framed = frame
	c.head = fmt.Appendf(fields[:len(fields)-1], ",%q:[", frame.History)
	for _, message := range frame.Lead {
		c.head = append(append(c.head, message...), ',')
	}
}

func (c *conversation) body() []byte { return slices.Concat(c.head, c.history, []byte("]}")) }

func (c *conversation) say(messages ...string) {
	for _, message := range messages {
		c.history = append(append(c.history, ','), record.ValidUnicode([]byte(message))...) // or a provider would reject it
	}
}

// take acts on a reply that is safely stored. It returns the reason, if any, to stop.
func (c *conversation) take(ctx context.Context, e entry) error {
	reply := e.reply
	turn := record.Turn{Text: reply.Text, Reasoning: reply.Reasoning, Usage: reply.Usage, Stop: reply.Label}
	if e.MaxOutput != c.request.MaxOutput {
		c.frame(e.MaxOutput)
	}
	c.played += c.last.Tokens()
	c.watch.saw(reply.Usage)
	if model := fmt.Sprintf("%.200s", reply.Model); model != "" && !slices.Contains(c.served, model) {
		c.served = append(c.served, model)
	}

	err := c.ending(reply)
	if err == nil {
		err = c.respond(ctx, reply, &turn)
	}
	for _, kind := range turn.Incidents {
		c.incidents[kind]++
	}
	if turn.Incidents != nil || reply.Stop != Finished {
		turn.Raw = string(e.Document)
	}
	c.turns = append(c.turns, turn)

	switch {
	case err != nil || c.done:
		return err
	case len(c.turns) >= c.rules.MaxTurns:
		return agent.Stop{Ending: c.rules.Endings.Turns, Detail: fmt.Sprintf("max_turns is %d", c.rules.MaxTurns)}
	case c.rules.MaxEpisodeTokens > 0 && c.played >= c.rules.MaxEpisodeTokens:
		return agent.Stop{Ending: c.rules.Endings.Tokens, Detail: fmt.Sprintf("max_episode_tokens is %d", c.rules.MaxEpisodeTokens)}
	}
	return nil
}

// ending is the stop that a reply brings about. None of such a reply's calls may run.
func (c *conversation) ending(reply Reply) error {
	switch reply.Stop {
	case CutOff:
		detail := fmt.Sprintf("a reply was cut off at %d tokens", c.request.MaxOutput)
		if c.request.MaxOutput < c.rules.MaxOutputTokens {
			detail += ", since the server refused a higher limit"
		}
		return agent.Stop{Ending: c.rules.Endings.CutOff, Detail: detail}
	case WindowFull:
		return agent.Stop{Ending: c.rules.Endings.WindowFull, Detail: "a reply was cut off by the model's context window"}
	case Refused:
		return agent.Stop{Ending: c.rules.Endings.Refused, Detail: fmt.Sprintf("%.300s", reply.Text)}
	}
	return nil
}

// respond runs a reply's calls in order, or nudges a model that made none.
func (c *conversation) respond(ctx context.Context, reply Reply, turn *record.Turn) error {
	for i := 0; i < len(reply.Calls) && !c.done; i++ {
		if err := c.call(ctx, &reply.Calls[i], turn); err != nil {
			return err
		}
	}
	if c.done {
		return nil
	}
	if reply.Empty() {
		turn.Incidents = append(turn.Incidents, EmptyReply)
	}
	c.say(c.Wire.Answer(reply)...)
	if len(reply.Calls) > 0 {
		return nil
	}
	c.watch.previous = 0 // templates may drop earlier reasoning from here on
	if reply.Stop == Paused {
		return nil
	}
	if looksLikeCall(reply.Text, c.request.Tools) || reply.Empty() && looksLikeCall(reply.Reasoning, c.request.Tools) {
		turn.Incidents = append(turn.Incidents, CallAsText)
		c.journal.Warn(CallAsText, "wrote a tool call as plain text, which is not run. If this is common, its score says little: check the server's tool-call parser and chat template")
	}
	if c.incidents[Nudged] >= c.rules.Nudges {
		return agent.Stop{Ending: c.rules.Endings.NoCall, Detail: fmt.Sprintf("the model made no call, after %d nudges", c.rules.Nudges)}
	}
	c.incidents[Nudged]++
	turn.Nudge = c.rules.Nudge
	c.say(Message("user", turn.Nudge))
	return nil
}

// call has the world or the harness answer one call.
func (c *conversation) call(ctx context.Context, call *Call, turn *record.Turn) error {
	tool, arguments, repairs := c.repair(call)
	turn.Incidents = append(turn.Incidents, repairs...)
	if c.python != nil && tool == PythonTool {
		made, err := c.callPython(ctx, call)
		if err != nil {
			return err
		}
		call.Result, call.Refused = string(made.Result), made.Refused
		turn.HarnessCalls = append(turn.HarnessCalls, record.HarnessCall{Call: made, After: turn.Calls})
	} else {
		answer := c.episode.Call(tool, json.RawMessage(arguments))
		_, call.Refused = answer.Result.(world.Refusal)
		call.Result, c.done = string(answer.JSON), answer.Done
		turn.Calls++
		if c.python != nil && !call.Refused {
			c.python.AddReading(fmt.Appendf(nil, `{"tool":%s,"arguments":%s,"result":%s}`, JSON(tool), call.Arguments, call.Result))
		}
	}
	c.watch.bytes += len(call.Result)
	return nil
}

// Empty reports whether a reply has neither calls nor text.
func (r Reply) Empty() bool { return len(r.Calls) == 0 && strings.TrimSpace(r.Text) == "" }

// endsInCall reports whether a reply has calls, and the last of them came whole.
func (r Reply) endsInCall() bool {
	return len(r.Calls) > 0 && gjson.Valid(r.Calls[len(r.Calls)-1].Sent.String())
}

// account adds an entry to the episode's totals.
func (c *conversation) account(e entry) {
	for kind, n := range e.Incidents {
		c.incidents[kind] += n
	}
	used := c.used(e)
	if e.Discarded == "" {
		c.last = used
		if e.reply.Usage == nil {
			c.guessed = true
			c.incidents[NoUsage]++
		}
	}
	if used.Tokens() > 0 {
		c.spent, c.noPrice = c.spent.Plus(used), c.noPrice || used.Cost == nil
	}
}

// bytesPerToken is about right for English and JSON together.
const bytesPerToken = 3

// used is what an entry consumed, or an estimate if the provider did not say.
func (c *conversation) used(e entry) record.Usage {
	if e.reply.Usage != nil {
		return *e.reply.Usage
	} else if e.Discarded != "" {
		return record.Usage{}
	}
	return c.priceRequest(record.Usage{Input: c.inputEstimate(), Output: int64(len(e.reply.Message.Raw) / bytesPerToken)})
}

func (c *conversation) inputEstimate() int64 {
	return int64(len(c.head)+len(c.history)) / bytesPerToken
}

// notes gives totals only where every part of them is known.
func (c *conversation) notes() record.Notes {
	notes := record.Notes{SystemPrompt: c.Settings[SystemPrompt.Name], Turns: c.turns, ServedModels: c.served}
	if len(c.incidents) > 0 {
		notes.Incidents = c.incidents
	}
	usage := c.spent
	if c.noPrice {
		usage.Cost = nil
	}
	if !c.guessed {
		notes.Usage = &usage
	}
	if c.guessed || usage.Cost != c.spent.Cost {
		notes.Estimate = new(c.spent)
	}
	return notes
}
