// Package messages speaks Anthropic's Messages API, streamed.
package messages

import (
	"cmp"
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
type Wire struct{}

// Frame implements llm.Wire.
func (Wire) Frame(r llm.Request) llm.Frame {
	fields := map[string]any{
		"model": r.Model, "system": r.Prompt, "tools": r.Tools, "max_tokens": r.MaxOutput, "stream": true,
		"cache_control": map[string]any{"type": "ephemeral"}, // which follows the conversation's end
	}
	header := http.Header{"Anthropic-Version": {"2026-10-21"}}
	if r.Effort != "" {
		fields["thinking"] = map[string]any{"type": "adaptive", "display": "summarized"}
		fields["output_config"] = map[string]any{"effort": r.Effort}
	}
	if r.Effort != "" && (r.Quirks&llm.ThinkingBudget != 0 || beforeAdaptive.MatchString(r.Model)) {
		budget := max(leastBudget, min(budgets[r.Effort], r.MaxOutput*9/10))
		fields["thinking"] = map[string]any{"type": "enabled", "budget_tokens": budget, "display": "summarized"}
		header.Set("Anthropic-Beta", "interleaved-thinking-2025-05-14") // or it would think before its first call alone
		if !strings.Contains(r.Model, "opus-4-5") || r.Effort == "xhigh" || r.Effort == "max" {
			delete(fields, "output_config")
		}
	}
	return llm.Frame{Path: "/messages", Header: header, Fields: fields, History: "messages", Receive: receive}
}

// Models up to 4.5 think within a budget of tokens, and of those only Opus 4.5 takes an effort, up to high.
var (
	beforeAdaptive = regexp.MustCompile(`claude-(3|\w+-4-([015]\b|20))`)
	budgets        = map[string]int64{"low": 2048, "medium": 8192, "high": 16_384, "xhigh": 24_576, "max": 28_672}
)

const leastBudget = 1024

func receive(body io.Reader) ([]byte, error) {
	var m message
	if err := llm.Events(body, m.add); !m.stopped {
		return nil, cmp.Or(err, llm.ErrStreamCut)
	}
	return m.document(), nil
}

var stops = map[string]llm.Stop{
	"end_turn": llm.Finished, "tool_use": llm.Finished, "stop_sequence": llm.Finished, "max_tokens": llm.CutOff,
	"model_context_window_exceeded": llm.WindowFull, "refusal": llm.Refused, "pause_turn": llm.Paused,
}

// Read implements llm.Wire.
func (Wire) Read(document string) (llm.Reply, *llm.Failure) {
	whole := gjson.Parse(document)
	reply := llm.Reply{Model: whole.Get("model").Str, Label: whole.Get("stop_reason").Str, Message: whole.Get("content")}
	if u := whole.Get("usage"); u.IsObject() {
		read, written := u.Get("cache_read_input_tokens").Int(), u.Get("cache_creation_input_tokens").Int()
		reply.Usage = &record.Usage{
			Input: u.Get("input_tokens").Int() + read + written, CacheRead: read, CacheWrite: written,
			Output: u.Get("output_tokens").Int(), Reasoning: u.Get("output_tokens_details.thinking_tokens").Int(),
		}
	}
	for _, block := range reply.Message.Array() {
		switch block.Get("type").Str {
		case "text":
			reply.Text = llm.Paragraphs(reply.Text, block.Get("text").Str)
		case "thinking":
			reply.Reasoning = llm.Paragraphs(reply.Reasoning, block.Get("thinking").Str)
		case "tool_use":
			reply.Calls = append(reply.Calls, llm.Call{ID: block.Get("id").Str, Name: block.Get("name").Str, Sent: block.Get("input")})
		}
	}
	reply.Text = llm.Paragraphs(reply.Text, whole.Get("stop_details.explanation").Str)
	stop, known := stops[reply.Label]
	reply.Stop = stop
	if !known {
		return reply, llm.Broken("the reply ended with %.80q", reply.Label)
	}
	return reply, nil
}

// Answer implements llm.Wire.
func (Wire) Answer(reply llm.Reply) []string {
	if reply.Empty() {
		return []string{llm.Message("assistant", llm.Silence)}
	}
	var blocks []string
	var results []any
	for _, block := range reply.Message.Array() {
		raw := block.Raw
		switch kind := block.Get("type").Str; {
		case kind == "text" && strings.TrimSpace(block.Get("text").Str) == "":
			continue // the API sends these, and refuses them
		case kind == "tool_use":
			call := reply.Calls[len(results)]
			raw, _ = sjson.SetRaw(llm.Amend(raw, "id", call.ID, "name", call.Name), "input", call.Arguments) // which fails only for a bad path
			results = append(results, map[string]any{"type": "tool_result", "tool_use_id": call.ID, "content": call.Result, "is_error": call.Refused})
		}
		blocks = append(blocks, raw)
	}
	messages := []string{`{"role":"assistant","content":[` + strings.Join(blocks, ",") + "]}"}
	if results != nil {
		messages = append(messages, llm.JSON(map[string]any{"role": "user", "content": results}))
	}
	return messages
}
