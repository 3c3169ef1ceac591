package bayes

import (
	"context"
	"slices"

	"luca/agent"
	"luca/world"
	"luca/world/organism"
)

const (
	// treatmentTrials is how many of the last measurements may go on trying treatments.
	treatmentTrials = 4
	// sureRescue is the expected score at which a treatment needs no trying.
	sureRescue = 0.96
	// mostPerTarget bounds the measurements, since a budget far above the default would only take time.
	mostPerTarget  = 8
	negligibleBits = 1e-6
)

// Play is the reference agent. Its play follows from its readings alone.
func Play(ctx context.Context, episode agent.Episode) error {
	info, err := agent.Ask[organism.Info](episode, organism.ToolInfo, nil)
	if err != nil {
		return err
	}
	s := NewScientist(episode.Brief(), info)
	for reply := (world.Reply{Result: info}); ctx.Err() == nil; {
		if err := s.Observe(reply); err != nil {
			return err
		}
		call, err := s.Next()
		if err != nil {
			return err
		}
		reply.Read = call.Message
		reply.Result, err = agent.Ask[any](episode, call.Tool, organism.Arguments(call.Message))
		if err != nil || call.Tool == world.EndTool {
			return err
		}
	}
	return ctx.Err()
}

// A Scientist follows an episode, whoever makes its calls, and says what the
// reference would do next. It is not safe for concurrent use.
type Scientist struct {
	Config  organism.Config // which asks for nothing that the brief has no tool for
	Reader  *Reader
	Planner *Planner
	Open    []*organism.PosedTask // revealed, and not answered

	budget int // measurements that the rules still allow
	left   int // experiments that it means to run, before its rescue

	answered                      int
	informed, diagnosed, rescued  bool
	allRevealed, allDone, network bool
}

// NewScientist starts before an episode's first call.
func NewScientist(brief world.Brief, info organism.Info) *Scientist {
	offered := func(name string) bool {
		return slices.ContainsFunc(brief.Tools, func(tool world.Tool) bool { return tool.Name == name })
	}
	c := organism.NewConfig(brief.Settings)
	c.Predict, c.Diagnose, c.Rescue = c.Predict && offered(organism.ToolPredict), c.Diagnose && offered(organism.ToolDiagnose), c.Rescue && offered(organism.ToolRescue)
	s := &Scientist{Config: c, Reader: NewReader(c, info), budget: info.BudgetRemaining, network: !offered(organism.ToolNetwork)}
	s.Planner = NewPlanner(s.Reader)
	s.left = min(s.budget, mostPerTarget*len(s.Reader.targets))
	if c.Rescue {
		s.left--
	}
	return s
}

// Observe takes the reply to a call that was carried out.
func (s *Scientist) Observe(reply world.Reply) error {
	if interventions, reading, ok := organism.Measured(reply); ok {
		_, isRescue := reply.Result.(organism.RescueReading)
		s.rescued = s.rescued || isRescue && s.left <= 0
		s.budget--
		s.left--
		return s.Reader.Observe(interventions, reading)
	}
	switch result := reply.Result.(type) {
	case organism.Info:
		s.informed = true
	case organism.NextTask:
		if result.PosedTask != nil {
			s.Open = append(s.Open, result.PosedTask)
			return s.Reader.Reveal(Task(result.PosedTask))
		}
		s.allRevealed, s.allDone = true, len(s.Open) == 0
	}
	switch read := reply.Read.(type) {
	case organism.Diagnosis:
		s.diagnosed = true
	case organism.Network:
		s.network = true
	case organism.Prediction:
		posed := s.OpenTask(read.TaskID)
		s.Open = slices.DeleteFunc(s.Open, func(task *organism.PosedTask) bool { return task == posed })
		s.answered++
		return s.Reader.Answered(Task(posed), reply.Result.(organism.Receipt).TruePhenotypes)
	}
	return nil
}

// OpenTask returns the task of Open with the given id, which must be there.
func (s *Scientist) OpenTask(id string) *organism.PosedTask {
	return s.Open[slices.IndexFunc(s.Open, func(task *organism.PosedTask) bool { return task.TaskID == id })]
}

// A Call is what the reference would do next.
type Call struct {
	Tool string
	// Message is what organism.Arguments spells, or nil for a tool that takes none.
	Message any
	// Reason puts the belief behind the call in a sentence. It holds until the next Observe.
	Reason func() string
}

// Next experiments while that can raise a score, then diagnoses, rescues, predicts and ends.
func (s *Scientist) Next() (Call, error) {
	c := s.Config
	diagnose, predict := c.Diagnose && !s.diagnosed, c.Predict && s.answered < c.NumTasks
	switch {
	case !s.informed:
		return plainCall(organism.ToolInfo, "I know nothing of this organism yet, so I read its description."), nil
	case c.Rules.Sealed && len(s.Open) > 0:
		return s.predict()
	case !c.Rules.Sealed && predict && !s.allRevealed:
		return plainCall(organism.ToolNextTask, "The rules let me measure while a task is open, so I look at the tasks first."), nil
	case s.left > 0 && (diagnose || predict || c.Rescue):
		return s.experiment(), nil
	case diagnose:
		d := s.Reader.Diagnosis()
		return Call{organism.ToolDiagnose, d, func() string { return s.diagnosisReason(d) }}, nil
	case c.Rescue && !s.rescued && s.budget > 0:
		treatment, restored := s.Reader.Treatment()
		return Call{organism.ToolRescue, organism.Experiment{Interventions: treatment}, func() string {
			return s.treatmentReason(treatment, restored, "so it is my rescue")
		}}, nil
	case len(s.Open) > 0:
		return s.predict()
	case c.Predict && !s.allDone:
		return plainCall(organism.ToolNextTask, "I have finished measuring, so I ask for the next task."), nil
	}
	if edges := s.Reader.Network(); !s.network && edges != nil {
		return Call{organism.ToolNetwork, organism.Network{Edges: edges}, func() string {
			return "I list each gene that a phenotype more likely than not reads directly."
		}}, nil
	}
	return plainCall(world.EndTool, "Nothing is left that I can answer, so I end the episode."), nil
}

func plainCall(tool, reason string) Call {
	return Call{Tool: tool, Reason: func() string { return reason }}
}

func (s *Scientist) experiment() Call {
	if s.Config.Rescue && s.left <= min(treatmentTrials, s.Config.Budget/4) {
		if treatment, restored := s.Reader.Treatment(); restored < sureRescue {
			return Call{organism.ToolExperiment, organism.Experiment{Interventions: treatment}, func() string {
				return s.treatmentReason(treatment, restored, "so I try it before I rely on it")
			}}
		}
	}
	plan := s.Planner.Best()
	if plan.Bits < negligibleBits {
		s.left = min(s.left, treatmentTrials+1)
	}
	return Call{organism.ToolExperiment, organism.Experiment{Interventions: plan.Interventions}, func() string { return s.planReason(plan) }}
}

func (s *Scientist) predict() (Call, error) {
	posed := s.Open[0]
	forecast, err := s.Reader.Predict(Task(posed))
	return Call{organism.ToolPredict, organism.Prediction{TaskID: posed.TaskID, Prediction: forecast.Answer}, func() string { return s.forecastReason(forecast) }}, err
}
