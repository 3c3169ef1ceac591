package record_test

import (
	"slices"
	"testing"

	"luca/record"
)

func TestParseSeeds(t *testing.T) {
	for text, want := range map[string][]int64{
		"7":                {7},
		"0-2,42":           {0, 1, 2, 42},
		" 5 - 6 , 1-5, 3":  {1, 2, 3, 4, 5, 6},
		"9007199254740991": {record.MaxSeed},
		"":                 nil, "3-1": nil, "-1": nil, "1-": nil, "1,,2": nil, "0..9": nil, "1-2-3": nil, "0--0": nil, "9007199254740992": nil,
	} {
		seeds, err := record.ParseSeeds(text)
		if got := slices.Collect(seeds.All()); !slices.Equal(got, want) || (err != nil) != (want == nil) || seeds.Len() != int64(len(want)) {
			t.Errorf("%q gives %v and %v, want %v", text, got, err, want)
		}
	}
}
