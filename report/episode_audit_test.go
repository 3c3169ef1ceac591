package report

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"luca/record"
)

func TestEpisodeAudit(t *testing.T) {
	r := &record.Record{Summary: record.Summary{Group: &record.Group{}}, Transcript: record.Transcript{Calls: []record.Call{
		{}, {Read: json.RawMessage("{\"interventions\":{\"G1\":\"BLOCK\",\"\x1b[2J\":\"BOOST\"}}")},
	}}}
	if got := EpisodeAudit(r); got != "" {
		t.Errorf("without an audit, got %q", got)
	}
	r.Audit = &record.Audit{
		Gaps:     map[string]record.Gap{"diagnosis": {Agent: 0, Reader: 1, Reference: 0.5}},
		Verdicts: map[string]record.Verdict{"diagnosis": {Name: record.EvidenceIgnored, Belief: 0.95}}, Prior: new(0.02),
		Failures: map[string]bool{"signal_test_unused": true, "rescue_without_diagnosis": false},
		Steps:    []record.Step{{Call: 1, Gain: 1.5, Best: 2.25, Belief: new(0.95)}, {Call: 99}},
	}
	got := EpisodeAudit(r)
	for _, want := range []string{
		`design gap -0\.500, inference gap \+1\.000`, `(?s)evidence ignored.*0\.020 to 0\.950`, `signal test unused`,
		`2 +G1 BLOCK, \\x1b\[2J BOOST +1\.50 +2\.25 +0\.950`, `no proven ceiling`,
	} {
		if !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("no %s in:\n%s", want, got)
		}
	}
	if strings.Contains(got, "rescue without") {
		t.Errorf("a failure that did not occur is in:\n%s", got)
	}
}

func TestATranscriptKeepsTheOrderOfPlay(t *testing.T) {
	r := &record.Record{Summary: record.Summary{Group: &record.Group{Agent: "m", GivenLabel: "keen"}}, Transcript: record.Transcript{
		SystemPrompt: "Plan.", Calls: []record.Call{{Tool: "look"}, {Tool: "answer"}},
		Turns: []record.Turn{{Text: "first", Calls: 1, HarnessCalls: []record.HarnessCall{{Call: record.Call{Tool: "python"}, After: 1}}}, {Nudge: "Go on."}, {Calls: 1}},
	}}
	var text strings.Builder
	want := regexp.MustCompile(`(?s)keen.*System prompt\s+Plan\..*first.*1\. look.*Harness: python.*Go on\..*2\. answer`)
	if err := Transcript(&text, r); err != nil || !want.MatchString(text.String()) {
		t.Errorf("got %v and:\n%s", err, &text)
	}
}
