package record_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"luca/record"
)

// The first release stored its audits so.
const storedAudit = `{"version":1,"gaps":{"diagnosis":{"agent":0,"reader":0,"reference":1},"prediction":{"agent":0.5,"reader":1,"reference":1}},` +
	`"diagnosis":"evidence_lacking","failures":{"rescue_without_diagnosis":true},"prior_belief":0.02,"belief_at_diagnosis":0.25,` +
	`"other_tasks":true,"mean_gain_bits":1.5,"mean_best_bits":2,"steps":[{"call":1,"gain_bits":1.5,"best_bits":2,"belief":0.25}]}`

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestAStoredAuditKeepsEveryField(t *testing.T) {
	again := string(record.Encode(decode[*record.Audit](t, storedAudit)))
	if !reflect.DeepEqual(decode[any](t, again), decode[any](t, storedAudit)) {
		t.Errorf("got %s", again)
	}
}

func TestAStoredAuditWithAnInferenceGapDidNotLackEvidence(t *testing.T) {
	audit := decode[record.Audit](t, strings.Replace(storedAudit, `"reader":0`, `"reader":1`, 1))
	if got := audit.Verdicts["diagnosis"]; got != (record.Verdict{Name: record.EvidenceUnderused, Belief: 0.25}) {
		t.Errorf("got %+v", got)
	}
}

func TestVerdictsFollowTheGap(t *testing.T) {
	for _, c := range []struct {
		agent, reader, belief float64
		want                  string
	}{
		{1, 1, 0.9, record.Supported}, {1, 1, 0.8, record.Lucky}, {1, 0, 0.1, record.Lucky},
		{0, 1, 0.9, record.EvidenceIgnored}, {0.5, 1, 0.95, record.EvidenceIgnored},
		{0, 1, 0.89, record.EvidenceUnderused}, {0.5, 1, 0.3, record.EvidenceUnderused}, {0, 0.5, 0.2, record.EvidenceUnderused},
		{0, 0, 0.3, record.EvidenceLacking}, {0.5, 0.5, 0.3, record.EvidenceLacking}, {0.5, 0, 0.1, record.EvidenceLacking},
	} {
		if got := (record.Gap{Agent: c.agent, Reader: c.reader}).Verdict(c.belief); got.Name != c.want || got.Meaning() == "" {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
