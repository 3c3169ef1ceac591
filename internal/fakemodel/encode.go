package fakemodel

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"luca/record"
)

var encoders = map[API]func(Reply) string{Chat: Reply.chat, Messages: Reply.messages, Responses: Reply.responses}

func quote(text string) string { return string(record.Encode(text)) }

func sign(reasoning string) string { return "signed-" + record.Digest([]byte(reasoning)) }

// Event is one server-sent event, given the members of its data beside the type.
func Event(kind, format string, args ...any) string {
	data := strings.TrimSuffix(fmt.Sprintf(`{"type":%q,`, kind)+fmt.Sprintf(format, args...), ",") + "}"
	return "event: " + kind + "\ndata: " + data + "\n\n"
}

func (r Reply) label(finished, withCalls, cutOff, refused string) string {
	if r.Calls != nil {
		finished = withCalls
	}
	return cmp.Or(r.Label, []string{finished, cutOff, refused}[r.Stop])
}

// usage reports half of the input as read from the cache, and half of the output as reasoning.
func (r Reply) usage(format string, input int) string {
	if r.Input+r.Output == 0 {
		return "null"
	}
	return fmt.Sprintf(format, input, r.Input/2, r.Output, r.Output/2)
}

func (r Reply) chat() string {
	message := `"role":"assistant","content":null`
	if r.Text != "" {
		message = `"role":"assistant","content":` + quote(r.Text)
	}
	if r.Reasoning != "" {
		message += `,"reasoning_content":` + quote(r.Reasoning)
	}
	var calls []string
	for _, c := range r.Calls {
		calls = append(calls, fmt.Sprintf(`{"id":%s,"type":"function","function":{"name":%s,"arguments":%s}}`, quote(c.ID), quote(c.Name), quote(c.Arguments)))
	}
	return fmt.Sprintf(`{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"fake","choices":[{"index":0,"finish_reason":%q,"message":{%s,"tool_calls":[%s]}}],"usage":%s}`,
		r.label("stop", "tool_calls", "length", "content_filter"), message, strings.Join(calls, ","),
		r.usage(`{"prompt_tokens":%d,"prompt_tokens_details":{"cached_tokens":%d},"completion_tokens":%d,"completion_tokens_details":{"reasoning_tokens":%d}}`, r.Input))
}

func (r Reply) chatStream() string {
	chunk := func(members string) string { return `data: {"id":"chatcmpl-1","model":"fake",` + members + "}\n\n" }
	delta := func(format string, args ...any) string {
		return chunk(`"choices":[{"index":0,"finish_reason":null,"delta":{` + fmt.Sprintf(format, args...) + "}}]")
	}
	stream := delta(`"role":"assistant"`)
	for i := range 2 {
		stream += delta(`"reasoning_content":%s,"content":%s`, quote(halves(r.Reasoning)[i]), quote(halves(r.Text)[i]))
	}
	for i, c := range r.Calls {
		stream += delta(`"tool_calls":[{"index":%d,"id":%s,"type":"function","function":{"name":%s}}]`, i, quote(c.ID), quote(c.Name))
		for _, half := range halves(c.Arguments) {
			stream += delta(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, i, quote(half))
		}
	}
	whole := gjson.Parse(r.chat())
	return stream + chunk(`"choices":[{"index":0,"delta":{},"finish_reason":`+whole.Get("choices.0.finish_reason").Raw+"}]") +
		chunk(`"choices":[],"usage":`+whole.Get("usage").Raw) + "data: [DONE]\n\n"
}

func halves(text string) [2]string {
	runes := []rune(text)
	return [2]string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func (r Reply) messages() string {
	const usage = `{"input_tokens":%d,"cache_read_input_tokens":%d,"output_tokens":%d,"output_tokens_details":{"thinking_tokens":%d}}`
	uncached := r.Input - r.Input/2
	stream := Event("message_start", `"message":{"id":"msg_1","type":"message","role":"assistant","model":"fake","content":[],"stop_reason":null,"usage":%s}`,
		Reply{Input: r.Input, Output: min(1, r.Output)}.usage(usage, uncached)) + Event("ping", "")
	index := 0
	block := func(start, delta, field, text, last string) {
		stream += Event("content_block_start", `"index":%d,"content_block":%s`, index, start)
		for _, piece := range halves(text) {
			stream += Event("content_block_delta", `"index":%d,"delta":{"type":%q,%q:%s}`, index, delta, field, quote(piece))
		}
		if last != "" {
			stream += Event("content_block_delta", `"index":%d,"delta":%s`, index, last)
		}
		stream += Event("content_block_stop", `"index":%d`, index)
		index++
	}
	if r.Reasoning != "" {
		block(`{"type":"thinking","thinking":"","signature":""}`, "thinking_delta", "thinking", r.Reasoning, fmt.Sprintf(`{"type":"signature_delta","signature":%q}`, sign(r.Reasoning)))
	}
	if r.Text != "" {
		block(`{"type":"text","text":""}`, "text_delta", "text", r.Text, "")
	}
	for _, c := range r.Calls {
		block(fmt.Sprintf(`{"type":"tool_use","id":%s,"name":%s,"input":{}}`, quote(c.ID), quote(c.Name)), "input_json_delta", "partial_json", c.Arguments, "")
	}
	return stream + Event("message_delta", `"delta":{"stop_reason":%q,"stop_sequence":null},"usage":%s`,
		r.label("end_turn", "tool_use", "max_tokens", "refusal"), r.usage(usage, uncached)) + Event("message_stop", "")
}

func (r Reply) responses() string {
	var items []string
	if r.Reasoning != "" {
		items = append(items, fmt.Sprintf(`{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":%s}],"encrypted_content":%q}`, quote(r.Reasoning), sign(r.Reasoning)))
	}
	if r.Text != "" {
		items = append(items, fmt.Sprintf(`{"type":"message","id":"msg_1","role":"assistant","status":"completed","phase":"commentary","content":[{"type":"output_text","annotations":[],"text":%s}]}`, quote(r.Text)))
	}
	for i, c := range r.Calls {
		items = append(items, fmt.Sprintf(`{"type":"function_call","id":"fc_%d","status":"completed","call_id":%s,"name":%s,"arguments":%s}`, i, quote(c.ID), quote(c.Name), quote(c.Arguments)))
	}
	stream := Event("response.created", `"sequence_number":0,"response":{"id":"resp_1","object":"response","status":"in_progress","output":[]}`)
	for i, item := range items {
		stream += Event("response.output_item.done", `"sequence_number":%d,"output_index":%d,"item":%s`, i+1, i, item)
	}
	status, details := "completed", "null"
	if reason := r.label("", "", "max_output_tokens", "content_filter"); reason != "" {
		status, details = "incomplete", fmt.Sprintf(`{"reason":%q}`, reason)
	}
	return stream + Event("response."+status, `"sequence_number":%d,"response":{"id":"resp_1","object":"response","model":"fake","status":%q,"error":null,"incomplete_details":%s,"output":[%s],"usage":%s}`,
		len(items)+1, status, details, strings.Join(items, ","),
		r.usage(`{"input_tokens":%d,"input_tokens_details":{"cached_tokens":%d},"output_tokens":%d,"output_tokens_details":{"reasoning_tokens":%d}}`, r.Input))
}
