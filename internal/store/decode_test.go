package store

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"luca/record"
)

func TestNumbersDecodeAsTheStandardLibraryHasThem(t *testing.T) {
	agree := func(text []byte) bool {
		var got, want map[string]float64
		failed, shouldFail := decodeNumbers(text, &got) != nil, json.Unmarshal(text, &want) != nil
		return failed == shouldFail && (failed || reflect.DeepEqual(got, want))
	}
	for _, text := range []string{"null", "{}", "", `{"a":1`, `{"a":"1"}`, "[1]", `{"a":1}x`} {
		if !agree([]byte(text)) {
			t.Errorf("they differ on %s", text)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.MapOf(rapid.String(), rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64)).Draw(t, "numbers")
		if !agree(record.Encode(numbers)) {
			t.Fatal("they differ")
		}
	})
}
