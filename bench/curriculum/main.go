// Curriculum measures each level on the train split, and prints a table. Its
// baseline column is what the worlds declare as world.Level.Baseline.
//
//	go run ./bench/curriculum [-seeds 200] [LEVEL...]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"

	"luca/agent"
	"luca/episode"
	"luca/world"
	_ "luca/world/all"
)

var (
	seeds  = flag.Int64("seeds", 200, "seeds for each agent")
	groups = flag.Int64("groups", 20, "groups of rollouts of the agent named random")
)

const groupSize = 8

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func earned(env *episode.Env, player agent.Builtin, seed int64, repeat int) float64 {
	live := must(env.Start(context.Background(), "", env.Group(player.Name, nil), seed, repeat))
	return must(live.Play(context.Background(), player.Agent)).Scores[world.Earned]
}

// differing is the share of groups in which an agent's rollouts do not all earn
// the same. A trainer that compares rollouts learns nothing from the others.
func differing(env *episode.Env, player agent.Builtin) (share float64) {
	for seed := range *groups {
		first := earned(env, player, seed, 0)
		for repeat := 1; repeat < groupSize; repeat++ {
			if earned(env, player, seed, repeat) != first {
				share += 1 / float64(*groups)
				break
			}
		}
	}
	return share
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	fmt.Printf("%-18s %8s %8s  %s\n", "level", "declared", "baseline", "groups that differ")
	for _, level := range world.Curriculum() {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), level.Name) {
			continue
		}
		env := must(episode.NewEnv(must(world.Find(level.World)), level.Settings, nil, "train", episode.Secret{}))
		var baseline, differ float64
		for _, player := range agent.Builtins(env.World) {
			switch player.Name {
			case level.BaselineAgent:
				for seed := range *seeds {
					baseline += earned(env, player, seed, 0) / float64(*seeds)
				}
			case "random":
				differ = differing(env, player)
			}
		}
		fmt.Printf("%-18s %8.2f %8.2f  %.2f\n", level.Name, level.Baseline, baseline, differ)
	}
}
