package messages

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"luca/agent/llm"
	"luca/record"
)

// A message is put together from a stream's events. The SDK's accumulator turns
// input that is not JSON into {}, which would run as a call that the model never made.
type message struct {
	start, end gjson.Result // the message as it began, and the last change to it
	usage      map[string]any
	blocks     []*block
	stopped    bool
}

// A block is a piece of content as it began, and what has since been added to each of its fields.
type block struct {
	start string
	added [len(fields)][]byte
}

// fields names each field that grows, in a delta and in its block.
var fields = [...]struct{ delta, block string }{
	{"text", "text"}, {"thinking", "thinking"}, {"signature", "signature"}, {"partial_json", "input"},
}

func (m *message) add(event gjson.Result) error {
	if event.Raw != "" && !gjson.Valid(event.Raw) {
		return llm.Broken("the stream has an event that is not JSON: %.200q", event.Raw)
	}
	switch event.Get("type").Str {
	case "error":
		return llm.Classify(http.StatusOK, nil, event.Raw)
	case "message_start":
		m.start = event.Get("message")
		m.count(m.start.Get("usage"))
	case "content_block_start":
		if event.Get("index").Int() != int64(len(m.blocks)) {
			return llm.Broken("the stream has a block out of order")
		}
		m.blocks = append(m.blocks, &block{start: event.Get("content_block").Raw})
	case "content_block_delta":
		index, delta := event.Get("index").Int(), event.Get("delta")
		if index < 0 || index >= int64(len(m.blocks)) {
			return llm.Broken("the stream adds to a block that it never began")
		}
		for i, field := range fields {
			m.blocks[index].added[i] = append(m.blocks[index].added[i], delta.Get(field.delta).Str...)
		}
	case "message_delta":
		m.end = event.Get("delta")
		m.count(event.Get("usage"))
	case "message_stop":
		m.stopped = true
	}
	return nil
}

// count takes each figure that is given, since they are totals so far.
func (m *message) count(usage gjson.Result) {
	if m.usage == nil && usage.IsObject() {
		m.usage = map[string]any{}
	}
	for name, value := range usage.Map() {
		if value.Type != gjson.Null {
			m.usage[name] = value.Value()
		}
	}
}

// document is the message as it would have come whole, but that input which is not JSON stays as a string.
func (m *message) document() []byte {
	content := make([]string, len(m.blocks))
	for i, b := range m.blocks {
		content[i] = b.start
		for j, field := range fields {
			if added := string(b.added[j]); added != "" && field.block == "input" && gjson.Valid(added) {
				content[i], _ = sjson.SetRaw(content[i], field.block, added) // which fails only for a bad path
			} else if added != "" {
				content[i] = llm.Amend(content[i], field.block, gjson.Get(b.start, field.block).Str+added)
			}
		}
	}
	raw := func(of gjson.Result, field string) string { return cmp.Or(of.Get(field).Raw, "null") }
	return fmt.Appendf(nil, `{"id":%s,"model":%s,"content":[%s],"stop_reason":%s,"stop_details":%s,"usage":%s}`,
		raw(m.start, "id"), raw(m.start, "model"), strings.Join(content, ","), raw(m.end, "stop_reason"), raw(m.end, "stop_details"), record.Encode(m.usage))
}
