package audit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"luca/audit"
	"luca/episode"
	"luca/record"
	"luca/world"
	circuits "luca/world/circuit/plugin"
	"luca/world/circuit/policy"
	"luca/world/organism/baseline"
	"luca/world/organism/plugin"
)

// edited verifies a record whose audit has been through JSON, as a stored one has, and then through edit.
func (s subject) edited(r *record.Record, a *record.Audit, edit func(*record.Audit)) (whole bool, err error) {
	copied := *r
	copied.Audit = nil
	if err := json.Unmarshal(record.Encode(a), &copied.Audit); err != nil {
		s.Fatal(err)
	}
	edit(copied.Audit)
	return s.auditor.Verify(s.Context(), s.env, &copied)
}

func editGap(score string, edit func(*record.Gap)) func(*record.Audit) {
	return func(a *record.Audit) {
		gap := a.Gaps[score]
		edit(&gap)
		a.Gaps[score] = gap
	}
}

func editsOf(score string) map[string]func(*record.Audit) {
	return map[string]func(*record.Audit){
		"agent":       editGap(score, func(g *record.Gap) { g.Agent += 0.01 }),
		"reader":      editGap(score, func(g *record.Gap) { g.Reader -= 0.01 }),
		"reference":   editGap(score, func(g *record.Gap) { g.Reference -= 0.01 }),
		"no gap":      func(a *record.Audit) { delete(a.Gaps, score) },
		"other tasks": func(a *record.Audit) { a.OtherTasks = !a.OtherTasks },
		"mean":        func(a *record.Audit) { *a.Gain += 0.01 },
		"steps":       func(a *record.Audit) { a.Steps[0], a.Steps[1] = a.Steps[1], a.Steps[0] },
		"bits":        func(a *record.Audit) { a.Steps[0].Best, a.Steps[1].Best = a.Steps[1].Best, a.Steps[0].Best },
		"failure":     func(a *record.Audit) { a.Failures = map[string]bool{"invented": true} },
		"version":     func(a *record.Audit) { a.Version = 0 },
	}
}

func (s subject) wantRefused(r *record.Record, a *record.Audit, edits map[string]func(*record.Audit)) {
	s.Helper()
	if whole, err := s.edited(r, a, func(*record.Audit) {}); !whole || err != nil {
		s.Errorf("an honest audit gave %v, %v", whole, err)
	}
	for name, edit := range edits {
		if _, err := s.edited(r, a, edit); err == nil || !strings.Contains(err.Error(), "its audit") {
			s.Errorf("an edit of the %s gave %v", name, err)
		}
	}
}

func TestAnEditedAuditFails(t *testing.T) {
	s := newSubject(t, circuits.World{}, nil)
	r, a := s.audit(0, policy.Random)
	s.wantRefused(r, a, editsOf("reward"))

	s = small(t, world.Settings{"budget": "4"})
	r, a = s.audit(0, baseline.CausalSweep)
	edits := editsOf("prediction")
	edits["verdict"] = func(a *record.Audit) {
		a.Verdicts["diagnosis"] = record.Verdict{Name: record.Supported, Belief: a.Verdicts["diagnosis"].Belief}
	}
	edits["no verdict"] = func(a *record.Audit) { a.Verdicts = nil }
	edits["prior"] = func(a *record.Audit) { *a.Prior += 0.001 }
	edits["belief"] = func(a *record.Audit) { *a.Steps[1].Belief += 0.001 }
	s.wantRefused(r, a, edits)
}

// earlier is the organism world before its audits were revised.
type earlier struct{ plugin.World }

func (e earlier) Reference() audit.Reference { return *e.World.Reference().Previous }

func TestAnAuditByThePreviousRevisionIsCheckedInFull(t *testing.T) {
	s, env := small(t, world.Settings{"budget": "4", "tasks": "diagnose"}), new(episode.Env)
	*env = *s.env
	env.World = earlier{}
	r, a := subject{t, env, s.auditor}.audit(0, baseline.CausalSweep)
	s.wantRefused(r, a, editsOf("diagnosis"))
	r.Audit = a
	if !audit.Due(&r.Summary) {
		t.Error("it is not due to be renewed")
	}
}

func TestAnHonestAuditFromElsewherePasses(t *testing.T) {
	s := small(t, world.Settings{"budget": "4"})
	r, a := s.audit(0, baseline.CausalSweep)
	round := func(a *record.Audit) { *a.Prior += 1e-12 }
	diverge := editGap("prediction", func(g *record.Gap) { g.Reference -= 0.5 })
	for name, c := range map[string]struct {
		edits        []func(*record.Audit)
		whole, fails bool
	}{
		"another CPU":                        {edits: []func(*record.Audit){round}, whole: true},
		"on which the reference diverged":    {edits: []func(*record.Audit){round, diverge}},
		"with a belief far from ours":        {edits: []func(*record.Audit){round, func(a *record.Audit) { *a.Steps[0].Belief += 0.5 }}, fails: true},
		"another version":                    {edits: []func(*record.Audit){diverge, func(a *record.Audit) { a.Version++ }}},
		"that misquotes the episode's score": {edits: []func(*record.Audit){editsOf("prediction")["agent"], func(a *record.Audit) { a.Version++ }}, fails: true},
	} {
		whole, err := s.edited(r, a, func(a *record.Audit) {
			for _, edit := range c.edits {
				edit(a)
			}
		})
		if whole != c.whole || (err != nil) != c.fails {
			t.Errorf("%s: got %v, %v", name, whole, err)
		}
	}
	if whole, err := new(audit.Runner).Verify(t.Context(), s.env, r); !whole || err != nil {
		t.Errorf("a record with no audit gave %v, %v", whole, err)
	}
}
