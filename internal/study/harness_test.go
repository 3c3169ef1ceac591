package study_test

import (
	"slices"
	"testing"

	"luca/episode"
	"luca/internal/catalog"
	"luca/internal/study"
	"luca/world"
	"luca/world/organism"
)

// withNewTool is the organism, with one more tool in its hard tier.
type withNewTool struct{ organism.World }

var newTool = world.Tool{Name: "sequence", InputSchema: []byte(`{"type":"object"}`)}

func (w withNewTool) About() world.About {
	about := w.World.About()
	about.Tools = append(slices.Clone(about.Tools), newTool)
	return about
}

func (w withNewTool) Configure(settings world.Settings, file []byte) (world.Condition, error) {
	condition, err := w.World.Configure(settings, file)
	if err == nil && settings["tier"] == "hard" {
		condition = offersNewTool{condition}
	}
	return condition, err
}

type offersNewTool struct{ world.Condition }

func (c offersNewTool) Brief() world.Brief {
	brief := c.Condition.Brief()
	brief.Tools = append(slices.Clone(brief.Tools), newTool)
	return brief
}

type catalogOf struct {
	catalog.Catalog
	world world.World
}

func (c catalogOf) World(string) (world.World, error) { return c.world, nil }

func TestANewToolChangesOnlyItsOwnCondition(t *testing.T) {
	key := func(w world.World, tier string) string {
		plan := study.Plan{Agents: []study.AgentSpec{{Name: "vllm/m"}}, Grids: []world.Grid{{"tier": {tier}, "mode": {"healthy"}}}}
		s, err := study.New(plan, catalogOf{world: w}, episode.Secret{})
		if err != nil {
			t.Fatal(err)
		}
		forecasts, _ := s.Forecast(nil)
		return forecasts[0].Key()
	}
	for tier, want := range map[string]bool{"easy": true, "hard": false} {
		if same := key(organism.World{}, tier) == key(withNewTool{}, tier); same != want {
			t.Errorf("a model's identity in the %s tier stayed the same: %v", tier, same)
		}
	}
}
