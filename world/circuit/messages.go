package circuit

// The tools, beside world.EndTool.
const (
	ToolObserve    = "observe_initial"
	ToolExperiment = "run_experiment"
	ToolPredict    = "submit_prediction" // whose result is world.Ended
)

// The scores, beside world.Composite, which equals the reward.
const (
	ScoreReward = "reward"
	ScoreRMSE   = "rmse" // absent if nothing was predicted
)

// Experiment is the arguments of ToolExperiment, and how they are read.
type Experiment struct {
	ActionID string `json:"action_id"`
}

// Prediction is the arguments of ToolPredict, and how they are read.
type Prediction struct {
	Prediction Matrix `json:"prediction"`
}

// Action is an experiment on offer.
type Action struct {
	ID            string `json:"id"`
	Label         string `json:"label"`
	Query         Query  `json:"query"`
	Cost          int    `json:"cost"`
	MaxReplicates int    `json:"max_replicates"`
}

// Observation is one noisy reading of x and y.
type Observation struct {
	Query    Query `json:"query"`
	Values   Pair  `json:"values"`
	NoiseStd Pair  `json:"noise_std"`
}

// Info is the result of ToolObserve.
type Info struct {
	Model           string             `json:"model"`
	Prior           string             `json:"prior"`
	Scoring         string             `json:"scoring"`
	Outputs         [2]string          `json:"outputs"`
	NoiseStd        Pair               `json:"noise_std"`
	Experiments     [NumActions]Action `json:"experiments"`
	Queries         [NumQueries]Query  `json:"prediction_queries"`
	Shape           [2]int             `json:"prediction_shape"`
	Initial         [1]Observation     `json:"initial_observations"`
	Budget          int                `json:"budget"`
	BudgetRemaining int                `json:"budget_remaining"`
}

// Measurement is the result of ToolExperiment.
type Measurement struct {
	Observation
	BudgetRemaining int `json:"budget_remaining"`
}

// Truth is what an ended episode reveals.
type Truth struct {
	Coefficients Circuit `json:"coefficients"`
	Targets      Matrix  `json:"targets"` // in the order of Queries
}
