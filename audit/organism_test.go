package audit_test

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"testing"

	"luca/agent"
	"luca/agent/bayes"
	"luca/agent/lab"
	"luca/audit"
	"luca/record"
	"luca/world"
	"luca/world/organism"
	"luca/world/organism/baseline"
	"luca/world/organism/plugin"
)

// small keeps these tests quick under the race detector.
func small(t *testing.T, settings world.Settings) subject {
	all := world.Settings{"tier": "easy", "mode": "disease", "genes": "10"}
	maps.Copy(all, settings)
	return newSubject(t, plugin.World{}, all)
}

// truth peeks at an instance, as no agent can.
func (s subject) truth(seed int64) (truth organism.Truth) {
	if err := json.Unmarshal(play(s.TB, s.env, seed, idle).Truth, &truth); err != nil {
		s.Fatal(err)
	}
	return truth
}

// scripted plays by a function of a Lab, and ends the episode.
func scripted(script func(*lab.Lab)) agent.Func {
	return func(_ context.Context, e agent.Episode) error {
		l := lab.Open(e)
		script(l)
		return l.End()
	}
}

// spoiled is the reference with each answer turned into a wrong one.
var spoiled = tamper(bayes.Play, func(e agent.Episode, tool string, arguments json.RawMessage) agent.Reply {
	switch tool {
	case organism.ToolPredict:
		var sent struct {
			TaskID     string `json:"task_id"`
			Prediction []struct {
				Phenotype string
				Value     float64
			}
		}
		_ = json.Unmarshal(arguments, &sent)
		p := organism.Prediction{TaskID: sent.TaskID, Prediction: organism.Readings{}}
		for _, answer := range sent.Prediction {
			p.Prediction[answer.Phenotype] = 1 - answer.Value
		}
		arguments = record.Encode(p)
	case organism.ToolDiagnose:
		var d organism.Diagnosis
		_ = json.Unmarshal(arguments, &d)
		genes := lab.Open(e).Info.GeneNames
		if genes[0] == d.Target {
			genes = genes[1:]
		}
		arguments = record.Encode(organism.Diagnosis{Target: genes[0], Type: organism.LockLow})
	}
	return e.Call(tool, arguments)
})

// wasteful spends its budget on the untouched organism, then answers as the reader does.
func wasteful(_ context.Context, e agent.Episode) error {
	l := lab.Open(e)
	for l.Budget() > 0 {
		l.Measure(organism.Interventions{})
	}
	reader := bayes.NewReader(l.Config, l.Info)
	l.Diagnose(reader.Diagnosis().Target, reader.Diagnosis().Type)
	for {
		next, _ := agent.Ask[organism.NextTask](e, organism.ToolNextTask, nil)
		if next.PosedTask == nil {
			return l.End()
		}
		task := bayes.Task(next.PosedTask)
		revealed := reader.Reveal(task)
		forecast, predicted := reader.Predict(task)
		receipt, submitted := agent.Ask[organism.Receipt](e, organism.ToolPredict, organism.Prediction{TaskID: next.TaskID, Prediction: forecast.Answer})
		if err := errors.Join(revealed, predicted, submitted, reader.Answered(task, receipt.TruePhenotypes)); err != nil {
			return err
		}
	}
}

func TestPlantedFaultsInTheOrganismWorld(t *testing.T) {
	for _, rules := range []string{"standard", "published"} {
		s := small(t, world.Settings{"rules": rules, "budget": "10"})
		s.wantGaps(1, bayes.Play, 0, 0, "prediction", "diagnosis")
		s.wantGaps(3, spoiled, 0, 0.1, "prediction", "diagnosis")
		s.wantGaps(3, wasteful, 0.05, 0, "prediction", "diagnosis")
	}
}

// BenchmarkPlantedFaults is the test above at full size. Its log has the gaps.
func BenchmarkPlantedFaults(b *testing.B) {
	s := newSubject(b, plugin.World{}, world.Settings{"mode": "disease"})
	for b.Loop() {
		s.wantGaps(50, spoiled, 0, 0.2, "prediction", "diagnosis")
		s.wantGaps(50, wasteful, 0.2, 0, "prediction", "diagnosis")
	}
}

func TestTheReaderAnswersWhatTheAgentLeft(t *testing.T) {
	for _, rules := range []string{"standard", "published"} {
		s := small(t, world.Settings{"rules": rules, "tasks": "predict,diagnose", "budget": "10"})
		reference := play(t, s.env, 0, bayes.Play)
		_, a := s.audit(0, func(_ context.Context, e agent.Episode) error {
			for _, call := range reference.Calls {
				if call.Tool == organism.ToolDiagnose {
					break
				}
				e.Call(call.Tool, call.Arguments)
			}
			return nil
		})
		for _, score := range []string{"prediction", "diagnosis"} {
			if want := (record.Gap{Reader: reference.Scores[score], Reference: reference.Scores[score]}); a.Gaps[score] != want || want.Reader == 0 {
				t.Errorf("%s rules, %s: got %+v, want %+v", rules, score, a.Gaps[score], want)
			}
		}
	}
}

func TestEvidenceAfterAnAnswerDoesNotCount(t *testing.T) {
	s := small(t, nil)
	answer := func(l *lab.Lab) {
		l.Diagnose(l.Info.GeneNames[0], organism.LockLow)
		l.Predict(func([]lab.Dose) organism.Profile { return l.Rest })
	}
	for seed := range int64(2) {
		truth := s.truth(seed)
		_, early := s.audit(seed, scripted(answer))
		_, late := s.audit(seed, scripted(func(l *lab.Lab) {
			answer(l)
			for range 3 {
				l.Rescue(organism.Interventions{truth.Fault.Target: truth.Fault.Type.Opposite()})
				l.Measure(truth.Tasks[0].Interventions)
				l.Measure(truth.Tasks[1].Interventions)
			}
		}))
		if !maps.Equal(early.Gaps, late.Gaps) || !maps.Equal(early.Verdicts, late.Verdicts) || late.Verdicts["diagnosis"].Belief != *late.Prior {
			t.Errorf("seed %d: later experiments changed %+v into %+v", seed, early, late)
		}
		if len(late.Steps) != 9 || *late.Steps[8].Belief < 2**late.Prior {
			t.Errorf("seed %d: the later experiments and rescues were not valued: %s", seed, record.Encode(late))
		}
	}
}

func TestFeedbackComesAfterItsOwnAnswer(t *testing.T) {
	s := small(t, world.Settings{"rules": "published", "tier": "hard", "mode": "healthy", "budget": "0", "num_tasks": "1"})
	sum := 0.0
	for seed := range int64(6) {
		_, a := s.audit(seed, scripted(func(l *lab.Lab) { l.Predict(func([]lab.Dose) organism.Profile { return l.Rest }) }))
		sum += a.Gaps["prediction"].Reader
		if a.Gaps["prediction"].Design() != 0 || len(a.Gaps) != 1 || a.Steps != nil || a.Gain != nil || a.Prior != nil || a.Verdicts != nil {
			t.Errorf("seed %d, healthy and with no budget: %s", seed, record.Encode(a))
		}
	}
	if sum/6 > 0.8 {
		t.Errorf("the reader scores %.2f with no experiment", sum/6)
	}
}

func TestAMeasuredTaskIsSwappedForTheReaderToo(t *testing.T) {
	s := small(t, world.Settings{"mode": "healthy", "budget": "1", "genes": "20"})
	task := s.truth(0).Tasks[0].Interventions
	_, left := s.audit(0, scripted(func(l *lab.Lab) { l.Measure(task) }))
	_, answered := s.audit(0, scripted(func(l *lab.Lab) {
		l.Measure(task)
		l.Predict(func([]lab.Dose) organism.Profile { return l.Rest })
	}))
	_, untouched := s.audit(0, idle)
	if !left.OtherTasks || !answered.OtherTasks || untouched.OtherTasks || left.Gaps["prediction"].Reader != answered.Gaps["prediction"].Reader {
		t.Errorf("left %+v, answered %+v, untouched %+v", left, answered, untouched)
	}
}

func TestVerdictsAndFailureModes(t *testing.T) {
	s := small(t, world.Settings{"tasks": "diagnose,rescue"})
	var seed int64
	for s.truth(seed).Fault.Type != organism.Persist {
		seed++
	}
	signal := s.truth(seed).Fault.Target
	test, cure := organism.Interventions{signal: organism.Activate}, organism.Interventions{signal: organism.Deactivate}
	const rescued, unused = plugin.RescueWithoutDiagnosis, plugin.SignalTestUnused
	for name, c := range map[string]struct {
		before   []organism.Interventions
		right    bool
		rescue   organism.Interventions
		verdict  string
		failures map[string]bool
	}{
		"sound":           {[]organism.Interventions{test, cure, cure}, true, cure, record.Supported, map[string]bool{rescued: false, unused: false}},
		"guessed":         {nil, true, cure, record.Lucky, map[string]bool{rescued: false}},
		"misread":         {[]organism.Interventions{test, cure, cure}, false, cure, record.EvidenceIgnored, map[string]bool{rescued: true, unused: true}},
		"tested too late": {nil, false, test, record.EvidenceLacking, map[string]bool{rescued: false}},
	} {
		a := s.read(seed, scripted(func(l *lab.Lab) {
			for _, experiment := range c.before {
				l.Measure(experiment)
			}
			if c.right {
				l.Diagnose(signal, organism.Persist)
			} else {
				l.Diagnose(l.Info.GeneNames[0], organism.LockHigh)
			}
			l.Rescue(c.rescue)
		}))
		if a.Verdicts["diagnosis"].Name != c.verdict || !maps.Equal(a.Failures, c.failures) || len(a.Gaps) != 1 {
			t.Errorf("%s: got %s, want %s and %v", name, record.Encode(a), c.verdict, c.failures)
		}
	}
}

func TestNoEpisodeWithAnInferenceGapLacksEvidence(t *testing.T) {
	s, underused := small(t, world.Settings{"tasks": "diagnose", "budget": "3"}), 0
	for seed := range int64(8) {
		a := s.read(seed, baseline.Heuristic)
		verdict := a.Verdicts["diagnosis"].Name
		if verdict == record.EvidenceLacking && a.Gaps["diagnosis"].Inference() > 0 {
			t.Errorf("seed %d: %s", seed, record.Encode(a))
		} else if verdict == record.EvidenceUnderused {
			underused++
		}
	}
	if underused == 0 {
		t.Error("no episode had weak evidence for a better diagnosis")
	}
}

// On the easy seed two faults are tied for a dozen experiments. On the hard one a reading lies far out in its noise.
func TestBeliefsDoNotSwing(t *testing.T) {
	for tier, seed := range map[string]int64{"easy": 0, "hard": 10} {
		a := newSubject(t, plugin.World{}, world.Settings{"tier": tier, "mode": "disease", "tasks": "diagnose", "budget": "28"}).read(seed, baseline.CausalSweep)
		belief, fallen, bits := *a.Prior, 0.0, 0.0
		for _, step := range a.Steps {
			belief, fallen, bits = *step.Belief, fallen+max(belief-*step.Belief, 0), bits+step.Gain
		}
		// There are 43 faults, which is under 6 bits.
		if fallen > 0.2 || bits > 6 || a.Gaps["diagnosis"].Reader != 1 {
			t.Errorf("%s: the belief fell by %.2f in all, %.1f bits were gained, and the gap is %+v", tier, fallen, bits, a.Gaps["diagnosis"])
		}
	}
}

func TestOddEpisodesCanBeAudited(t *testing.T) {
	odd := func(_ context.Context, e agent.Episode) error {
		l := lab.Open(e)
		for _, verb := range append(organism.GeneVerbs(), organism.Boost, organism.Boost) {
			everything := organism.Interventions{l.Info.Signals[0].Label: organism.Activate}
			for _, gene := range l.Info.GeneNames {
				everything[gene] = verb
			}
			l.Measure(everything)
		}
		for _, call := range [][2]string{
			{organism.ToolExperiment, "\xff{"}, {"<script>", "{}"}, {world.EndTool, `{"now":true}`}, {organism.ToolHypothesis, `{"text":"?"}`},
			{organism.ToolNextTask}, {organism.ToolNextTask}, {organism.ToolNextTask},
			{organism.ToolPredict, string(record.Encode(organism.Prediction{TaskID: "TASK_2", Prediction: l.Info.Baseline}))},
		} {
			e.Call(call[0], json.RawMessage(call[1]))
		}
		return l.End()
	}
	for _, settings := range []world.Settings{
		{"noise": "0"}, {"noise": "1", "tasks": "predict"}, {"tier": "hard", "genes": "40", "rules": "published"},
	} {
		settings["budget"] = "5"
		a := small(t, settings).read(0, odd)
		for _, step := range a.Steps {
			if step.Gain < 0 || step.Best < 0 || *step.Belief < 0 || *step.Belief > 1 {
				t.Errorf("%v: %s", settings, record.Encode(step))
			}
		}
		if len(a.Steps) != 5 || a.Gaps["prediction"].Reader < 0 || a.Gaps["prediction"].Reader > 1 {
			t.Errorf("%v: %s", settings, record.Encode(a))
		}
	}
}

func TestAnAuditStopsWhenAsked(t *testing.T) {
	s := small(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := new(audit.Runner).Episode(ctx, s.env, play(t, s.env, 0, wasteful)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
