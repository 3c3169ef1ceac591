package pathway

// The tools, beside world.EndTool.
const (
	ToolInfo   = "get_pathway_info"
	ToolRun    = "run_experiments"
	ToolCheck  = "check_model"
	ToolSubmit = "submit_model" // whose result is world.Ended
)

// The scores, beside world.Composite and world.Earned, which equal ScoreEffects.
const (
	ScoreEffects = "effects"
	ScoreSolved  = "solved"
	ScoreWiring  = "wiring"
)

// Info is the result of ToolInfo.
type Info struct {
	Genes           []string `json:"genes"`
	Signals         []string `json:"signals"`
	Readable        []string `json:"readable"`
	Holds           int      `json:"holds"`
	Noise           float64  `json:"noise"`
	Feedback        float64  `json:"feedback,omitzero"`
	FromFile        bool     `json:"from_file,omitzero"`
	BudgetRemaining int      `json:"budget_remaining"`
	RoundsRemaining int      `json:"rounds_remaining"`
}

// An Experiment names the signals that are on and the genes that are held.
type Experiment struct {
	On  []string `json:"on"`
	Off []string `json:"off"`
}

// Plate is the arguments of ToolRun, and how they are read: one round's experiments.
type Plate struct {
	Experiments []Experiment `json:"experiments"`
}

// A Result is one experiment's readings. A readable gene that was not held, and
// is in neither list, read off.
type Result struct {
	Number  int        `json:"experiment"` // from 1, through the whole episode
	Set     Experiment `json:"set"`
	On      []string   `json:"on"`
	Cycling []string   `json:"cycling"`
}

// Round is the result of ToolRun.
type Round struct {
	Results         []Result `json:"results"`
	BudgetRemaining int      `json:"budget_remaining"`
	RoundsRemaining int      `json:"rounds_remaining"`
}

// A Rule is one gene's rule, as text.
type Rule struct {
	Gene string `json:"gene"`
	Rule string `json:"rule"`
}

// Model is the arguments of ToolCheck and ToolSubmit, and how they are read.
type Model struct {
	Rules []Rule `json:"rules"`
}

// Check is the result of ToolCheck.
type Check struct {
	Readings       int             `json:"readings"`
	Contradicted   int             `json:"contradicted"`
	FromNoise      float64         `json:"expected_from_noise"`
	Contradictions []Contradiction `json:"contradictions"`
}

// A Contradiction lists the experiments in which a gene's reading differs from
// the model's, under what the model gives.
type Contradiction struct {
	Gene         string `json:"gene"`
	ModelOn      []int  `json:"model_on,omitempty"`
	ModelOff     []int  `json:"model_off,omitempty"`
	ModelCycling []int  `json:"model_cycling,omitempty"`
}

// Wiring is a network's rules, with the edges on which they really depend.
type Wiring struct {
	Rules []Rule `json:"rules"` // a gene that has none is off
	Edges []Edge `json:"edges"`
}

// Truth is what an ended episode reveals.
type Truth struct {
	Genes    []string `json:"genes"`
	Signals  []string `json:"signals"`
	Readable []string `json:"readable"`
	Wiring
	// FileNames gives the file's own name for each invented one.
	FileNames map[string]string `json:"file_names,omitempty"`
	// Submitted is the agent's model, if it gave one.
	Submitted *Wiring `json:"submitted,omitempty"`
}
