package record

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/tidwall/gjson"
)

// Audit is what a world's reference makes of one episode.
type Audit struct {
	Version int            `json:"version"` // of the reference
	Gaps    map[string]Gap `json:"gaps"`    // by score
	// Verdicts has one for each score whose answer is right or wrong. In JSON,
	// that on the score s is the two fields s and belief_at_s.
	Verdicts map[string]Verdict `json:"-"`
	// Failures says, for each of the world's failure modes that could have occurred, whether it did.
	Failures map[string]bool `json:"failures,omitempty"`
	// Prior is the belief in the true answer before any experiment, where there is one.
	Prior *float64 `json:"prior_belief,omitempty"`
	// OtherTasks says that the reference's own episode was scored against another
	// truth, as where a world replaces a question that has been measured.
	OtherTasks bool `json:"other_tasks,omitempty"`
	// Gain and Best are the means of the steps', and nil without a step.
	Gain  *float64 `json:"mean_gain_bits,omitempty"`
	Best  *float64 `json:"mean_best_bits,omitempty"`
	Steps []Step   `json:"steps,omitempty"`
}

// Gap holds one score three ways.
type Gap struct {
	Agent     float64 `json:"agent"`
	Reader    float64 `json:"reader"`    // the reference's, from the agent's experiments
	Reference float64 `json:"reference"` // the reference's, from its own
}

// Design is the score lost by the choice of experiments.
func (g Gap) Design() float64 { return g.Reference - g.Reader }

// Inference is the score lost in reading them.
func (g Gap) Inference() float64 { return g.Reader - g.Agent }

// Step is the worth of one measurement.
type Step struct {
	Call int     `json:"call"`      // its index in the record's calls
	Gain float64 `json:"gain_bits"` // information gained
	Best float64 `json:"best_bits"` // the most that the planner expected from any experiment
	// Belief is that in the true answer afterwards, where there is one.
	Belief *float64 `json:"belief,omitempty"`
	// Reader is what the reader's answer would earn afterwards, where the world works that out.
	Reader *float64 `json:"reader_score,omitempty"`
}

// A Verdict sets an answer against the evidence that the agent had for it.
type Verdict struct {
	Name   string
	Belief float64 // the reader's in the true answer, when the agent answered or else at the end
}

// The names of the verdicts.
const (
	Supported         = "supported"
	Lucky             = "lucky"
	EvidenceIgnored   = "evidence_ignored"
	EvidenceUnderused = "evidence_underused"
	EvidenceLacking   = "evidence_lacking"
)

// Sufficient is the belief in the true answer at which evidence counts as clear.
const Sufficient = 0.9

// VerdictNames lists the verdicts: those on a right answer, then those on a wrong one.
func VerdictNames() []string {
	return []string{Supported, Lucky, EvidenceIgnored, EvidenceUnderused, EvidenceLacking}
}

// Meaning puts the verdict in a sentence.
func (v Verdict) Meaning() string {
	return map[string]string{
		Supported:         "Right, and the evidence gave the truth 0.9 or more.",
		Lucky:             "Right, though the evidence gave the truth less than 0.9.",
		EvidenceIgnored:   "Wrong, though the evidence gave the truth 0.9 or more.",
		EvidenceUnderused: "Wrong, though the evidence favoured a better answer, short of 0.9.",
		EvidenceLacking:   "Wrong, and the reference did no better on the same evidence.",
	}[v.Name]
}

// Verdict judges an answer, which is right if it scored 1. A wrong one lacked
// evidence only if it has no inference gap.
func (g Gap) Verdict(belief float64) Verdict {
	name := EvidenceLacking
	switch right, evident := g.Agent == 1, belief >= Sufficient; {
	case right && evident:
		name = Supported
	case right:
		name = Lucky
	case evident:
		name = EvidenceIgnored
	case g.Inference() > 0:
		name = EvidenceUnderused
	}
	return Verdict{name, belief}
}

const beliefPrefix = "belief_at_"

// plainAudit is an Audit without its methods.
type plainAudit Audit

// MarshalJSON adds the verdicts' fields.
func (a Audit) MarshalJSON() ([]byte, error) {
	text, err := json.Marshal(plainAudit(a))
	for _, score := range slices.Sorted(maps.Keys(a.Verdicts)) {
		more, moreErr := json.Marshal(map[string]any{score: a.Verdicts[score].Name, beliefPrefix + score: a.Verdicts[score].Belief})
		if err != nil || moreErr != nil {
			return nil, errors.Join(err, moreErr)
		}
		text = append(append(text[:len(text)-1], ','), more[1:]...)
	}
	return text, err
}

// UnmarshalJSON reads the verdicts' fields too.
func (a *Audit) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, (*plainAudit)(a)); err != nil {
		return err
	}
	for score, gap := range a.Gaps {
		name := gjson.GetBytes(text, gjson.Escape(score))
		if name.Type != gjson.String {
			continue
		}
		verdict := Verdict{name.Str, gjson.GetBytes(text, gjson.Escape(beliefPrefix+score)).Num}
		// Audits that were stored before EvidenceUnderused existed count it as lacking.
		if verdict.Name == EvidenceLacking && gap.Verdict(verdict.Belief).Name == EvidenceUnderused {
			verdict.Name = EvidenceUnderused
		}
		if a.Verdicts == nil {
			a.Verdicts = map[string]Verdict{}
		}
		a.Verdicts[score] = verdict
	}
	return nil
}
