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

// Export writes the record as users get it. Each setting is repeated at the
// top level, numbers and booleans unquoted, which makes it a data frame's column.
func (r *Record) Export() json.RawMessage { return r.ExportWith(r.Settings) }

// ExportWith is Export with the given settings at the top level, so that they
// can include those that the record's own only imply.
func (r *Record) ExportWith(settings map[string]string) json.RawMessage {
	text := Encode(r)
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
