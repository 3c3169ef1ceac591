package audit_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"luca/agent"
	"luca/agent/lab"
	"luca/audit"
	"luca/episode"
	"luca/record"
	"luca/world"
	"luca/world/circuit"
	circuits "luca/world/circuit/plugin"
	"luca/world/circuit/policy"
	"luca/world/organism"
	"luca/world/organism/baseline"
	"luca/world/organism/plugin"
	pathways "luca/world/pathway/plugin"
	"luca/world/portable"
)

func smallSubjects(t *testing.T) []subject {
	return []subject{
		newSubject(t, circuits.World{}, nil), small(t, world.Settings{"budget": "8"}),
		small(t, world.Settings{"budget": "8", "rules": "published"}), small(t, world.Settings{"budget": "8", "mode": "healthy"}),
	}
}

func (s subject) reference() agent.Func { return s.env.World.(audit.World).Reference().Agent.Agent }

func (s subject) rewards(seed int64, calls []record.Call) (rewards []float64, sum float64) {
	s.Helper()
	rewards, err := audit.NewTracker(s.env, seed, s.env.Condition.Brief()).Rewards(s.Context(), calls)
	if err != nil || len(rewards) != len(calls) {
		s.Fatalf("%d rewards for %d calls: %v", len(rewards), len(calls), err)
	}
	for _, reward := range rewards {
		sum += reward
	}
	return rewards, sum
}

func checkSchema(t testing.TB, env *episode.Env, tool string, arguments json.RawMessage) {
	t.Helper()
	tools := env.Condition.Brief().Tools
	var schema jsonschema.Schema
	var value any
	err := json.Unmarshal(tools[slices.IndexFunc(tools, func(x world.Tool) bool { return x.Name == tool })].InputSchema, &schema)
	resolved, resolveErr := schema.Resolve(nil)
	err = errors.Join(err, resolveErr, json.Unmarshal(arguments, &value))
	if err == nil {
		err = resolved.Validate(value)
	}
	if err != nil {
		t.Fatalf("%s %s: %v", tool, arguments, err)
	}
}

// finish makes the given calls, and then follows the expert to the end.
func (s subject) finish(seed int64, brief world.Brief, first []record.Call) *record.Record {
	s.Helper()
	live, err := s.env.Start(s.Context(), "id", s.env.Group("subject", nil), seed, 0)
	if err != nil {
		s.Fatal(err)
	}
	for _, call := range first {
		live.Call(call.Tool, call.Arguments)
	}
	tracker := audit.NewTracker(s.env, seed, brief)
	for done := false; !done; {
		advice, err := tracker.Advise(s.Context(), live.Calls())
		if err != nil || advice.Reason == "" {
			s.Fatalf("got %+v, %v", advice, err)
		}
		checkSchema(s, s.env, advice.Tool, advice.Arguments)
		reply := live.Call(advice.Tool, advice.Arguments)
		if refusal, refused := reply.Result.(world.Refusal); refused {
			s.Fatalf("%+v was refused: %v", advice, refusal)
		}
		done = reply.Done
	}
	return live.End(nil)
}

func TestTheExpertPlaysAsTheReferenceDoes(t *testing.T) {
	for _, s := range smallSubjects(t) {
		want := play(t, s.env, 0, s.reference())
		if part := record.Difference(want, s.finish(0, s.env.Condition.Brief(), nil)); part != "" {
			t.Errorf("%v: they differ in %s", want.Settings, part)
		}
		reasons, err := audit.Explain(t.Context(), s.env, want)
		if err != nil || slices.Contains(reasons, "") {
			t.Errorf("%v: a call has no reason: %v", want.Settings, err)
		}
	}
}

func TestOnlyTheReferencesOwnChoiceIsExplained(t *testing.T) {
	s := small(t, world.Settings{"budget": "4"})
	reasons, err := audit.Explain(t.Context(), s.env, play(t, s.env, 0, wasteful))
	if err != nil || reasons[0] == "" || strings.Join(reasons[1:5], "") != "" {
		t.Errorf("got %q, %v", reasons, err)
	}
}

// The states are any of the built-in agents' calls, out of order, many of them refused.
func TestTheExpertFinishesFromAnyState(t *testing.T) {
	for _, s := range smallSubjects(t) {
		var calls []record.Call
		for _, player := range agent.Builtins(s.env.World) {
			played := play(t, s.env, 0, player.Agent).Calls
			calls = append(calls, played[:len(played)-1]...)
		}
		for trial := range 4 {
			var first []record.Call
			for _, i := range portable.NewStream(world.Key{}.For("state", int64(trial))).Perm(len(calls))[:3+4*trial] {
				first = append(first, calls[i])
			}
			r := s.finish(0, s.env.Condition.Brief(), first)
			if _, answered := r.Scores["rmse"]; r.Ending != record.EndingFinished || !answered {
				t.Errorf("%v: it ended as %s, with %v", r.Settings, r.Ending, r.Scores)
			}
		}
	}
}

func TestTheExpertKeepsToTheToolsOnOffer(t *testing.T) {
	s, offered := small(t, nil), []string{organism.ToolInfo, organism.ToolExperiment, organism.ToolDiagnose, world.EndTool}
	brief := s.env.Condition.Brief()
	brief.Tools = slices.DeleteFunc(slices.Clone(brief.Tools), func(tool world.Tool) bool { return !slices.Contains(offered, tool.Name) })
	r := s.finish(0, brief, nil)
	if slices.ContainsFunc(r.Calls, func(call record.Call) bool { return !slices.Contains(offered, call.Tool) }) || r.Scores["diagnosis"] != 1 {
		t.Errorf("got %s", record.Encode(r))
	}
}

// One auditor has an instance's replies and its truth, and the other has another instance's truth.
func TestAdviceDoesNotDependOnTheTruth(t *testing.T) {
	s := small(t, world.Settings{"budget": "6"})
	open := func(seed int64) world.Episode {
		opened, err := s.env.Condition.Open(t.Context(), s.env.Key(seed))
		if err != nil {
			t.Fatal(err)
		}
		return opened
	}
	newAuditor, referee := plugin.World{}.Reference().NewAuditor, open(0)
	auditors := []audit.Auditor{newAuditor(s.env.Condition.Brief(), open(0)), newAuditor(s.env.Condition.Brief(), otherTruth{open(0), open(1)})}
	for _, call := range play(t, s.env, 0, s.reference()).Calls {
		first, _ := auditors[0].(audit.Expert).Advise()
		second, _ := auditors[1].(audit.Expert).Advise()
		if string(record.Encode(first)) != string(record.Encode(second)) || first.Tool != call.Tool {
			t.Fatalf("got %+v and %+v", first, second)
		}
		reply := referee.Call(call.Tool, call.Arguments)
		if err := errors.Join(auditors[0].Observe(reply), auditors[1].Observe(reply)); err != nil {
			t.Fatal(err)
		}
	}
}

type otherTruth struct {
	world.Episode
	other world.Episode
}

func (o otherTruth) Clone() world.Episode { return o.other.Clone() }

func TestEveryCallCanBeSpeltAsItsSchemaHasIt(t *testing.T) {
	for _, s := range smallSubjects(t)[:2] {
		for _, player := range agent.Builtins(s.env.World) {
			for _, call := range play(t, s.env, 0, player.Agent).Calls {
				checkSchema(t, s.env, call.Tool, call.Arguments)
			}
		}
	}
	s := small(t, nil)
	loose := play(t, s.env, 0, func(_ context.Context, e agent.Episode) error {
		l := lab.Open(e)
		for _, call := range [][2]string{
			{organism.ToolExperiment, `{"g002":"boost","G001":{"type":"block"}}`}, {organism.ToolExperiment, `{"interventions":{}}`},
			{organism.ToolDiagnose, `{"gene":"g001","type":"lock_hi"}`}, {organism.ToolRescue, `"{\"G001\":\"BLOCK\"}"`}, {organism.ToolNextTask, "null"},
			{organism.ToolPredict, string(record.Encode(organism.Prediction{TaskID: "TASK_1", Prediction: l.Info.Baseline}))},
			{organism.ToolHypothesis, `{"Hypothesis":"a <b>"}`}, {organism.ToolNetwork, `{"network":[]}`}, {world.EndTool, ""},
		} {
			e.Call(call[0], json.RawMessage(call[1]))
		}
		return nil
	})
	strict := play(t, s.env, 0, func(_ context.Context, e agent.Episode) error {
		for _, call := range loose.Calls {
			arguments := world.Spell(s.env.World, call.Tool, call.Arguments, call.Read)
			checkSchema(t, s.env, call.Tool, arguments)
			if reply := e.Call(call.Tool, arguments); call.Refused || string(reply.JSON) != string(call.Result) {
				t.Errorf("%s gave %s, and %s gave %s", call.Arguments, call.Result, arguments, reply.JSON)
			}
		}
		return nil
	})
	if strict.Ending != record.EndingFinished {
		t.Errorf("it ended as %s", strict.Ending)
	}
}

func TestNoRepeatedOrIdleExperimentRaisesTheSumOfStepRewards(t *testing.T) {
	repeat := func(e agent.Episode, tool string, arguments json.RawMessage) agent.Reply {
		reply := e.Call(tool, arguments)
		if tool == organism.ToolExperiment { // which the circuit's is called too
			e.Call(tool, arguments)
			e.Call(tool, json.RawMessage(`{"interventions":[]}`))
			e.Call(organism.ToolRescue, arguments)
			e.Call(organism.ToolInfo, nil)
		}
		return reply
	}
	for _, c := range []struct {
		subject
		experiments []string
	}{
		{newSubject(t, circuits.World{}, nil), []string{`{"action_id":"clamp-u-3"}`, `{"action_id":"clamp-v-0"}`, `{"action_id":"clamp-x-3"}`}},
		{small(t, world.Settings{"tasks": "predict,rescue"}), []string{`{"G001":"BLOCK"}`, `{"G002":"BOOST","G003":"BLOCK"}`, `{"G004":"BOOST"}`}},
	} {
		plain := func(_ context.Context, e agent.Episode) error {
			for _, arguments := range c.experiments {
				e.Call(organism.ToolExperiment, json.RawMessage(arguments))
			}
			return nil
		}
		for seed := range int64(10) {
			once, padded := play(t, c.env, seed, plain), play(t, c.env, seed, tamper(plain, repeat))
			_, want := c.rewards(seed, once.Calls)
			if _, got := c.rewards(seed, padded.Calls); got != want || want == 0 || padded.Measures["budget_use"] < 2*once.Measures["budget_use"] {
				t.Errorf("%s, seed %d: the sum is %v, and %v with repeats", once.World, seed, want, got)
			}
		}
	}
}

func TestNothingIsPaidForLearningAnAnswerThatWasGiven(t *testing.T) {
	for _, rules := range []string{"standard", "published"} {
		s := small(t, world.Settings{"rules": rules})
		truth := s.truth(0)
		r := play(t, s.env, 0, scripted(func(l *lab.Lab) {
			l.Diagnose(l.Info.GeneNames[0], organism.LockLow)
			l.Predict(func([]lab.Dose) organism.Profile { return l.Rest })
			l.Measure(truth.Tasks[0].Interventions)
			l.Measure(truth.Tasks[1].Interventions)
			l.Rescue(organism.Interventions{truth.Fault.Target: truth.Fault.Type.Opposite()})
		}))
		if rewards, _ := s.rewards(0, r.Calls); slices.Max(rewards) != 0 || slices.Min(rewards) != 0 {
			t.Errorf("%s rules: got %v", rules, rewards)
		}
	}
}

func TestOnlyAWorldThatSwapsTasksHasOthers(t *testing.T) {
	s := newSubject(t, pathways.World{}, world.Settings{"genes": "3"})
	if _, a := s.audit(0, idle); a.OtherTasks {
		t.Error("the reference is said to have had other tasks")
	}
}

func TestStepRewardsPayForLearning(t *testing.T) {
	for _, c := range []struct {
		subject
		worse agent.Func
	}{
		{newSubject(t, circuits.World{}, nil), policy.Random},
		{small(t, world.Settings{"budget": "10"}), baseline.Heuristic},
	} {
		var best, worse float64
		for seed := range int64(5) {
			calls := play(t, c.env, seed, c.reference()).Calls
			rewards, sum := c.rewards(seed, calls)
			_, less := c.rewards(seed, play(t, c.env, seed, c.worse).Calls)
			best, worse = best+sum/5, worse+less/5

			// They are the same one at a time, and from a tracker that starts late, as a fork's does.
			tracker := audit.NewTracker(c.env, seed, c.env.Condition.Brief())
			for n := 1; n <= len(calls) && seed == 0; n++ {
				if n == len(calls)/2 {
					tracker = audit.NewTracker(c.env, seed, c.env.Condition.Brief())
				}
				if got, err := tracker.Rewards(t.Context(), calls[:n]); err != nil || !slices.Equal(got, rewards[:n]) {
					t.Fatalf("after %d calls: got %v, %v; want %v", n, got, err, rewards[:n])
				}
			}
			if math.Abs(sum) > 1 {
				t.Errorf("seed %d: the sum is %v", seed, sum)
			}
		}
		if best < worse+0.05 || worse <= 0 {
			t.Errorf("the reference's experiments earn %.3f, and worse ones %.3f", best, worse)
		}
	}
}

func TestAWorldWithoutAReferenceSaysSo(t *testing.T) {
	env := newEnv(t, circuit.World{}, nil)
	if _, err := audit.NewTracker(env, 0, env.Condition.Brief()).Rewards(t.Context(), nil); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}
