package organism_test

import (
	"context"
	"strings"
	"testing"

	"luca/record"
	"luca/world"
	"luca/world/organism"
)

type tester interface {
	Helper()
	Fatal(...any)
	Fatalf(string, ...any)
}

// A game is an episode with its instance laid open beside it.
type game struct {
	t tester
	world.Episode
	in *organism.Instance
}

// settingsOf reads text such as "tier=hard mode=disease".
func settingsOf(text string) world.Settings {
	settings := world.Settings{}
	for _, pair := range strings.Fields(text) {
		name, value, _ := strings.Cut(pair, "=")
		settings[name] = value
	}
	return settings
}

func configure(t tester, settings string, file []byte) *organism.Condition {
	t.Helper()
	c, err := organism.World{}.Configure(settingsOf(settings), file)
	if err != nil {
		t.Fatal(err)
	}
	return c.(*organism.Condition)
}

func keyOf(seed int) world.Key { return world.Key{}.For("test", int64(seed)) }

func draw(t tester, c *organism.Condition, seed int) *organism.Instance {
	t.Helper()
	in, err := c.Draw(context.Background(), keyOf(seed))
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func open(t tester, c *organism.Condition, seed int) game {
	t.Helper()
	episode, err := c.Open(context.Background(), keyOf(seed))
	if err != nil {
		t.Fatal(err)
	}
	return game{t, episode, draw(t, c, seed)}
}

func newGame(t *testing.T, settings string, seed int) game {
	t.Helper()
	return open(t, configure(t, settings, nil), seed)
}

// do makes a call that must be accepted.
func (g game) do(tool string, arguments any) any {
	g.t.Helper()
	reply := g.Call(tool, record.Encode(arguments))
	if reply.Refused() {
		g.t.Fatalf("%s was refused: %v", tool, reply.Result)
	}
	return reply.Result
}

// refused makes a call that must be refused, with words that say why.
func (g game) refused(tool string, arguments any, words string) {
	g.t.Helper()
	result := g.Call(tool, record.Encode(arguments)).Result
	if refusal, _ := result.(world.Refusal); !strings.Contains(refusal.Message, words) {
		g.t.Fatalf("%s gave %v, want a refusal with %q", tool, result, words)
	}
}

func (g game) doses(doses ...organism.Dose) organism.Experiment {
	return organism.Experiment{Interventions: g.in.Spell(doses)}
}

func (g game) reveal() organism.NextTask {
	g.t.Helper()
	return g.do(organism.ToolNextTask, nil).(organism.NextTask)
}

// answer reveals the next task and answers it.
func (g game) answer(profile organism.Profile) {
	g.t.Helper()
	g.do(organism.ToolPredict, organism.Prediction{TaskID: g.reveal().TaskID, Prediction: g.in.Label(profile)})
}

func (g game) trueDiagnosis() organism.Diagnosis {
	return organism.Diagnosis{Target: g.in.Name(g.in.Fault.Target), Type: g.in.Fault.Type}
}

func (g game) cure() organism.Experiment {
	return g.doses(organism.Dose{Target: g.in.Fault.Target, Verb: g.in.Fault.Type.Opposite()})
}

func asExperiment(task *organism.PosedTask) organism.Experiment {
	e := organism.Experiment{Interventions: organism.Interventions{}}
	for name, verb := range task.Interventions {
		e.Interventions[name] = verb.Type
	}
	return e
}

// solve returns an experiment's noiseless outcome.
func (g game) solve(e organism.Experiment) organism.Profile {
	g.t.Helper()
	var doses []organism.Dose
	for name, verb := range e.Interventions {
		dose, err := organism.NewReader(g.in.Organism).Dose(name, string(verb))
		if err != nil {
			g.t.Fatal(err)
		}
		doses = append(doses, dose)
	}
	profile, _ := organism.NewSolver(g.in.Organism).Phenotypes(doses...)
	return profile
}
