package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"luca/agent/bayes"
	"luca/record"
	"luca/world"
	"luca/world/organism"
)

// An organismAudit follows an agent through its episode. Wherever the agent
// answers, the reader answers too, from what had been seen by then.
type organismAudit struct {
	*replay
	audit   *record.Audit
	config  organism.Config
	reader  *bayes.Reader
	planner *bayes.Planner
	// fault is for judging, and never reaches the reader. It is nil if healthy.
	fault *organism.TrueFault

	open    []*organism.PosedTask
	answers map[string]organism.Readings // the reader's, by task id
	scores  world.Scores                 // the reader's
}

func rereadOrganism(ctx context.Context, p *replay, audit *record.Audit) (world.Scores, error) {
	var stored organism.Truth
	if err := json.Unmarshal(p.record.Truth, &stored); err != nil {
		return nil, err
	}
	info := p.Call(organism.ToolInfo, nil).Result.(organism.Info)
	o := &organismAudit{
		replay: p, audit: audit, config: organism.NewConfig(p.brief.Settings), fault: stored.Fault,
		answers: map[string]organism.Readings{}, scores: world.Scores{},
	}
	o.reader = bayes.NewReader(o.config, info)
	o.planner = bayes.NewPlanner(o.reader)
	audit.Prior = o.belief()

	for i, reply := range p.replies() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := o.follow(i, reply); err != nil {
			return nil, fmt.Errorf("the reader cannot take call %d: %w", i+1, err)
		}
	}
	if o.config.Diagnose && audit.Diagnosis == "" {
		o.diagnose()
	}
	if o.config.Predict {
		if err := o.finishTasks(); err != nil {
			return nil, err
		}
		o.scorePredictions(info.Phenotypes)
	}
	return o.scores, nil
}

// follow takes the reply to the call of the given index.
func (o *organismAudit) follow(call int, reply world.Reply) error {
	switch result := reply.Result.(type) {
	case organism.Measurement:
		return o.measure(call, reply.Read.(organism.Experiment), result)
	case organism.RescueReading:
		return o.measure(call, reply.Read.(organism.Experiment), result.Measurement)
	case organism.NextTask:
		return o.reveal(result)
	case organism.Receipt:
		switch read := reply.Read.(type) {
		case organism.Diagnosis:
			o.diagnose()
		case organism.Prediction:
			return o.predict(read.TaskID, result)
		}
	}
	return nil
}

func (o *organismAudit) belief() *float64 {
	if o.fault == nil {
		return nil
	}
	return new(o.reader.Belief(organism.Diagnosis{Target: o.fault.Target, Type: o.fault.Type}))
}

func (o *organismAudit) measure(call int, e organism.Experiment, m organism.Measurement) error {
	best := o.planner.Best().Bits
	gain, err := o.planner.Observe(e.Interventions, m.Phenotypes)
	o.audit.Steps = append(o.audit.Steps, record.Step{Call: call, Gain: gain, Best: best, Belief: o.belief()})

	// The paper's test of a stuck signal: activating it changes nothing.
	if o.config.Diagnose && o.audit.Diagnosis == "" && len(e.Interventions) == 1 && e.Interventions[o.fault.Target] == organism.Activate {
		o.noteFailure(record.SignalTestUnused, o.record.Scores["diagnosis"] == 0)
	}
	return err
}

func (o *organismAudit) noteFailure(mode string, occurred bool) {
	if o.audit.Failures == nil {
		o.audit.Failures = map[string]bool{}
	}
	o.audit.Failures[mode] = occurred
}

func (o *organismAudit) diagnose() {
	credit := o.record.Scores["diagnosis"]
	o.scores["diagnosis"] = o.fault.Credit(o.reader.Diagnosis())
	o.audit.Belief = o.belief()
	o.audit.Diagnosis = verdict(credit == 1, *o.audit.Belief >= record.Sufficient)
	if o.config.Rescue {
		o.noteFailure(record.RescueWithoutDiagnosis, credit == 0 && o.record.Scores["rescue"] == 1)
	}
}

func verdict(right, evident bool) string {
	switch {
	case right && evident:
		return record.Supported
	case right:
		return record.Lucky
	case evident:
		return record.EvidenceIgnored
	}
	return record.EvidenceLacking
}

func (o *organismAudit) reveal(next organism.NextTask) error {
	if next.PosedTask == nil {
		return nil
	}
	o.open = append(o.open, next.PosedTask)
	return o.reader.Reveal(bayes.Task(next.PosedTask))
}

// predict has the reader answer an open task, and only then see the receipt,
// which under published rules holds the true values.
func (o *organismAudit) predict(id string, receipt organism.Receipt) error {
	i := slices.IndexFunc(o.open, func(task *organism.PosedTask) bool { return task.TaskID == id })
	task := bayes.Task(o.open[i])
	o.open = slices.Delete(o.open, i, i+1)
	forecast, err := o.reader.Predict(task)
	if err != nil {
		return err
	}
	o.answers[id] = forecast.Answer
	return o.reader.Answered(task, receipt.TruePhenotypes)
}

// finishTasks has the reader take over the tasks that the agent left. They come
// from the world itself, which swaps any that the agent had measured.
func (o *organismAudit) finishTasks() error {
	for {
		if len(o.open) == 0 {
			if err := o.reveal(o.Call(organism.ToolNextTask, nil).Result.(organism.NextTask)); err != nil || len(o.open) == 0 {
				return err
			}
		}
		// Any answer earns the receipt, and this episode's own scores are not used.
		blank := organism.Prediction{TaskID: o.open[0].TaskID, Prediction: organism.Readings{}}
		for _, label := range o.open[0].PhenotypeLabels {
			blank.Prediction[label] = 0
		}
		if err := o.predict(blank.TaskID, o.Call(organism.ToolPredict, record.Encode(blank)).Result.(organism.Receipt)); err != nil {
			return err
		}
	}
}

func (o *organismAudit) scorePredictions(labels []string) {
	tasks, sum := o.truth().(organism.Truth).Tasks, 0.0
	for _, task := range tasks {
		var answer, truth organism.Profile
		for p, label := range labels {
			answer[p], truth[p] = o.answers[task.TaskID][label], task.Phenotypes[label]
		}
		sum += organism.Accuracy(answer, truth)
	}
	o.scores["prediction"] = sum / float64(len(tasks))
}
