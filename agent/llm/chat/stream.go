package chat

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"

	"github.com/tidwall/gjson"

	"luca/agent/llm"
)

// An object is put together from the pieces that a stream sends of it.
type object map[string]any

// growing is the text of a field that comes in pieces.
type growing []byte

func (g growing) MarshalText() ([]byte, error) { return g, nil }

var grows = map[string]bool{"content": true, "reasoning": true, "reasoning_content": true, "refusal": true, "arguments": true}

// add takes in a piece, but for the lists in it whose items the caller matches up.
func (o object) add(piece gjson.Result) {
	piece.ForEach(func(key, value gjson.Result) bool {
		switch name := key.Str; {
		case value.Type == gjson.Null, name == "index", name == "choices", name == "delta", name == "tool_calls":
		case value.Type == gjson.String && grows[name]:
			sofar, _ := o[name].(growing)
			o[name] = append(sofar, value.Str...)
		case name == "function":
			if o[name] == nil {
				o[name] = object{}
			}
			o[name].(object).add(value)
		case value.IsArray():
			items, _ := o[name].([]json.RawMessage)
			for _, item := range value.Array() {
				items = append(items, json.RawMessage(item.Raw))
			}
			o[name] = items
		case value.Raw != `""`:
			o[name] = json.RawMessage(value.Raw)
		}
		return true
	})
}

// receiveStream returns the completion as it would have come whole.
func receiveStream(body io.Reader) ([]byte, error) {
	whole, choice, message := object{}, object{}, object{}
	var calls []object
	type open struct {
		object
		id string
	}
	byIndex := map[int64]open{}
	err := llm.Events(body, func(chunk gjson.Result) error {
		if !chunk.IsObject() {
			return nil // the closing [DONE]
		} else if !gjson.Valid(chunk.Raw) {
			return llm.Broken("the stream has an event that is not JSON: %.200q", chunk.Raw)
		} else if chunk.Get("error").Type != gjson.Null {
			return llm.Classify(http.StatusOK, nil, chunk.Raw)
		}
		delta := chunk.Get("choices.0.delta")
		whole.add(chunk)
		choice.add(chunk.Get("choices.0"))
		message.add(delta)
		for _, piece := range delta.Get("tool_calls").Array() {
			// Some servers give every call the same index or none, so a new id starts a call too.
			index, id := piece.Get("index").Int(), piece.Get("id").Str
			if call := byIndex[index]; call.object == nil || id != "" && call.id != "" && id != call.id {
				byIndex[index] = open{object{}, id}
				calls = append(calls, byIndex[index].object)
			}
			byIndex[index].add(piece)
		}
		return nil
	})
	if err != nil || choice["finish_reason"] == nil {
		return nil, cmp.Or(err, llm.ErrStreamCut)
	}
	whole["choices"], choice["message"], message["tool_calls"] = []object{choice}, message, calls
	return json.Marshal(whole)
}
