package record

// AuditCaveat belongs beside every figure that comes from an audit.
const AuditCaveat = "The reference is a strong approximation and no proven ceiling, so a gap can be negative. " +
	"It knows the organism's equations and prior, which an agent is told only under --disclose."

// Audit is a reference scientist's rereading of one episode.
type Audit struct {
	Version int `json:"version"` // of the reference
	// Gaps is keyed by score: prediction, diagnosis or reward.
	Gaps map[string]Gap `json:"gaps"`
	// Diagnosis is one of the verdicts below, or empty if none was asked.
	Diagnosis string `json:"diagnosis,omitempty"`
	// Failures says, for each failure mode that could have occurred, whether it did.
	Failures map[string]bool `json:"failures,omitempty"`
	// Prior is the belief in the true fault before any experiment.
	Prior *float64 `json:"prior_belief,omitempty"`
	// Belief is that at the diagnosis, or at the end if none was given.
	Belief *float64 `json:"belief_at_diagnosis,omitempty"`
	// OtherTasks says that the reference was set a different task, because it or
	// the agent had measured the first one.
	OtherTasks bool `json:"other_tasks,omitempty"`
	// Gain and Best are the means of the steps', and nil without a step.
	Gain  *float64 `json:"mean_gain_bits,omitempty"`
	Best  *float64 `json:"mean_best_bits,omitempty"`
	Steps []Step   `json:"steps,omitempty"`
}

// The verdicts on a diagnosis.
const (
	Supported       = "supported"        // right, and the evidence said so
	Lucky           = "lucky"            // right, without such evidence
	EvidenceIgnored = "evidence_ignored" // wrong, though the evidence gave the true fault Sufficient or more
	EvidenceLacking = "evidence_lacking" // wrong, without such evidence
)

// Sufficient is the belief in the true fault at which evidence counts as clear.
const Sufficient = 0.9

// The paper's failure modes.
const (
	RescueWithoutDiagnosis = "rescue_without_diagnosis"
	SignalTestUnused       = "signal_test_unused"
)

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
	// Belief is that in the true fault afterwards, where there is one.
	Belief *float64 `json:"belief,omitempty"`
}
