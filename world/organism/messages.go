package organism

import "luca/world"

// The tools, beside world.EndTool.
const (
	ToolInfo       = "get_organism_info"
	ToolExperiment = "run_experiment"
	ToolNextTask   = "get_next_prediction_task"
	ToolPredict    = "submit_prediction"
	ToolDiagnose   = "submit_malfunction_hypothesis"
	ToolRescue     = "test_rescue"
	ToolHypothesis = "submit_hypothesis"
	ToolNetwork    = "submit_network"
)

// Readings maps a phenotype's label to its value.
type Readings map[string]float64

// Interventions maps a gene's name or a signal's label to a verb.
type Interventions map[string]Verb

// Experiment is the arguments of ToolExperiment and ToolRescue, and how they are read.
type Experiment struct {
	Interventions Interventions `json:"interventions"`
}

// Prediction is the arguments of ToolPredict, and how they are read.
type Prediction struct {
	TaskID     string   `json:"task_id"`
	Prediction Readings `json:"prediction"`
}

// Diagnosis is the arguments of ToolDiagnose, and how they are read.
type Diagnosis struct {
	Target string    `json:"target_name"`
	Type   FaultType `json:"malfunction_type"`
}

// Network is the arguments of ToolNetwork, and how they are read.
type Network struct {
	Edges []Edge `json:"edges"`
}

// Edge claims that a phenotype reads a gene.
type Edge struct {
	Gene      string `json:"gene"`
	Phenotype string `json:"phenotype"`
	Direction string `json:"direction"` // Activates or Inhibits
}

// Info is the result of ToolInfo.
type Info struct {
	OrganismID      string           `json:"organism_id"`
	GeneNames       []string         `json:"gene_names"`
	Signals         []SignalInfo     `json:"signals"`
	Phenotypes      []string         `json:"observable_phenotypes"`
	Baseline        Readings         `json:"baseline_phenotypes"` // noiseless
	HealthyRanges   map[string]Range `json:"healthy_phenotype_ranges,omitzero"`
	Aberrant        []string         `json:"aberrant_phenotypes,omitzero"`
	BudgetRemaining int              `json:"budget_remaining"`
	BudgetTotal     int              `json:"budget_total"`
}

// SignalInfo is what agents know of a signal.
type SignalInfo struct {
	Label string `json:"label"`
	Mode  string `json:"mode"`
}

// The statuses of a measurement.
const (
	Converged       = "converged"
	MaxStepsReached = "max_steps_reached"
)

// Status is that of a measurement that did, or did not, settle.
func Status(settled bool) string {
	if settled {
		return Converged
	}
	return MaxStepsReached
}

// Measurement is the result of ToolExperiment.
type Measurement struct {
	Phenotypes      Readings `json:"phenotypes"`
	Status          string   `json:"status"`
	BudgetRemaining int      `json:"budget_remaining"`
}

// RescueReading is the result of ToolRescue. All of it follows from the noisy measurement.
type RescueReading struct {
	Measurement
	InHealthyRange   map[string]bool `json:"phenotype_in_healthy_range"`
	RestoredFraction float64         `json:"restored_fraction"`
	MSEVsHealthy     float64         `json:"mse_vs_healthy"`
}

// Measured returns what was done and what was read, if a reply is to an experiment or a rescue.
func Measured(reply world.Reply) (interventions Interventions, reading Readings, ok bool) {
	experiment, _ := reply.Read.(Experiment)
	switch result := reply.Result.(type) {
	case Measurement:
		return experiment.Interventions, result.Phenotypes, true
	case RescueReading:
		return experiment.Interventions, result.Phenotypes, true
	}
	return nil, nil, false
}

// NextTask is the result of ToolNextTask: a task, or Done.
type NextTask struct {
	*PosedTask
	Done bool `json:"done,omitzero"`
	// Unanswered repeats, with Done, the tasks that still await a prediction.
	Unanswered []PosedTask `json:"unanswered,omitzero"`
}

// PosedTask is a task as an agent sees it.
type PosedTask struct {
	TaskID          string               `json:"task_id"`
	Interventions   map[string]TypedVerb `json:"interventions"`
	PhenotypeLabels []string             `json:"phenotype_labels"`
	TasksRemaining  int                  `json:"tasks_remaining"` // not yet revealed
}

// TypedVerb is a verb as the paper's interface spells it.
type TypedVerb struct {
	Type Verb `json:"type"`
}

// Receipt is the result of each tool that submits something.
type Receipt struct {
	Stored bool   `json:"stored"`
	Note   string `json:"note,omitzero"`
	// Accuracy and TruePhenotypes follow a prediction, under published rules alone.
	Accuracy       *float64 `json:"accuracy,omitzero"`
	TruePhenotypes Readings `json:"true_phenotypes,omitzero"`
}

// Truth is what an ended episode reveals.
type Truth struct {
	Fault *TrueFault `json:"fault,omitzero"`
	// Alternatives is nil where they are not counted.
	Alternatives *int       `json:"alternatives,omitzero"`
	Tasks        []TrueTask `json:"tasks"`
}

// TrueFault names the fault.
type TrueFault struct {
	Target string    `json:"target"`
	Type   FaultType `json:"type"`
}

// TrueTask is a task with its answer.
type TrueTask struct {
	TaskID        string        `json:"task_id"`
	Interventions Interventions `json:"interventions"`
	Phenotypes    Readings      `json:"phenotypes"`
	// AlreadyMeasured flags a task that the agent had run, for which no spare was left.
	AlreadyMeasured bool `json:"already_measured,omitzero"`
}
