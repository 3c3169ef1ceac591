package bayes

import (
	"context"

	"luca/agent"
	"luca/agent/lab"
	"luca/world/organism"
)

const (
	// rehearsals is how many of the last measurements may go on trying treatments.
	rehearsals = 4
	// sureRescue is the expected score at which a treatment needs no trying.
	sureRescue = 0.96
)

// Play is the reference agent. Its play follows from its readings alone.
func Play(ctx context.Context, episode agent.Episode) error {
	l := lab.Open(episode)
	if l.Stopped(ctx) {
		return l.End()
	}
	s := &scientist{Lab: l, episode: episode, reader: NewReader(l.Config, l.Info)}
	// Where the rules allow it, seeing the tasks first shows what to measure.
	for more := !l.Config.Rules.Sealed; more; {
		more = s.reveal()
	}
	s.experiment(ctx)
	if l.Config.Disease {
		d := s.reader.Diagnosis()
		l.Diagnose(d.Target, d.Type)
	}
	if l.Config.Rescue {
		treatment, _ := s.reader.Treatment()
		if reading, tried := l.Rescue(treatment); tried {
			s.observe(treatment, reading)
		}
	}
	for !l.Stopped(ctx) && (len(s.open) > 0 || s.reveal()) {
		s.answer()
	}
	if edges := s.reader.Network(); s.err == nil && !l.Stopped(ctx) && edges != nil {
		_, s.err = agent.Ask[organism.Receipt](episode, organism.ToolNetwork, organism.Network{Edges: edges})
	}
	if s.err != nil {
		return s.err
	}
	return l.End()
}

// A scientist is one episode of Play. After a failure it asks for nothing more.
type scientist struct {
	*lab.Lab
	episode agent.Episode
	reader  *Reader
	open    []*organism.PosedTask
	err     error
}

func (s *scientist) experiment(ctx context.Context) {
	// A budget far above the default would only take time.
	const mostPerTarget, negligibleBits = 8, 1e-6
	left := min(s.Budget(), mostPerTarget*len(s.reader.targets))
	if s.Config.Rescue {
		left--
	}
	planner := NewPlanner(s.reader)
	for ; left > 0 && s.err == nil && !s.Stopped(ctx); left-- {
		var next organism.Interventions
		if s.Config.Rescue && left <= min(rehearsals, s.Config.Budget/4) {
			if treatment, restored := s.reader.Treatment(); restored < sureRescue {
				next = treatment
			}
		}
		if next == nil {
			plan := planner.Best()
			if next = plan.Interventions; plan.Bits < negligibleBits {
				left = min(left, rehearsals+1)
			}
		}
		s.observe(next, s.Measure(next))
	}
}

func (s *scientist) observe(interventions organism.Interventions, reading organism.Profile) {
	labelled := organism.Readings{}
	for p, label := range s.Info.Phenotypes {
		labelled[label] = reading[p]
	}
	if s.err == nil {
		s.err = s.reader.Observe(interventions, labelled)
	}
}

// reveal opens the next task, and reports whether there was one.
func (s *scientist) reveal() bool {
	var next organism.NextTask
	if s.err == nil && s.Config.Predict {
		next, s.err = agent.Ask[organism.NextTask](s.episode, organism.ToolNextTask, nil)
	}
	if next.PosedTask == nil {
		return false
	}
	s.open, s.err = append(s.open, next.PosedTask), s.reader.Reveal(Task(next.PosedTask))
	return s.err == nil
}

// answer answers the first open task.
func (s *scientist) answer() {
	posed := s.open[0]
	s.open = s.open[1:]
	var forecast Forecast
	var receipt organism.Receipt
	if s.err == nil {
		forecast, s.err = s.reader.Predict(Task(posed))
	}
	if s.err == nil {
		receipt, s.err = agent.Ask[organism.Receipt](s.episode, organism.ToolPredict, organism.Prediction{TaskID: posed.TaskID, Prediction: forecast.Answer})
	}
	if s.err == nil {
		s.err = s.reader.Answered(Task(posed), receipt.TruePhenotypes)
	}
}
