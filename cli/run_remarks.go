package cli

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"luca/agent/llm"
	"luca/record"
)

// reasonsShown bounds the reasons for skipping that are listed.
const reasonsShown = 5

// runRemarks is what a reader of the leaderboard should know besides.
type runRemarks struct {
	spent  record.Usage            // the study's total, as it was printed
	priced func(agent string) bool // reports whether the run has prices for it

	agents  map[string]*agentRemarks
	skips   []string        // an episode for each reason
	reasons map[string]bool // of those
	skipped int
	crashes crashes
}

type agentRemarks struct {
	endings, incidents map[string]int
	unpriced           bool
}

// gather takes note of the summaries as they pass.
func (r *runRemarks) gather(summaries iter.Seq2[*record.Summary, error]) iter.Seq2[*record.Summary, error] {
	return func(yield func(*record.Summary, error) bool) {
		*r = runRemarks{spent: r.spent, priced: r.priced, agents: map[string]*agentRemarks{}, reasons: map[string]bool{}, crashes: crashes{survived: map[string]bool{}}}
		for s, err := range summaries {
			if err == nil {
				r.note(s)
				r.crashes.note(s)
			}
			if !yield(s, err) {
				return
			}
		}
	}
}

func (r *runRemarks) note(s *record.Summary) {
	if r.agents[s.Label()] == nil {
		r.agents[s.Label()] = &agentRemarks{endings: map[string]int{}, incidents: map[string]int{}}
	}
	a := r.agents[s.Label()]
	for kind, n := range s.Meta.Incidents {
		a.incidents[kind] += n
	}
	if u := cmp.Or(s.Meta.Estimate, s.Meta.Usage); u != nil && u.Tokens() > 0 && u.Cost == nil {
		a.unpriced = true
	}
	if s.Status == record.Skipped {
		r.skipped++
		if !r.reasons[s.Detail] && len(r.skips) < reasonsShown {
			r.reasons[s.Detail], r.skips = true, append(r.skips, episodeName(s)+": "+strings.TrimPrefix(s.Detail, "skipped: "))
		}
	} else if s.Status == record.Scored && s.Ending != record.EndingFinished && (s.Ending != record.EndingStopped || s.Detail != "") {
		a.endings[s.Ending]++
	}
}

func (r *runRemarks) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.agents)) {
		a := r.agents[name]
		remark := func(applies bool, words string) {
			if applies {
				fmt.Fprintf(&text, "%s: %s\n", name, words)
			}
		}
		remark(len(a.endings) > 0, "ended early, and scored on what was done: "+counts(a.endings))
		remark(a.endings[record.EndingContextLimit] > 0, "if its server's context length can be raised, do so, and play again under a new --agent-version")
		remark(a.endings[record.EndingOutputLimit] > 0, "--max-output-tokens gives its replies more room")
		remark(a.endings[record.EndingMalformedCalls] > 0, "if its server's tool-call parser is at fault, mend that, and play again under a new --agent-version")
		remark(len(a.incidents) > 0, "incidents: "+counts(a.incidents))
		remark(a.incidents[llm.NoUsage] > 0, "some replies came without token counts, so the total includes estimates")
		switch {
		case !a.unpriced:
		case r.priced(name):
			remark(true, "some of its episodes were stored without a cost, and the cost above counts them at today's prices")
		case r.spent.Cost != nil:
			remark(true, "the cost above leaves out its replies that had no price; --price-input and --price-output give one")
		default:
			remark(true, "its cost is unknown; --price-input and --price-output give it")
		}
	}
	if r.skipped > 0 {
		fmt.Fprintf(&text, "%d skipped, such as\n  %s\n", r.skipped, strings.Join(r.skips, "\n  "))
	}
	return text.String()
}

func counts(byKind map[string]int) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(byKind)) {
		parts = append(parts, fmt.Sprintf("%s %d", kind, byKind[kind]))
	}
	return strings.Join(parts, ", ")
}
