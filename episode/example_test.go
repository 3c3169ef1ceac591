package episode_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"luca/agent"
	"luca/episode"
	"luca/record"
	"luca/world"
	_ "luca/world/all"
	"luca/world/organism/baseline"
)

// This plays the episode that `luca run --agent causal-sweep --mode disease
// --tier medium --seed 7` does, exports its record, and replays the export.
func Example() {
	ctx := context.Background()
	w, err := world.Find("organism")
	if err != nil {
		log.Fatal(err)
	}
	env, err := episode.NewEnv(w, world.Settings{"mode": "disease"}, nil, "test", episode.Secret{})
	if err != nil {
		log.Fatal(err)
	}
	played, err := env.Play(ctx, agent.Builtin{Name: "causal-sweep", Version: 1, Agent: baseline.CausalSweep}, 7)
	if err != nil {
		log.Fatal(err)
	}

	var exported record.Record
	if err := json.Unmarshal(played.Export(), &exported); err != nil {
		log.Fatal(err)
	}
	if env, err = episode.EnvOf(&exported, episode.Secret{}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s earned %.3f; replay error: %v\n", exported.ID, exported.Scores[world.Earned], env.Verify(ctx, &exported))
	// Output: b5b9b39ee362a6975e20e409 earned 0.968; replay error: <nil>
}
