package record

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// MaxSeed is the largest seed, which JSON carries exactly in every language.
const MaxSeed = 1<<53 - 1

// Seeds is a set of seeds, as ordered and disjoint spans.
type Seeds []Span

// Span is an inclusive range of seeds.
type Span struct{ First, Last int64 }

// ParseSeeds reads a list such as "0-19,42".
func ParseSeeds(text string) (Seeds, error) {
	var spans, seeds Seeds
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, err1 := strconv.ParseInt(strings.TrimSpace(from), 10, 64)
		last, err2 := strconv.ParseInt(strings.TrimSpace(to), 10, 64)
		if err1 != nil || err2 != nil || first > last || last > MaxSeed || strings.Contains(to, "-") {
			return nil, fmt.Errorf("%.40q is not a seed or a rising range of them: write seeds from 0 to %d like 0-19,42", part, int64(MaxSeed))
		}
		spans = append(spans, Span{first, last})
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.First, b.First) })
	for _, span := range spans {
		if n := len(seeds) - 1; n >= 0 && span.First <= seeds[n].Last+1 {
			seeds[n].Last = max(seeds[n].Last, span.Last)
		} else {
			seeds = append(seeds, span)
		}
	}
	return seeds, nil
}

// Len counts the seeds.
func (s Seeds) Len() (n int64) {
	for _, span := range s {
		n += span.Last - span.First + 1
	}
	return n
}

// Contains reports whether the set holds a seed.
func (s Seeds) Contains(seed int64) bool {
	_, found := slices.BinarySearchFunc(s, seed, func(span Span, seed int64) int {
		return cmp.Compare(min(max(seed, span.First), span.Last), seed)
	})
	return found
}

// All yields the seeds in order.
func (s Seeds) All() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, span := range s {
			for seed := span.First; seed <= span.Last; seed++ {
				if !yield(seed) {
					return
				}
			}
		}
	}
}
