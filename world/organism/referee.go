package organism

import (
	"slices"

	"luca/world"
)

// A Referee is an episode without the JSON, as far as a diagnosis needs. Every
// episode that this world opens is one, and its tools call these methods. An
// error is a refusal.
type Referee interface {
	world.Episode
	// Info is the result of ToolInfo.
	Info() Info
	// Targets lists what Info names: its genes, then its signals.
	Targets() []Target
	// Run spends one measurement on doses that are in the order of their targets,
	// each with a verb that applies. It keeps them.
	Run(doses []Dose) (reading Profile, settled bool, err error)
	// Diagnose commits to a fault.
	Diagnose(fault Fault) error
	// Reveal ends the episode with just its scores and its fault, which is nil in health.
	Reveal() (world.Scores, *Fault)
}

func (e *episode) Targets() []Target {
	targets := make([]Target, 0, len(e.in.Genes)+len(e.in.Signals))
	for i := range cap(targets) {
		if i >= len(e.in.Genes) || !e.in.Genes[i].Latent {
			targets = append(targets, Target(i))
		}
	}
	return targets
}

func (e *episode) Run(doses []Dose) (reading Profile, settled bool, err error) {
	trial, err := e.spend(doses, &e.experiments)
	return trial.Reading, trial.Settled, err
}

// spend measures the doses, if the rules allow, and adds the trial to log.
func (e *episode) spend(doses []Dose, log *[]Trial) (Trial, error) {
	if e.Spent() >= e.config.Budget {
		return Trial{}, refusal("the budget is spent, so nothing more can be measured. Submit your answers, then call %s", world.EndTool)
	}
	for i, p := range e.revealed {
		if p.answer == nil && e.config.Rules.Sealed {
			return Trial{}, refusal("nothing can be measured while %s is unanswered. Answer it with %s first", taskID(i), ToolPredict)
		}
		if p.answer == nil && slices.Equal(doses, e.tasks[i].Doses[:]) {
			return Trial{}, refusal("this combination is held out as %s. Answer it with %s first", taskID(i), ToolPredict)
		}
	}
	trial := e.instrument.Measure(doses)
	*log = append(*log, trial)
	return trial, nil
}

func (e *episode) Diagnose(fault Fault) error {
	err := e.mayDiagnose()
	if err == nil {
		e.diagnosis, e.spentAtDiagnosis = &fault, e.Spent()
	}
	return err
}

func (e *episode) mayDiagnose() error {
	switch {
	case !e.config.Diagnose:
		return refusal("this episode asks for no diagnosis")
	case e.diagnosis != nil:
		return refusal("you have committed to a diagnosis, which cannot be changed")
	}
	return nil
}

func (e *episode) Reveal() (world.Scores, *Fault) { return e.scores(), e.in.Fault }

func refusal(format string, args ...any) error {
	return world.Refuse(format, args...).Result.(world.Refusal)
}
