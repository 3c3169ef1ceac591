package plugin

import (
	"sync"

	"luca/agent"
	"luca/agent/bayes"
	"luca/audit"
	"luca/record"
	"luca/world"
	"luca/world/organism"
)

// The paper's failure modes, as an audit names them.
const (
	RescueWithoutDiagnosis = "rescue_without_diagnosis"
	SignalTestUnused       = "signal_test_unused"
)

var reference = agent.Builtin{Name: "bayes", Version: bayes.Version, Agent: bayes.Play}

// Reference implements audit.World.
func (World) Reference() audit.Reference {
	first := audit.Reference{
		Agent: reference, SwapsTasks: true, CPUDependent: true,
		NewAuditor: func(brief world.Brief, episode world.Episode) audit.Auditor { return newAuditor(brief, episode, false) },
		Caveat:     "It knows the organism's equations and prior, which an agent is told only under --disclose.",
	}
	current := first
	current.Revision, current.Previous = 1, &first
	current.NewAuditor = func(brief world.Brief, episode world.Episode) audit.Auditor { return newAuditor(brief, episode, true) }
	return current
}

// An auditor follows an agent through its episode. Wherever the agent answers,
// the reader answers too, from what had been seen by then.
type auditor struct {
	*bayes.Scientist // which reads just as the reference does, and gives the answers
	// valuer gives the beliefs and the bits. Where there is a fault to believe in, it is a second, steady scientist.
	valuer  func() *bayes.Scientist
	episode world.Episode
	labels  []string
	// truth is for judging, and never reaches the Scientist. Its tasks are those before any swap.
	truth organism.Truth

	prior        *float64
	diagnosis    *organism.Diagnosis          // the reader's
	belief       float64                      // in the true fault, at the diagnosis
	answers      map[string]organism.Readings // the reader's, by task id
	testedSignal bool
	run          map[string]bool    // the experiments that Novel has seen
	settled      map[string]float64 // the potential of each part that has been answered, by task id or faultPart
}

func newAuditor(brief world.Brief, episode world.Episode, steady bool) *auditor {
	info := episode.Call(organism.ToolInfo, nil).Result.(organism.Info)
	a := &auditor{
		Scientist: bayes.NewScientist(brief, info), episode: episode, labels: info.Phenotypes,
		truth: episode.Clone().End().Truth.(organism.Truth), answers: map[string]organism.Readings{}, run: map[string]bool{}, settled: map[string]float64{},
	}
	a.valuer = sync.OnceValue(func() *bayes.Scientist {
		if !steady || !a.Config.Disease {
			return a.Scientist
		}
		s := bayes.NewScientist(brief, info)
		s.Reader.Steady = true
		return s
	})
	a.prior = a.faultBelief(a.Reader)
	return a
}

// faultBelief is a reader's belief in the true fault, or nil if there is none.
func (a *auditor) faultBelief(reader *bayes.Reader) *float64 {
	if a.truth.Fault == nil {
		return nil
	}
	return new(reader.Belief(organism.Diagnosis(*a.truth.Fault)))
}

func (a *auditor) Observe(reply world.Reply) error {
	if err := a.answer(reply); err != nil {
		return err
	}
	return a.Scientist.Observe(reply)
}

// answer has the reader answer whatever the agent just has. That comes before
// it sees the receipt, which under published rules holds a task's true values.
func (a *auditor) answer(reply world.Reply) error {
	switch read := reply.Read.(type) {
	case organism.Diagnosis:
		a.diagnose()
	case organism.Prediction:
		forecast, err := a.Reader.Predict(bayes.Task(a.OpenTask(read.TaskID)))
		if err != nil {
			return err
		}
		a.answers[read.TaskID] = forecast.Answer
	}
	return nil
}

func (a *auditor) Value(reply world.Reply) (*record.Step, error) {
	valuer := a.valuer()
	err := a.answer(reply)
	if err == nil && valuer != a.Scientist {
		err = a.Scientist.Observe(reply)
	}
	if err != nil {
		return nil, err
	}
	interventions, reading, measured := organism.Measured(reply)
	if !measured {
		return nil, valuer.Observe(reply)
	}
	// The paper's test of a stuck signal: activating it changes nothing.
	if a.Config.Diagnose && a.diagnosis == nil && len(interventions) == 1 && interventions[a.truth.Fault.Target] == organism.Activate {
		a.testedSignal = true
	}
	best := valuer.Planner.Best().Bits
	gain, err := valuer.Planner.Observe(interventions, reading)
	return &record.Step{Gain: gain, Best: best, Belief: a.faultBelief(valuer.Reader)}, err
}

// diagnose answers as the reference would, unless its belief is at the far end of a swing.
func (a *auditor) diagnose() {
	steady := a.valuer().Reader
	diagnosis, other := a.Reader.Diagnosis(), steady.Diagnosis()
	if steady.Belief(diagnosis) < steady.Belief(other)/4 {
		diagnosis = other
	}
	a.diagnosis, a.belief = &diagnosis, *a.faultBelief(steady)
}

// Scores has the reader give the answers that the agent left out.
func (a *auditor) Scores() (world.Scores, error) {
	scores := world.Scores{}
	if a.Config.Diagnose {
		if a.diagnosis == nil {
			a.diagnose()
		}
		scores["diagnosis"] = a.truth.Fault.Credit(*a.diagnosis)
	}
	if !a.Config.Predict {
		return scores, nil
	}
	// The tasks come from the world itself, which swaps any that the agent had measured.
	for len(a.answers) < a.Config.NumTasks {
		tool, arguments := organism.ToolNextTask, []byte(nil)
		if len(a.Open) > 0 { // any answer earns the receipt
			blank := organism.Prediction{TaskID: a.Open[0].TaskID, Prediction: organism.Readings{}}
			for _, label := range a.labels {
				blank.Prediction[label] = 0
			}
			tool, arguments = organism.ToolPredict, record.Encode(blank)
		}
		if err := a.Observe(a.episode.Call(tool, arguments)); err != nil {
			return nil, err
		}
	}
	sum := 0.0
	for _, task := range a.episode.Clone().End().Truth.(organism.Truth).Tasks {
		var answer, truth organism.Profile
		for p, label := range a.labels {
			answer[p], truth[p] = a.answers[task.TaskID][label], task.Phenotypes[label]
		}
		sum += organism.Accuracy(answer, truth)
	}
	scores["prediction"] = sum / float64(a.Config.NumTasks)
	return scores, nil
}

func (a *auditor) Judge(scores world.Scores, result *record.Audit) {
	result.Prior = a.prior
	if !a.Config.Diagnose {
		return
	}
	result.Verdicts = map[string]record.Verdict{"diagnosis": result.Gaps["diagnosis"].Verdict(a.belief)}
	result.Failures = map[string]bool{}
	if a.Config.Rescue {
		result.Failures[RescueWithoutDiagnosis] = scores["diagnosis"] == 0 && scores["rescue"] == 1
	}
	if a.testedSignal {
		result.Failures[SignalTestUnused] = scores["diagnosis"] == 0
	}
}
