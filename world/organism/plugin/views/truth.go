package views

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"luca/record"
	"luca/view"
	"luca/world/organism"
	"luca/world/organism/anatomy"
)

func (p *page) readTruth() error {
	var truth organism.Truth
	err := json.Unmarshal(p.Record.Truth, &truth)
	for _, task := range truth.Tasks {
		asked := p.prediction(task.TaskID)
		asked.Label, asked.Truth, asked.Measured = p.spell(task.Interventions), p.values(task.Phenotypes), task.AlreadyMeasured
	}
	p.Fault = truth.Fault
	if p.Fault != nil && p.Diagnosis != nil {
		p.DiagnosisMark = p.Fault.Credit(*p.Diagnosis)
	}
	if truth.Alternatives != nil {
		p.Alternatives = *truth.Alternatives
	}
	return err
}

// readBelief follows the audit's belief in the true fault. As in the verdict,
// evidence is sufficient only if it still was at the diagnosis.
func (p *page) readBelief(audit *record.Audit) {
	if audit == nil || audit.Prior == nil || len(audit.Steps) != len(p.Readings) {
		return
	}
	b := &view.Belief{In: "true fault", After: []float64{*audit.Prior}}
	for _, step := range audit.Steps {
		if step.Belief == nil {
			return
		}
		b.After = append(b.After, *step.Belief)
	}
	judged, when := len(p.Readings), "at the end"
	if p.Diagnosis != nil {
		judged, _ = p.Before(p.diagnosedAt)
		b.Answered, when = &view.Event{After: judged, Text: "diagnosed after " + view.Count(judged)}, "at the diagnosis"
	}
	p.Belief = b
	if verdict, given := audit.Verdicts["diagnosis"]; b.After[judged] < record.Sufficient || given && verdict.Belief < record.Sufficient {
		b.Remark = "not sufficient " + when
		return
	}
	since := judged
	for since > 0 && b.After[since-1] >= record.Sufficient {
		since--
	}
	b.Clear = &view.Event{Text: "sufficient before any experiment"}
	if since > 0 {
		b.Clear = &view.Event{After: since, Text: "sufficient after experiment " + view.Count(since)}
		r := &p.Readings[since-1]
		r.Badges = append(r.Badges, view.Badge{Text: "evidence now sufficient", Tone: "good"})
	}
}

// A treatment is one attempt at a rescue.
type treatment struct {
	Number         int // as an experiment
	Text           string
	Reading, Exact []float64 // with noise, and without it if the organism can be rebuilt
	doses          organism.Interventions
}

// findTreatment picks the attempt that was scored. If the best counts, only the organism can say which that is.
func (p *page) findTreatment() {
	if len(p.treatments) == 0 {
		return
	}
	attempts := p.treatments
	if !p.Rules.BestRescue {
		attempts = attempts[len(attempts)-1:]
	}
	p.Treatment = &attempts[len(attempts)-1]
	if p.removeNoise(attempts) != nil {
		return // and the card says that it shows a reading
	}
	restored := func(t treatment) (n int) {
		for i, g := range p.Gauges(t.Exact) {
			if p.Outputs[i].Flag != "" && !g.Outside {
				n++
			}
		}
		return n
	}
	p.Treatment = new(slices.MaxFunc(attempts, func(a, b treatment) int { return restored(a) - restored(b) }))
}

func (p *page) removeNoise(attempts []treatment) error {
	env, err := p.Env()
	if err != nil {
		return err
	}
	condition := env.Condition.(*organism.Condition)
	instance, err := condition.Draw(p.Context, env.Key(p.Record.Seed))
	if err != nil {
		return err
	}
	reader, instrument := organism.NewReader(instance.Organism), organism.NewInstrument(condition.Config, instance)
	for i, attempt := range attempts {
		var doses []organism.Dose
		for name, verb := range attempt.doses {
			dose, err := reader.Dose(name, string(verb))
			if err != nil {
				return err
			}
			doses = append(doses, dose)
		}
		doses, err = reader.Combine(doses)
		if err != nil {
			return err
		}
		attempts[i].Exact = p.values(instance.Label(instrument.Measure(doses).Exact))
	}
	return nil
}

// Misled reports whether noise put a treatment's reading on the other side of a healthy range's edge.
func (p *page) Misled(t *treatment) bool {
	return !slices.EqualFunc(p.Gauges(t.Reading), p.Gauges(t.Exact), func(a, b view.Gauge) bool { return a.Outside == b.Outside })
}

func draw(e *view.Episode) (view.Drawing, error) {
	env, err := e.Env()
	if err != nil {
		return view.Drawing{}, err
	}
	var truth organism.Truth
	o, err := env.Condition.(*organism.Condition).Organism(e.Context, env.Key(e.Record.Seed))
	if err := errors.Join(err, json.Unmarshal(e.Record.Truth, &truth)); err != nil {
		return view.Drawing{}, fmt.Errorf("the organism cannot be rebuilt: %w", err)
	}
	var svg bytes.Buffer
	a := anatomy.New(o, truth.Tasks)
	err = a.Draw(&svg)
	return view.Drawing{SVG: svg.Bytes(), Words: a.Describe(), Caption: "Point at a gene, a signal or a phenotype, or tab to it, to see its own edges."}, err
}
