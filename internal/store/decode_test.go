package store

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"luca/record"
)

func TestTranscriptsAreCodedAsTheStandardLibraryHasThem(t *testing.T) {
	raw := rapid.Map(rapid.SampledFrom([]string{"null", "-1.5e3", `"a \" <b>"`, `{"calls":[{"tool":"\ud83e"}]}`, "[1,\n 2]", "true"}),
		func(text string) json.RawMessage { return json.RawMessage(text) })
	// Every field is drawn, so that one which is added to a call cannot be missed.
	transcripts := rapid.MakeCustom[record.Transcript](rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
		reflect.TypeFor[json.RawMessage](): rapid.OneOf(raw, rapid.Just[json.RawMessage](nil)).AsAny(),
		reflect.TypeFor[[]record.Turn]():   rapid.Just([]record.Turn{{Text: `"calls":[]`}}).AsAny(),
	}})
	rapid.Check(t, func(t *rapid.T) {
		transcript := transcripts.Draw(t, "transcript")
		text := encodeTranscript(transcript)
		if want := record.Encode(transcript); string(text) != string(want) {
			t.Fatalf("got %s, not %s", text, want)
		}
		text = text[:len(text)-rapid.SampledFrom([]int{0, 0, 1, len(text) / 2}).Draw(t, "cut")]
		var got, want record.Transcript
		failed, shouldFail := decodeTranscript(text, &got) != nil, json.Unmarshal(text, &want) != nil
		if failed != shouldFail || !failed && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, not %+v", got, want)
		}
	})
}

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
