package audit_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"luca/agent"
	"luca/audit"
	"luca/episode"
	"luca/record"
	"luca/world"
	"luca/world/circuit"
	circuits "luca/world/circuit/plugin"
	"luca/world/circuit/policy"
)

func newEnv(t testing.TB, w world.World, settings world.Settings) *episode.Env {
	t.Helper()
	env, err := episode.NewEnv(w, settings, nil, "", episode.Secret{})
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func play(t testing.TB, env *episode.Env, seed int64, player agent.Func) *record.Record {
	t.Helper()
	live, err := env.Start(t.Context(), "id", env.Group("subject", nil), seed, 0)
	if err != nil {
		t.Fatal(err)
	}
	r, err := live.Play(t.Context(), player)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// A subject is an environment on which agents are played and audited.
type subject struct {
	testing.TB
	env     *episode.Env
	auditor *audit.Runner
}

func newSubject(t testing.TB, w world.World, settings world.Settings) subject {
	return subject{t, newEnv(t, w, settings), new(audit.Runner)}
}

func (s subject) audit(seed int64, player agent.Func) (*record.Record, *record.Audit) {
	s.Helper()
	r := play(s.TB, s.env, seed, player)
	a, err := s.auditor.Episode(s.Context(), s.env, r)
	if err != nil {
		s.Fatal(err)
	}
	return r, a
}

// read is audit for a test that needs no score of the reference's own, and so spares its play.
func (s subject) read(seed int64, player agent.Func) *record.Audit {
	s.Helper()
	r := play(s.TB, s.env, seed, player)
	a, err := (&audit.Runner{Stored: func(string) (*record.Record, error) { return r, nil }}).Episode(s.Context(), s.env, r)
	if err != nil {
		s.Fatal(err)
	}
	return a
}

// wantGaps audits seeds from 0. A wanted gap of 0 must hold in every episode,
// and any other is the least that the mean may be.
func (s subject) wantGaps(seeds int64, player agent.Func, design, inference float64, scores ...string) {
	s.Helper()
	sums, want := map[string][2]float64{}, [2]float64{design, inference}
	for seed := range seeds {
		_, a := s.audit(seed, player)
		if len(a.Gaps) != len(scores) {
			s.Fatalf("the gaps are %v, want those of %v", a.Gaps, scores)
		}
		for score, gap := range a.Gaps {
			if design == 0 && gap.Design() != 0 || inference == 0 && gap.Inference() != 0 {
				s.Errorf("seed %d has a gap in %s that was not planted: %+v", seed, score, gap)
			}
			sums[score] = [2]float64{sums[score][0] + gap.Design(), sums[score][1] + gap.Inference()}
		}
	}
	for _, score := range scores {
		for i, kind := range []string{"design", "inference"} {
			mean := sums[score][i] / float64(seeds)
			s.Logf("%s gap in %s: %.3f", kind, score, mean)
			if mean < want[i] {
				s.Errorf("the %s gap in %s is %.3f, want at least %v", kind, score, mean, want[i])
			}
		}
	}
}

// tampered passes an agent's calls through a function.
type tampered struct {
	agent.Episode
	call func(e agent.Episode, tool string, arguments json.RawMessage) agent.Reply
}

func (t tampered) Call(tool string, arguments json.RawMessage) agent.Reply {
	return t.call(t.Episode, tool, arguments)
}

func tamper(player agent.Func, call func(agent.Episode, string, json.RawMessage) agent.Reply) agent.Func {
	return func(ctx context.Context, e agent.Episode) error { return player(ctx, tampered{e, call}) }
}

func idle(context.Context, agent.Episode) error { return nil }

func TestPlantedFaultsInTheCircuitWorld(t *testing.T) {
	spoiled := tamper(policy.Bayes, func(e agent.Episode, tool string, arguments json.RawMessage) agent.Reply {
		if tool == circuit.ToolPredict {
			arguments = bytes.ReplaceAll(arguments, []byte("-0."), []byte("0."))
		}
		return e.Call(tool, arguments)
	})
	// Clamping x says nothing of what u and v do.
	useless := func(_ context.Context, e agent.Episode) error {
		info, _ := agent.Ask[circuit.Info](e, circuit.ToolObserve, nil)
		reader := policy.NewReader()
		reader.Observe(info.Initial[0])
		for i := range info.Budget {
			m, _ := agent.Ask[circuit.Measurement](e, circuit.ToolExperiment, circuit.Experiment{ActionID: info.Experiments[8+i%4].ID})
			reader.Observe(m.Observation)
		}
		_, err := agent.Ask[world.Ended](e, circuit.ToolPredict, circuit.Prediction{Prediction: reader.Predict()})
		return err
	}
	s := newSubject(t, circuits.World{}, nil)
	s.wantGaps(20, policy.Bayes, 0, 0, "reward")
	s.wantGaps(20, spoiled, 0, 0.5, "reward")
	s.wantGaps(20, useless, 0.5, 0, "reward")
}

func TestCircuitStepsValueEachMeasurement(t *testing.T) {
	actions := []string{"clamp-u-3", "clamp-u-3", "clamp-u-3", "nonsense", "clamp-x-1"}
	player := func(_ context.Context, e agent.Episode) error {
		for _, action := range actions {
			e.Call(circuit.ToolExperiment, record.Encode(circuit.Experiment{ActionID: action}))
		}
		return nil
	}
	s := newSubject(t, circuits.World{}, nil)
	var firstGain, firstBest float64
	for seed := range int64(60) {
		_, a := s.audit(seed, player)
		if len(a.Steps) != 3 || a.Steps[0].Call != 0 || a.Steps[1].Call != 1 || a.Steps[2].Call != 4 {
			t.Fatalf("the steps are %+v, want one for each call that was carried out", a.Steps)
		}
		// A second replicate can at best halve the variance of x and of y, which is one bit.
		if repeat := a.Steps[1]; repeat.Gain > 1.3 || repeat.Best < 4 {
			t.Errorf("seed %d values a repeat at %+v", seed, repeat)
		}
		if gap := a.Gaps["reward"]; gap.Agent != 0 || gap.Reader <= 0 {
			t.Errorf("seed %d: an agent that never answered has %+v", seed, gap)
		}
		if want := (a.Steps[0].Gain + a.Steps[1].Gain + a.Steps[2].Gain) / 3; *a.Gain != want {
			t.Errorf("the mean gain is %v, want %v", *a.Gain, want)
		}
		firstGain, firstBest = firstGain+a.Steps[0].Gain/60, firstBest+a.Steps[0].Best/60
	}
	if math.Abs(firstGain-firstBest) > 0.3 {
		t.Errorf("the best first experiment gains %.2f bits on average, and was expected to gain %.2f", firstGain, firstBest)
	}
}

func TestOnlyScoredAndFaithfulRecordsAreAudited(t *testing.T) {
	env := newEnv(t, circuits.World{}, nil)
	for cause, damage := range map[string]func(*record.Record){
		`status "error"`:   func(r *record.Record) { r.Status = record.Failed },
		`status "skipped"`: func(r *record.Record) { r.Status = record.Skipped },
		"its scores":       func(r *record.Record) { r.Scores = world.Scores{"reward": 1} },
		"its call 2":       func(r *record.Record) { r.Calls[1].Result = json.RawMessage(`{"values":[1e308]}`) },
		"its call 3":       func(r *record.Record) { r.Calls[2].Refused = true },
		"its call 11":      func(r *record.Record) { r.Calls = append(r.Calls, r.Calls[1]) },
	} {
		r := play(t, env, 0, policy.Classical)
		damage(r)
		if _, err := new(audit.Runner).Episode(t.Context(), env, r); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want a refusal for %s", err, cause)
		}
	}
}

func TestAnAuditIsDueUntilTheCurrentReferenceHasMadeIt(t *testing.T) {
	r, a := newSubject(t, circuits.World{}, nil).audit(0, idle)
	if !audit.Due(&r.Summary) {
		t.Error("an episode without an audit is not due")
	}
	r.Audit = a
	if audit.Due(&r.Summary) {
		t.Error("a fresh audit is due again")
	}
	a.Version--
	if !audit.Due(&r.Summary) {
		t.Error("an old audit is not due")
	}
}

func TestConcurrentAuditsSeekTheReferenceOnceForEachInstance(t *testing.T) {
	env := newEnv(t, circuits.World{}, nil)
	// Seed 0 has a stored episode, which is not the reference's so that its use shows. Seed 1's is forged.
	stored := []*record.Record{play(t, env, 0, policy.Random), play(t, env, 1, policy.Random), nil}
	stored[1].Scores = world.Scores{"reward": 1}
	var sought atomic.Int64
	auditor := &audit.Runner{Stored: func(id string) (*record.Record, error) {
		sought.Add(1)
		for seed, r := range stored {
			if id == record.ID(env.Group("bayes", map[string]string{"builtin": "1"}).Key(), env.Instance(int64(seed)), 0) {
				return r, nil
			}
		}
		return nil, errors.New("no such id")
	}}
	var audits sync.WaitGroup
	for seed, want := range []*record.Record{stored[0], play(t, env, 1, policy.Bayes), play(t, env, 2, policy.Bayes)} {
		for _, player := range []agent.Func{idle, policy.Random, policy.Classical} {
			r := play(t, env, int64(seed), player)
			audits.Go(func() {
				if a, err := auditor.Episode(t.Context(), env, r); err != nil || a.Gaps["reward"].Reference != want.Scores["reward"] {
					t.Errorf("seed %d: got %+v, %v; want a reference of %v", seed, a, err, want.Scores["reward"])
				}
			})
		}
	}
	audits.Wait()
	if sought.Load() != 3 {
		t.Errorf("the reference was sought %d times for 3 instances", sought.Load())
	}
}

func TestAFailureOfTheReferenceIsNotRemembered(t *testing.T) {
	s, failure := newSubject(t, circuits.World{}, nil), errors.New("the disk is away")
	s.auditor.Stored = func(string) (*record.Record, error) { return nil, failure }
	if _, err := s.auditor.Episode(t.Context(), s.env, play(t, s.env, 0, idle)); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	s.auditor.Stored = nil
	s.audit(0, idle)
}
