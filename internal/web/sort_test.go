package web

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestARangeIsThatOfAWholeSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := rapid.SliceOfN(rapid.IntRange(0, 40), 0, 60).Draw(t, "items")
		to := rapid.IntRange(0, len(items)).Draw(t, "to")
		from := rapid.IntRange(0, to).Draw(t, "from")
		want := slices.Sorted(slices.Values(items))[from:to]
		sortRange(items, from, to, cmp.Compare)
		if !slices.Equal(items[from:to], want) {
			t.Fatalf("got %v, want %v", items[from:to], want)
		}
	})
}
