package plugin_test

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"luca/agent"
	"luca/audit"
	"luca/episode"
	"luca/record"
	"luca/world"
	"luca/world/pathway"
	"luca/world/pathway/bayes"
	"luca/world/pathway/plugin"
)

func smallEnv(t *testing.T) *episode.Env {
	t.Helper()
	env, err := episode.NewEnv(plugin.World{}, world.Settings{"genes": "6", "rounds": "3"}, nil, "train", episode.Secret{})
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func playSeed(t *testing.T, env *episode.Env, seed int64, player agent.Func) *record.Record {
	t.Helper()
	r, err := env.Play(t.Context(), agent.Builtin{Name: "subject", Agent: player}, seed)
	if err != nil || r.Status != record.Scored {
		t.Fatalf("%v: %+v", err, r)
	}
	return r
}

// A tampered episode changes the arguments of one tool.
type tampered struct {
	agent.Episode
	tool   string
	change func(json.RawMessage) any
}

func (e tampered) Call(tool string, arguments json.RawMessage) agent.Reply {
	if tool == e.tool {
		arguments = record.Encode(e.change(arguments))
	}
	return e.Episode.Call(tool, arguments)
}

func bayesExcept[Arguments any](tool string, change func(*Arguments)) agent.Func {
	return func(ctx context.Context, e agent.Episode) error {
		return bayes.Play(ctx, tampered{e, tool, func(text json.RawMessage) any {
			arguments := new(Arguments)
			if json.Unmarshal(text, arguments) == nil {
				change(arguments)
			}
			return arguments
		}})
	}
}

// repetitive runs one experiment again and again.
var repetitive = bayesExcept(pathway.ToolRun, func(p *pathway.Plate) {
	p.Experiments = slices.Repeat([]pathway.Experiment{{On: []string{"S1"}}}, len(p.Experiments))
})

func TestPlantedFaultsShowAsSuch(t *testing.T) {
	forgetful := bayesExcept(pathway.ToolSubmit, func(m *pathway.Model) { m.Rules = m.Rules[3:] })
	env, runner := smallEnv(t), new(audit.Runner)
	for name, c := range map[string]struct {
		player            agent.Func
		design, inference bool
	}{"bayes": {bayes.Play, false, false}, "repetitive": {repetitive, true, false}, "forgetful": {forgetful, false, true}} {
		for seed := range int64(2) {
			a, err := runner.Episode(t.Context(), env, playSeed(t, env, seed, c.player))
			if err != nil {
				t.Fatal(err)
			}
			shows := func(gap float64, planted bool) bool { return planted && gap > 0.3 || !planted && gap == 0 }
			gap := a.Gaps[pathway.ScoreEffects]
			if !shows(gap.Design(), c.design) || !shows(gap.Inference(), c.inference) {
				t.Errorf("%s, seed %d: %+v", name, seed, gap)
			}
			if len(a.Steps) != 3 || *a.Steps[2].Reader != gap.Reader || (a.Steps[1].Gain < a.Steps[1].Best/10) != c.design {
				t.Errorf("%s, seed %d: the rounds are worth %s", name, seed, record.Encode(a.Steps))
			}
		}
	}
}

func TestTheExpertPlaysAsTheReferenceDoes(t *testing.T) {
	env := smallEnv(t)
	reasons, err := audit.Explain(t.Context(), env, playSeed(t, env, 0, bayes.Play))
	if err != nil || len(reasons) != 5 || slices.Contains(reasons, "") {
		t.Errorf("got %q, %v", reasons, err)
	}
}

func TestTheExpertSubmitsWhenTheRoundsAreUsed(t *testing.T) {
	env := smallEnv(t)
	r := playSeed(t, env, 0, bayesExcept(pathway.ToolRun, func(p *pathway.Plate) { p.Experiments = p.Experiments[:1] }))
	advice, err := audit.NewTracker(env, 0, env.Condition.Brief()).Advise(t.Context(), r.Calls[:4])
	if err != nil || advice.Tool != pathway.ToolSubmit {
		t.Errorf("got %+v, %v", advice, err)
	}
}

func TestStepRewardsPayForNewsAlone(t *testing.T) {
	env := smallEnv(t)
	rewardsOf := func(r *record.Record) []float64 {
		rewards, err := audit.NewTracker(env, 0, env.Condition.Brief()).Rewards(t.Context(), r.Calls)
		if err != nil {
			t.Fatal(err)
		}
		return rewards
	}
	swept, prior := playSeed(t, env, 0, bayes.Sweep), playSeed(t, env, 0, bayes.NoExperiments).Scores[world.Earned]
	rewards := rewardsOf(swept)
	if sum := rewards[1] + rewards[2] + rewards[3]; math.Abs(prior+sum-swept.Scores[world.Earned]) > 1e-9 || rewards[0] != 0 || rewards[4] != 0 {
		t.Errorf("the rewards are %v, for a rise from %v to %v", rewards, prior, swept.Scores)
	}
	once := rewardsOf(playSeed(t, env, 0, bayesExcept(pathway.ToolRun, func(p *pathway.Plate) {
		p.Experiments = []pathway.Experiment{{On: []string{"S1"}}, {}}
	})))
	if often := rewardsOf(playSeed(t, env, 0, repetitive)); !slices.Equal(often, once) || often[2] != 0 || often[3] != 0 {
		t.Errorf("an experiment earns %v with repeats, and %v beside an empty one", often, once)
	}
}
