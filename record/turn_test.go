package record

import (
	"fmt"
	"strings"
	"testing"
)

func TestEntriesComeInTheOrderOfPlay(t *testing.T) {
	own := func(tool string, after int) HarnessCall { return HarnessCall{Call: Call{Tool: tool}, After: after} }
	for want, turns := range map[string][]Turn{
		"a1 b2 c3":                   nil,
		"turn1 turn2 a1 b2 c3":       {{}, {Calls: 2}},
		"turn1 a1 b2 c3 turn2":       {{Calls: 9}, {Calls: -1}},
		"turn1 x a1 y z b2 turn2 c3": {{Calls: 2, HarnessCalls: []HarnessCall{own("x", 0), own("y", 1), own("z", 1)}}, {Calls: 1}},
		"turn1 a1 x turn2 y b2 c3":   {{Calls: 1, HarnessCalls: []HarnessCall{own("x", 7)}}, {HarnessCalls: []HarnessCall{own("y", 0)}}},
	} {
		var got []string
		for _, e := range (&Transcript{Calls: []Call{{Tool: "a"}, {Tool: "b"}, {Tool: "c"}}, Turns: turns}).Entries() {
			switch {
			case e.Turn != nil:
				got = append(got, fmt.Sprint("turn", e.Number))
			case e.Harness:
				got = append(got, e.Call.Tool)
			default:
				got = append(got, fmt.Sprint(e.Call.Tool, e.Number))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
