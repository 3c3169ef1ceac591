package baseline_test

import (
	"testing"

	"luca/agent"
	"luca/episode"
	"luca/world"
	"luca/world/organism"
	"luca/world/organism/baseline"
)

func TestABlindSearchWinsTheRescueAndEarnsNothing(t *testing.T) {
	const seeds = 100
	for _, tier := range []string{"easy", "medium", "hard"} {
		env, err := episode.NewEnv(organism.World{}, world.Settings{"mode": "disease", "tier": tier}, nil, "", episode.Secret{})
		if err != nil {
			t.Fatal(err)
		}
		means := world.Scores{}
		for seed := range int64(seeds) {
			r, err := env.Play(t.Context(), agent.Builtin{Name: "lottery", Agent: baseline.Lottery}, seed)
			if err != nil {
				t.Fatal(err)
			}
			for name, score := range r.Scores {
				means[name] += score / seeds
			}
		}
		// Its first try alone shows that the rescue comes of searching and stopping.
		if means["rescue"] < 0.65 || means["rescue_first"] > 0.3 || means[world.Earned] > 0.05 {
			t.Errorf("%s: %v", tier, means)
		}
	}
}
