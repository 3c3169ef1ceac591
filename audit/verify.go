package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"luca/episode"
	"luca/record"
)

// Verify makes a record's audit again, and fails if the stored one was altered.
// The record itself must have passed env.Verify.
//
// Whole is false where part of the audit could be neither confirmed nor refuted.
// One by a version of the reference that this build lacks is checked only against its record. One
// by a CPUDependent reference on another CPU may have come to other answers.
func (a *Runner) Verify(ctx context.Context, env *episode.Env, r *record.Record) (whole bool, err error) {
	if r.Audit == nil {
		return true, nil
	}
	if err := checkAgainstRecord(r); err != nil {
		return false, fmt.Errorf("its audit %w", err)
	}
	var reference *Reference
	if w, ok := env.World.(World); ok {
		reference = new(w.Reference()).at(r.Audit.Version)
	}
	if reference == nil {
		return false, nil
	}
	fresh, err := a.compute(ctx, *reference, env, r)
	if err != nil {
		return false, err
	}
	part := difference(r.Audit, fresh)
	if part != "" && reference.CPUDependent {
		part, whole = differenceAcrossCPUs(r.Audit, fresh)
	} else {
		whole = true
	}
	if part == referenceScores && a.Stored != nil {
		// The reference's stored episode may have come from another CPU, after the audit.
		return new(Runner).Verify(ctx, env, r)
	}
	if part != "" {
		return false, fmt.Errorf("its audit differs in its %s from one made now: `luca audit --again` renews it", part)
	}
	return whole, nil
}

// checkAgainstRecord checks what holds of an audit whatever reference made it.
func checkAgainstRecord(r *record.Record) error {
	audit := r.Audit
	if r.Status != record.Scored || audit.Version < 1 {
		return errors.New("is of an unscored episode, or has no version")
	}
	for score, gap := range audit.Gaps {
		if own, ok := r.Scores[score]; !ok || gap.Agent != own {
			return fmt.Errorf("misquotes the score %.40q", score)
		}
	}
	for score, verdict := range audit.Verdicts {
		if verdict != audit.Gaps[score].Verdict(verdict.Belief) {
			return fmt.Errorf("has a verdict on %.40q that does not follow from its belief and gap", score)
		}
	}
	if gain, best := meanBits(audit.Steps); differ([]*float64{gain, best}, []*float64{audit.Gain, audit.Best}) {
		return errors.New("has means that are not those of its steps")
	}
	return nil
}

func differ(a, b any) bool { return !bytes.Equal(record.Encode(a), record.Encode(b)) }

// The parts of an audit that rest on a choice, which rounding can tip.
const readerScores, referenceScores = "reader's scores", "reference's scores"

// difference names the first part in which two audits of one record disagree.
func difference(a, b *record.Audit) string {
	if part := differenceInShape(a, b); part != "" {
		return part
	}
	if !slices.Equal(estimates(a), estimates(b)) || differ(a.Steps, b.Steps) {
		return "beliefs and bits"
	}
	return differenceInScores(a, b)
}

// differenceInShape compares what no arithmetic decides.
func differenceInShape(a, b *record.Audit) string {
	shape := func(audit *record.Audit) []any {
		parts := []any{slices.Sorted(maps.Keys(audit.Gaps)), slices.Sorted(maps.Keys(audit.Verdicts)), len(estimates(audit))}
		for _, step := range audit.Steps {
			parts = append(parts, step.Call)
		}
		return parts
	}
	switch {
	case differ(shape(a), shape(b)):
		return "list of scores and steps"
	case !maps.Equal(a.Failures, b.Failures):
		return "failure modes"
	}
	return ""
}

func differenceInScores(a, b *record.Audit) string {
	switch {
	case !maps.EqualFunc(a.Gaps, b.Gaps, func(x, y record.Gap) bool { return x.Reader == y.Reader }):
		return readerScores
	case !maps.Equal(a.Gaps, b.Gaps) || a.OtherTasks != b.OtherTasks:
		return referenceScores
	}
	return ""
}

// estimates lists an audit's beliefs and gains, which vary smoothly with the arithmetic.
func estimates(audit *record.Audit) (values []float64) {
	if audit.Prior != nil {
		values = append(values, *audit.Prior)
	}
	for _, score := range slices.Sorted(maps.Keys(audit.Verdicts)) {
		values = append(values, audit.Verdicts[score].Belief)
	}
	for _, step := range audit.Steps {
		values = append(values, step.Gain)
		if step.Belief != nil {
			values = append(values, *step.Belief)
		}
	}
	return values
}

// differenceAcrossCPUs is difference for audits whose arithmetic may differ.
// Another CPU shows in the last digits of the estimates. Where they are all
// alike to the bit, it was a CPU like this one, and nothing may differ.
func differenceAcrossCPUs(stored, fresh *record.Audit) (part string, whole bool) {
	const rounding, drift = 1e-6, 0.1
	if part := differenceInShape(stored, fresh); part != "" {
		return part, false
	}
	var otherCPU, informative bool
	var widest float64
	ours := estimates(fresh)
	for i, theirs := range estimates(stored) {
		gap := math.Abs(theirs-ours[i]) / max(ours[i], 1)
		otherCPU, widest = otherCPU || gap > 0 && gap < rounding, max(widest, gap)
	}
	for i, step := range fresh.Steps {
		informative = informative || step.Gain > 0
		gap := math.Abs(step.Best - stored.Steps[i].Best)
		otherCPU = otherCPU || gap > 0 && gap < rounding
	}
	part = difference(stored, fresh)
	switch {
	case otherCPU && widest <= drift:
		alike := slices.EqualFunc(stored.Steps, fresh.Steps, func(a, b record.Step) bool { return math.Abs(a.Best-b.Best) < rounding })
		return "", alike && widest < rounding && differenceInScores(stored, fresh) == ""
	case !informative && part == referenceScores: // no estimate could show another CPU
		return "", false
	}
	return part, false
}
