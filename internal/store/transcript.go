package store

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"luca/record"
)

// A transcript is mostly its calls, whose parts are JSON already. The standard
// library would parse each of them again, at a tenth of the cost of a whole
// episode, so they are spliced in and out.

// encodeTranscript gives what record.Encode would.
func encodeTranscript(t record.Transcript) []byte {
	if len(t.Calls) == 0 {
		return record.Encode(t)
	}
	calls := make([]byte, 0, record.Size(t.Calls...)+64*len(t.Calls))
	for _, call := range t.Calls {
		calls = append(append(calls, `,{"tool":`...), record.Encode(call.Tool)...)
		calls = appendCompact(append(calls, `,"arguments":`...), call.Arguments)
		if len(call.Read) > 0 {
			calls = appendCompact(append(calls, `,"read":`...), call.Read)
		}
		calls = appendCompact(append(calls, `,"result":`...), call.Result)
		if call.Refused {
			calls = append(calls, `,"refused":true`...)
		}
		calls = append(calls, '}')
	}
	calls[0], t.Calls = '[', nil
	text, _ := sjson.SetRawBytes(record.Encode(t), "calls", append(calls, ']')) // which fails only for a bad path
	return text
}

func appendCompact(text []byte, value json.RawMessage) []byte {
	if len(value) == 0 || bytes.ContainsAny(value, " \t\r\n") {
		value = record.Encode(value)
	}
	return append(text, value...)
}

// decodeTranscript is json.Unmarshal for what encodeTranscript gave. The calls share the text's memory.
func decodeTranscript(text []byte, into *record.Transcript) error {
	calls := gjson.GetBytes(text, "calls")
	if !calls.IsArray() || !gjson.Valid(calls.Raw) {
		return json.Unmarshal(text, into) // null, or damage for it to describe
	}
	rest := slices.Concat(text[:calls.Index], []byte("[]"), text[calls.Index+len(calls.Raw):])
	if err := json.Unmarshal(rest, into); err != nil {
		return err
	}
	for _, fields := range calls.ForEach {
		var call record.Call
		for name, value := range fields.ForEach {
			raw := slices.Clip(text[value.Index : value.Index+len(value.Raw)])
			switch name.Str {
			case "tool":
				call.Tool = strings.Clone(value.Str)
			case "arguments":
				call.Arguments = raw
			case "read":
				call.Read = raw
			case "result":
				call.Result = raw
			case "refused":
				call.Refused = value.Bool()
			}
		}
		into.Calls = append(into.Calls, call)
	}
	return nil
}
