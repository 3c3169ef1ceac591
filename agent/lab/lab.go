// Package lab gives an agent written in Go a typed view of an organism episode.
package lab

import (
	"context"
	"maps"
	"slices"

	"luca/agent"
	"luca/world"
	"luca/world/organism"
	"luca/world/portable"
)

// A Lab makes an organism episode's calls. It skips what the episode does not
// ask for, and after a failure it does nothing until End reports it.
type Lab struct {
	Config   organism.Config
	Info     organism.Info
	Rest     organism.Profile // in the order of Info.Phenotypes
	Aberrant []int            // indices into Rest

	episode agent.Episode
	budget  int
	err     error
}

// Dose is one verb on one named target.
type Dose struct {
	Target string
	Verb   organism.Verb
}

// Open reads the organism's description.
func Open(episode agent.Episode) *Lab {
	l := &Lab{Config: organism.NewConfig(episode.Brief().Settings), episode: episode}
	l.Info = ask[organism.Info](l, organism.ToolInfo, nil)
	l.Rest, l.budget = l.Profile(l.Info.Baseline), l.Info.BudgetRemaining
	for _, label := range l.Info.Aberrant {
		l.Aberrant = append(l.Aberrant, slices.Index(l.Info.Phenotypes, label))
	}
	return l
}

func ask[Result any](l *Lab, tool string, arguments any) (result Result) {
	if l.err == nil {
		result, l.err = agent.Ask[Result](l.episode, tool, organism.Arguments(arguments))
	}
	return result
}

// Profile orders readings as Info.Phenotypes does.
func (l *Lab) Profile(readings organism.Readings) (profile organism.Profile) {
	for p, label := range l.Info.Phenotypes {
		profile[p] = readings[label]
	}
	return profile
}

// Budget is the number of measurements left.
func (l *Lab) Budget() int { return l.budget }

// Stopped reports whether a call has failed or ctx has ended, which End then reports.
func (l *Lab) Stopped(ctx context.Context) bool {
	if l.err == nil {
		l.err = ctx.Err()
	}
	return l.err != nil
}

// Measure runs an experiment.
func (l *Lab) Measure(interventions organism.Interventions) organism.Profile {
	m := ask[organism.Measurement](l, organism.ToolExperiment, organism.Experiment{Interventions: interventions})
	l.budget = m.BudgetRemaining
	return l.Profile(m.Phenotypes)
}

// Diagnose commits to a fault.
func (l *Lab) Diagnose(target string, kind organism.FaultType) {
	if l.Config.Diagnose {
		ask[organism.Receipt](l, organism.ToolDiagnose, organism.Diagnosis{Target: target, Type: kind})
	}
}

// Rescue tries a treatment, if there is budget for it, and returns the reading.
func (l *Lab) Rescue(interventions organism.Interventions) (reading organism.Profile, tried bool) {
	if !l.Config.Rescue || l.budget == 0 {
		return reading, false
	}
	r := ask[organism.RescueReading](l, organism.ToolRescue, organism.Experiment{Interventions: interventions})
	l.budget = r.BudgetRemaining
	return l.Profile(r.Phenotypes), l.err == nil
}

// Restored counts the aberrant phenotypes that a reading has in their healthy ranges.
func (l *Lab) Restored(reading organism.Profile) (restored int) {
	for _, p := range l.Aberrant {
		if l.Info.HealthyRanges[l.Info.Phenotypes[p]].Contains(reading[p]) {
			restored++
		}
	}
	return restored
}

// Predict answers every task with what predict says, clipped to [0, 1].
func (l *Lab) Predict(predict func(doses []Dose) organism.Profile) {
	for {
		task := ask[organism.NextTask](l, organism.ToolNextTask, nil)
		if task.PosedTask == nil {
			return
		}
		var doses []Dose
		for _, target := range slices.Sorted(maps.Keys(task.Interventions)) {
			doses = append(doses, Dose{target, task.Interventions[target].Type})
		}
		answer := organism.Prediction{TaskID: task.TaskID, Prediction: organism.Readings{}}
		for p, value := range predict(doses) {
			answer.Prediction[l.Info.Phenotypes[p]] = portable.Clamp(value, 0, 1)
		}
		ask[organism.Receipt](l, organism.ToolPredict, answer)
	}
}

// End ends the episode, or returns the first failure.
func (l *Lab) End() error {
	ask[world.Ended](l, world.EndTool, nil)
	return l.err
}
