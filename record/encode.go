package record

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// Encode writes a value as JSON, leaving <, > and & as they are. It is for our
// own types, whose encoding cannot fail, and panics if it does.
func Encode(value any) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(text.Bytes(), []byte("\n"))
}

// Export writes the record as users get it by any route, with all its settings repeated at the top level,
// numbers and booleans unquoted, which makes each a data frame's column.
func (r *Record) Export() json.RawMessage {
	exported := *r
	exported.Calls = slices.Clone(r.Calls)
	for i, call := range r.Calls {
		exported.Calls[i] = call.portable()
	}
	text, settings := ValidUnicode(Encode(&exported)), r.AllSettings()
	text = text[:len(text)-1]
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if name == "budget" {
			continue // the group has its own
		}
		value := json.RawMessage(settings[name])
		if !json.Valid(value) {
			value = Encode(settings[name])
		}
		text = append(append(append(append(text, ','), Encode(name)...), ':'), value...)
	}
	return append(text, '}')
}
