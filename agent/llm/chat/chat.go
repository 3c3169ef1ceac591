// Package chat speaks Chat Completions, as most providers and local servers do.
package chat

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"luca/agent/llm"
	"luca/record"
)

// Wire is an llm.Wire.
type Wire struct {
	// BareSchemas marks a provider that refuses an empty list of properties.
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
	return llm.Frame{Path: "/chat/completions", Fields: fields, History: "messages", Lead: []string{llm.Message("system", r.Prompt)}}
}

// Receive implements llm.Wire.
func (Wire) Receive(body io.Reader) ([]byte, error) { return io.ReadAll(body) }

// Read implements llm.Wire.
func (Wire) Read(document string) (llm.Reply, *llm.Failure) {
	body := gjson.Parse(document)
	if body.IsArray() {
		body = body.Get("0")
	}
	choice := body.Get("choices.0")
	reply := llm.Reply{Model: body.Get("model").Str, Usage: usage(body.Get("usage")), Label: choice.Get("finish_reason").Str, Message: choice.Get("message")}
	if strings.Contains(strings.ToLower(reply.Label+choice.Get("native_finish_reason").Str), "malformed_function_call") {
		return reply, &llm.Failure{Kind: llm.Malformed, Message: "MALFORMED_FUNCTION_CALL"}
	}
	for _, holder := range []gjson.Result{body, choice} {
		if e := holder.Get("error"); e.IsObject() || e.Str != "" {
			return reply, llm.Classify(http.StatusOK, nil, e.Raw)
		}
	}

	message := reply.Message
	reply.Text = text(message.Get("content"))
	reply.Reasoning = cmp.Or(message.Get("reasoning_content").Str, message.Get("reasoning").Str)
	for _, call := range message.Get("tool_calls").Array() {
		function := call.Get("function")
		if !function.IsObject() {
			return reply, &llm.Failure{Kind: llm.Malformed, Message: "a tool call names no function"}
		}
		sent := function.Get("arguments")
		reply.Calls = append(reply.Calls, llm.Call{ID: call.Get("id").Str, Name: function.Get("name").Str, Sent: sent, Unquoted: sent.IsObject()})
	}
	switch label, refusal := strings.ToLower(reply.Label), message.Get("refusal").Str; {
	case refusal != "" || strings.HasPrefix(label, "content_filter"):
		reply.Stop, reply.Text = llm.Refused, cmp.Or(refusal, reply.Text)
	case label == "length" || label == "model_length":
		reply.Stop = llm.WindowFull // unless the count shows that it reached our limit
	case !message.IsObject():
		return reply, llm.Broken("the reply has no message: %.200s", document)
	case label != "stop" && label != "tool_calls" && label != "eos" && label != "":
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
	if cost := u.Get("cost"); cost.Type == gjson.Number && cost.Num >= 0 && cost.Num < 1e9 {
		used.Cost = &cost.Num
	}
	return used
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
	// Neither edit can fail, with a fixed path in an object.
	if message := llm.Amend(reply.Message.Raw, "role", "assistant"); calls == nil {
		messages[0], _ = sjson.Delete(message, "tool_calls") // an empty list is refused
	} else {
		messages[0], _ = sjson.SetRaw(message, "tool_calls", "["+strings.Join(calls, ",")+"]")
	}
	return messages
}
