// Package chat speaks Chat Completions, as most providers and local servers do.
package chat

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"luca/agent/llm"
	"luca/record"
)

// Wire is an llm.Wire.
type Wire struct {
	// BareSchemas marks a provider that refuses empty properties.
	BareSchemas bool
	// Adapt, if set, changes a request's fields to suit the provider.
	Adapt func(r llm.Request, fields map[string]any)
}

// Frame implements llm.Wire.
func (w Wire) Frame(r llm.Request) llm.Frame {
	if w.BareSchemas {
		r.Tools = llm.WithoutEmptyProperties(r.Tools)
	}
	var tools []any
	for _, t := range r.Tools {
		tools = append(tools, map[string]any{"type": "function", "function": map[string]any{"name": t.Name, "description": t.Description, "parameters": t.InputSchema}})
	}
	fields := map[string]any{"model": r.Model, "tools": tools, "max_tokens": r.MaxOutput}
	if r.Effort != "" {
		fields["reasoning_effort"] = r.Effort
	}
	if r.Temperature != nil {
		fields["temperature"] = *r.Temperature
	}
	if w.Adapt != nil {
		w.Adapt(r, fields)
	}
	frame := llm.Frame{Path: "/chat/completions", Fields: fields, History: "messages", Lead: []string{llm.Message("system", r.Prompt)}, Receive: io.ReadAll}
	// Servers differ more in their streams than in whole replies, so only one that insists is asked for a stream.
	if r.Quirks&llm.MustStream != 0 {
		fields["stream"], fields["stream_options"], frame.Receive = true, map[string]any{"include_usage": true}, receiveStream
	}
	return frame
}

// stops holds each finish_reason, with the upstreams' own words that gateways pass on.
var stops = map[string]llm.Stop{
	"": llm.Finished, "stop": llm.Finished, "tool_calls": llm.Finished, "eos": llm.Finished, "eos_token": llm.Finished,
	"end_turn": llm.Finished, "tool_use": llm.Finished, "stop_sequence": llm.Finished, "max_tokens": llm.CutOff,
	// These become CutOff if the count shows that the reply reached our limit.
	"length": llm.WindowFull, "model_length": llm.WindowFull, "model_context_window_exceeded": llm.WindowFull,
}

var filtered = regexp.MustCompile(`(?i)^(content_filter|prohibited_content|safety|blocklist|spii|recitation|refusal|sensitive|guardrail_intervened)`)

// Read implements llm.Wire.
func (Wire) Read(document string) (llm.Reply, *llm.Failure) {
	body := gjson.Parse(document)
	if body.IsArray() {
		body = body.Get("0")
	}
	choice := body.Get("choices.0")
	reply := llm.Reply{Model: body.Get("model").Str, Usage: usage(body.Get("usage")), Label: choice.Get("finish_reason").Str, Message: choice.Get("message")}
	native := choice.Get("native_finish_reason").Str
	if strings.Contains(strings.ToLower(reply.Label+native), "malformed_function_call") {
		return reply, &llm.Failure{Kind: llm.Malformed, Message: "MALFORMED_FUNCTION_CALL"}
	}
	if filtered.MatchString(native) {
		reply.Label = native
	}
	for _, holder := range []gjson.Result{body, choice} {
		if e := holder.Get("error"); (e.IsObject() || e.Str != "") && !filtered.MatchString(native) {
			return reply, llm.Classify(http.StatusOK, nil, e.Raw)
		}
	}

	message := reply.Message
	reply.Text = text(message.Get("content"))
	reply.Reasoning = cmp.Or(message.Get("reasoning_content").Str, message.Get("reasoning").Str, thinking(message.Get("content")))
	for _, call := range message.Get("tool_calls").Array() {
		function := call.Get("function")
		if !function.IsObject() {
			return reply, &llm.Failure{Kind: llm.Malformed, Message: "a tool call names no function"}
		}
		sent := function.Get("arguments")
		reply.Calls = append(reply.Calls, llm.Call{ID: call.Get("id").Str, Name: function.Get("name").Str, Sent: sent, Unquoted: sent.IsObject()})
	}
	stop, known := stops[strings.ToLower(reply.Label)]
	reply.Stop = stop
	switch refusal := message.Get("refusal").Str; {
	case refusal != "" || filtered.MatchString(reply.Label):
		reply.Stop, reply.Text = llm.Refused, cmp.Or(refusal, reply.Text, reply.Label)
	case stop == llm.Finished && !message.IsObject():
		return reply, llm.Broken("the reply has no message: %.200s", document)
	case !known:
		return reply, llm.Broken("the reply ended with %.80q", reply.Label)
	}
	return reply, nil
}

// text reads content that is a string, or a list of parts.
func text(content gjson.Result) string {
	all := content.Str
	if content.IsArray() {
		for _, part := range content.Array() {
			all += part.Get("text").Str
		}
	}
	return all
}

// thinking reads the reasoning in a list of parts.
func thinking(content gjson.Result) (all string) {
	for _, part := range content.Array() {
		all = llm.Paragraphs(all, text(part.Get("thinking")))
	}
	return all
}

func usage(u gjson.Result) *record.Usage {
	if !u.IsObject() {
		return nil
	}
	input := u.Get("prompt_tokens").Int()
	used := &record.Usage{
		Input:      input,
		CacheRead:  cmp.Or(u.Get("prompt_tokens_details.cached_tokens").Int(), u.Get("prompt_cache_hit_tokens").Int()),
		CacheWrite: u.Get("prompt_tokens_details.cache_write_tokens").Int(),
		// Gemini leaves thinking out of completion_tokens.
		Output:    max(u.Get("completion_tokens").Int(), u.Get("total_tokens").Int()-input),
		Reasoning: u.Get("completion_tokens_details.reasoning_tokens").Int(),
	}
	cost, known := dollars(u.Get("cost"))
	if u.Get("is_byok").Bool() { // the cost is then OpenRouter's fee, and the upstream bills the rest
		upstream, alsoKnown := dollars(u.Get("cost_details.upstream_inference_cost"))
		cost, known = cost+upstream, alsoKnown
	}
	if known {
		used.Cost = &cost
	}
	return used
}

func dollars(cost gjson.Result) (float64, bool) {
	if cost.Type != gjson.Number || cost.Num < 0 || cost.Num >= 1e9 {
		return 0, false
	}
	return cost.Num, true
}

// Answer implements llm.Wire.
func (Wire) Answer(reply llm.Reply) []string {
	messages := []string{""}
	var calls []string
	sent := reply.Message.Get("tool_calls").Array()
	for i, call := range reply.Calls {
		calls = append(calls, llm.Amend(sent[i].Raw, "id", call.ID, "type", "function", "function.name", call.Name, "function.arguments", call.Arguments))
		messages = append(messages, fmt.Sprintf(`{"role":"tool","tool_call_id":%s,"content":%s}`, llm.JSON(call.ID), llm.JSON(call.Result)))
	}
	message := llm.Amend(reply.Message.Raw, "role", "assistant")
	if reply.Empty() {
		message = llm.Amend(message, "content", llm.Silence)
	}
	// Neither edit can fail, with a fixed path in an object.
	if calls == nil {
		messages[0], _ = sjson.Delete(message, "tool_calls") // an empty list is refused
	} else {
		messages[0], _ = sjson.SetRaw(message, "tool_calls", "["+strings.Join(calls, ",")+"]")
	}
	return messages
}
