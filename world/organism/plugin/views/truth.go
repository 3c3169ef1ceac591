package views

import (
	"bytes"
	"context"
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

// readBelief follows the audit's belief in the true fault.
func (p *page) readBelief(audit *record.Audit) {
	if audit == nil || audit.Prior == nil || len(audit.Steps) != len(p.Readings) {
		return
	}
	b := &view.Belief{After: []float64{*audit.Prior}, Committed: -1}
	for _, step := range audit.Steps {
		if step.Belief == nil {
			return
		}
		b.After = append(b.After, *step.Belief)
	}
	if p.Diagnosis != nil {
		b.Committed, _ = p.Before(p.diagnosedAt)
	}
	p.Belief, b.Clear = b, slices.IndexFunc(b.After, func(belief float64) bool { return belief >= record.Sufficient })
	if b.Clear > 0 {
		r := &p.Readings[b.Clear-1]
		r.Badges = append(r.Badges, view.Badge{Text: "evidence now sufficient", Tone: "good"})
	}
}

func draw(ctx context.Context, e *view.Episode) (view.Drawing, error) {
	env, err := e.Env()
	if err != nil {
		return view.Drawing{}, err
	}
	var truth organism.Truth
	o, err := env.Condition.(*organism.Condition).Organism(ctx, env.Key(e.Record.Seed))
	if err := errors.Join(err, json.Unmarshal(e.Record.Truth, &truth)); err != nil {
		return view.Drawing{}, fmt.Errorf("the organism cannot be rebuilt: %w", err)
	}
	var svg bytes.Buffer
	a := anatomy.New(o, truth.Tasks)
	err = a.Draw(&svg)
	return view.Drawing{SVG: svg.Bytes(), Words: a.Describe(), Caption: "Point at a gene, a signal or a phenotype, or tab to it, to see its own edges."}, err
}
