// Package responses speaks OpenAI's Responses API, streamed.
package responses

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"luca/agent/llm"
	"luca/record"
)

// Wire is an llm.Wire.
type Wire struct{}

// Frame implements llm.Wire.
func (Wire) Frame(r llm.Request) llm.Frame {
	var tools []any
	for _, t := range r.Tools {
		// Left unsaid, strict mode would hold this provider's models to other rules than the rest.
		tools = append(tools, map[string]any{"type": "function", "name": t.Name, "description": t.Description, "parameters": t.InputSchema, "strict": false})
	}
	fields := map[string]any{
		"model": r.Model, "instructions": r.Prompt, "tools": tools, "max_output_tokens": r.MaxOutput,
		"stream": true, "store": false, "prompt_cache_key": r.Session,
	}
	reasoning := map[string]any{}
	if r.Effort != "" {
		reasoning["effort"] = r.Effort
	}
	if r.Quirks&llm.NoSummary == 0 && r.Effort != "none" {
		reasoning["summary"] = "auto"
	}
	if len(reasoning) > 0 {
		fields["reasoning"] = reasoning
	}
	if r.Temperature != nil {
		fields["temperature"] = *r.Temperature
	}
	return llm.Frame{Path: "/responses", Fields: fields, History: "input", Receive: receive}
}

func receive(body io.Reader) ([]byte, error) {
	var items []string
	var document []byte
	err := llm.Events(body, func(event gjson.Result) error {
		switch kind := event.Get("type").Str; kind {
		case "response.output_item.done":
			items = append(items, event.Get("item").Raw)
		case "response.completed", "response.incomplete", "response.failed":
			document = essence(strings.TrimPrefix(kind, "response."), event.Get("response"), items)
		case "error", "":
			if document == nil && (kind == "error" || event.Get("error").Exists()) {
				return llm.Classify(http.StatusOK, nil, event.Raw)
			}
		}
		return nil
	})
	if document == nil {
		return nil, cmp.Or(err, llm.ErrStreamCut)
	}
	return document, nil
}

// essence is a response without its echo of the request. The API
// says to send items back as their own events gave them, and some gateways give only those.
func essence(status string, response gjson.Result, items []string) []byte {
	output := response.Get("output").Raw
	if int64(len(items)) >= response.Get("output.#").Int() {
		output = "[" + strings.Join(items, ",") + "]"
	}
	document := fmt.Appendf(nil, `{"status":%q,"output":%s`, status, output)
	for _, field := range []string{"id", "model", "error", "incomplete_details", "usage"} {
		document = fmt.Appendf(document, ",%q:%s", field, cmp.Or(response.Get(field).Raw, "null"))
	}
	return append(document, '}')
}

// Read implements llm.Wire.
func (Wire) Read(document string) (llm.Reply, *llm.Failure) {
	response := gjson.Parse(document)
	reply := llm.Reply{Model: response.Get("model").Str, Label: cmp.Or(response.Get("incomplete_details.reason").Str, response.Get("status").Str), Message: response.Get("output")}
	if u := response.Get("usage"); u.IsObject() {
		reply.Usage = &record.Usage{
			Input: u.Get("input_tokens").Int(), Output: u.Get("output_tokens").Int(),
			CacheRead: u.Get("input_tokens_details.cached_tokens").Int(), CacheWrite: u.Get("input_tokens_details.cache_write_tokens").Int(),
			Reasoning: u.Get("output_tokens_details.reasoning_tokens").Int(),
		}
	}
	if e := response.Get("error"); e.IsObject() {
		return reply, llm.Classify(http.StatusOK, nil, e.Raw)
	}
	for _, item := range reply.Message.Array() {
		switch item.Get("type").Str {
		case "message":
			for _, part := range item.Get("content").Array() {
				reply.Text = llm.Paragraphs(reply.Text, part.Get("text").Str+part.Get("refusal").Str)
				if part.Get("type").Str == "refusal" {
					reply.Stop = llm.Refused
				}
			}
		case "reasoning":
			for _, part := range append(item.Get("summary").Array(), item.Get("content").Array()...) {
				reply.Reasoning = llm.Paragraphs(reply.Reasoning, part.Get("text").Str)
			}
		case "function_call":
			sent := item.Get("arguments")
			reply.Calls = append(reply.Calls, llm.Call{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Sent: sent, Unquoted: sent.IsObject()})
		}
	}
	switch reply.Label {
	case "completed":
	case "max_output_tokens":
		reply.Stop = llm.CutOff
	case "content_filter":
		reply.Stop = llm.Refused
	default:
		return reply, llm.Broken("the reply ended with %.80q", reply.Label)
	}
	return reply, nil
}

// Answer implements llm.Wire.
func (Wire) Answer(reply llm.Reply) []string {
	if reply.Empty() {
		return []string{llm.Message("assistant", llm.Silence)}
	}
	var items, results []string
	for _, item := range reply.Message.Array() {
		raw := item.Raw
		if item.Get("type").Str == "function_call" {
			call := reply.Calls[len(results)]
			raw = llm.Amend(raw, "call_id", call.ID, "name", call.Name, "arguments", call.Arguments)
			results = append(results, llm.JSON(map[string]string{"type": "function_call_output", "call_id": call.ID, "output": call.Result}))
		}
		items = append(items, raw)
	}
	return append(items, results...)
}
