// Package toolargs reads a tool call's arguments as models really write them.
// It forgives a spelling that has one meaning, and refuses anything that would
// be left unread.
package toolargs

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Value is a piece of a call's arguments.
type Value = gjson.Result

// Parse reads arguments as an object. Nothing at all, or null, is the empty object.
func Parse(arguments json.RawMessage) (Value, error) {
	text := strings.TrimSpace(string(arguments))
	if text == "" || text == "null" {
		text = "{}"
	}
	if json.Valid([]byte(text)) {
		v := Unwrap(gjson.Parse(text))
		if v.IsObject() {
			return v, nil
		} else if v.Type == gjson.String {
			text = v.Str // which is how text that was not JSON arrives
		}
	}
	if strings.HasPrefix(text, "{") {
		return Value{}, fmt.Errorf("the arguments must be one JSON object, and %s is not valid JSON: check its quotes, commas and brackets", Quote(text))
	}
	return Value{}, fmt.Errorf("the arguments must be one JSON object, not %s", Quote(text))
}

// Unwrap decodes a list or an object that was sent inside a string.
func Unwrap(v Value) Value {
	if v.Type == gjson.String && json.Valid([]byte(v.Str)) {
		if inner := gjson.Parse(v.Str); inner.Type == gjson.JSON {
			return inner
		}
	}
	return v
}

// A Field lists the accepted names of one argument, the advertised one first.
type Field []string

// Has reports whether key is one of the field's names, in any letter case.
func (f Field) Has(key string) bool {
	key = strings.TrimSpace(key)
	return slices.ContainsFunc(f, func(name string) bool { return strings.EqualFold(name, key) })
}

// In reports whether an object holds the field.
func (f Field) In(object Value) (found bool) {
	object.ForEach(func(key, _ Value) bool {
		found = f.Has(key.Str)
		return !found
	})
	return found
}

// Fields returns the value of each field, in order. The object must hold each
// of them once, and nothing else.
func Fields(object Value, fields ...Field) ([]Value, error) {
	if !object.IsObject() {
		return nil, fmt.Errorf("%s is not an object", Quote(object.Raw))
	}
	values := make([]Value, len(fields))
	err := Each(object, func(key string, value Value) error {
		i := slices.IndexFunc(fields, func(f Field) bool { return f.Has(key) })
		switch {
		case i < 0:
			return fmt.Errorf("the field %s is not expected here", Quote(key))
		case values[i].Exists() && values[i].Raw != value.Raw:
			return fmt.Errorf("%q is given twice", fields[i][0])
		}
		values[i] = value
		return nil
	})
	for i, value := range values {
		if err == nil && !value.Exists() {
			err = fmt.Errorf("%q is missing", fields[i][0])
		}
	}
	return values, err
}

// Each visits an object's members, repeated keys included, or a list's items,
// until visit fails.
func Each(container Value, visit func(key string, value Value) error) (err error) {
	container.ForEach(func(key, value Value) bool {
		err = visit(key.Str, value)
		return err == nil
	})
	return err
}

// Text reads a string, without the space around it.
func Text(v Value, what string) (string, error) {
	if v.Type != gjson.String {
		return "", fmt.Errorf("%s must be a string, not %s", what, Quote(v.Raw))
	}
	return strings.TrimSpace(v.Str), nil
}

// Number reads a finite number, which may be in quotes.
func Number(v Value) (float64, error) {
	text := v.Raw
	if v.Type == gjson.String {
		text = strings.TrimSpace(v.Str)
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0, errors.New(Quote(text) + " is not a finite number")
	}
	return n, nil
}

// Quote shows the start of what an agent sent, for use in a refusal.
func Quote(text string) string { return fmt.Sprintf("%.80q", text) }
