package store

import (
	"bytes"
	"encoding/json"

	"github.com/tidwall/gjson"
)

// decodeNumbers is json.Unmarshal for an object of numbers. Decoding these is
// most of the cost of a large report, and gjson takes a third of the time.
func decodeNumbers(text []byte, into *map[string]float64) error {
	object := gjson.ParseBytes(text)
	plain := object.IsObject() && gjson.ValidBytes(text)
	if plain {
		*into = make(map[string]float64, bytes.Count(text, []byte(":"))+1)
		object.ForEach(func(name, value gjson.Result) bool {
			(*into)[name.Str], plain = value.Num, value.Type == gjson.Number
			return plain
		})
	}
	if !plain {
		return json.Unmarshal(text, into) // null, or damage for it to describe
	}
	return nil
}

// decodeOptional is json.Unmarshal, without its cost for the many columns that hold nothing.
func decodeOptional(text []byte, into any) error {
	if text == nil || string(text) == "null" {
		return nil
	}
	return json.Unmarshal(text, into)
}
