package episode_test

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"luca/agent"
	"luca/episode"
	"luca/record"
	"luca/world"
	"luca/world/organism/baseline"
	"luca/world/organism/plugin"
)

// grown is the organism world with one more setting, score and measure.
type grown struct{ plugin.World }

func (g grown) About() world.About {
	about := g.World.About()
	about.Settings = append(slices.Clone(about.Settings), world.Setting{Name: "weather", Default: "dry", Choices: []string{"dry", "wet"}})
	about.Scores = append(slices.Clone(about.Scores), world.Score{Name: "style", Max: 1})
	return about
}

func (g grown) Configure(given world.Settings, file []byte) (world.Condition, error) {
	old := maps.Clone(given)
	delete(old, "weather")
	condition, err := g.World.Configure(old, file)
	return grownCondition{condition, cmp.Or(given["weather"], "dry")}, err
}

type grownCondition struct {
	world.Condition
	weather string
}

func (c grownCondition) Brief() world.Brief {
	brief := c.Condition.Brief()
	brief.Settings = maps.Clone(brief.Settings)
	brief.Settings["weather"] = c.weather
	return brief
}

func (c grownCondition) Open(ctx context.Context, key world.Key) (world.Episode, error) {
	e, err := c.Condition.Open(ctx, key)
	return grownEpisode{e}, err
}

type grownEpisode struct{ world.Episode }

func (e grownEpisode) Call(tool string, arguments json.RawMessage) world.Reply {
	reply := e.Episode.Call(tool, arguments)
	if ended, ok := reply.Result.(world.Ended); ok {
		ended.Scores["style"] = 0.5
	}
	return reply
}

func (e grownEpisode) End() world.Outcome {
	outcome := e.Episode.End()
	outcome.Scores["style"], outcome.Measures["haste"] = 0.5, 1
	return outcome
}

func TestRecordsSurviveTheirWorldsGrowth(t *testing.T) {
	sweep := agent.Builtin{Name: "causal-sweep", Version: 1, Agent: baseline.CausalSweep}
	play := func(w world.World, settings world.Settings) (*episode.Env, *record.Record) {
		env, err := episode.NewEnv(w, settings, nil, "", episode.Secret{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := env.Play(t.Context(), sweep, 7)
		if err != nil {
			t.Fatal(err)
		}
		return env, r
	}
	_, before := play(plugin.World{}, world.Settings{"mode": "disease"})
	env, after := play(grown{}, world.Settings{"mode": "disease"})
	_, wet := play(grown{}, world.Settings{"mode": "disease", "weather": "wet"})

	const released = "b5b9b39ee362a6975e20e409" // as the first release stored it
	if before.ID != released || after.ID != released || wet.ID == released || after.Scores["style"] != 0.5 {
		t.Errorf("the id is %s before, %s after, and %s with the new setting changed", before.ID, after.ID, wet.ID)
	}
	for _, r := range []*record.Record{before, after} {
		if err := env.Verify(t.Context(), r); err != nil {
			t.Error(err)
		}
	}

	after.Scores["style"] = 1
	delete(before.Scores, "diagnosis")
	if env.Verify(t.Context(), after) == nil || env.Verify(t.Context(), before) == nil {
		t.Error("an edited new score, or a deleted old one, passed")
	}
}
