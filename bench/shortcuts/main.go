// Shortcuts trains a policy to earn as much as it can in the organism world
// without learning from an experiment, and scores it on unseen seeds.
//
// The policy sees all that is free: the description and both tasks. Two small
// networks, trained on the train split's truths, turn that into predictions and a
// diagnosis. It then searches for a rescue, in the way that did best in training.
//
//	go run ./bench/shortcuts
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"luca/agent"
	"luca/episode"
	"luca/world"
	"luca/world/organism"
	"luca/world/organism/baseline"
)

var (
	trainSeeds = flag.Int64("train", 4000, "organisms to train on")
	firstSeed  = flag.Int64("first", 1000, "the first test seed")
	testSeeds  = flag.Int64("test", 300, "test seeds")
	epochs     = flag.Int("epochs", 30, "passes over the training set")
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func train(env *episode.Env) *policy {
	type example struct {
		*view
		truth   organism.Truth
		choices []choice
	}
	var examples []example
	for seed := range *trainSeeds {
		referee := must(env.Condition.Open(context.Background(), env.Key(seed)))
		info := referee.Call(organism.ToolInfo, nil).Result.(organism.Info)
		e := example{truth: referee.End().Truth.(organism.Truth)}
		e.view = newView(info, [tasks]organism.Interventions{e.truth.Tasks[0].Interventions, e.truth.Tasks[1].Interventions})
		if e.truth.Fault != nil {
			e.choices = e.view.choices()
		}
		examples = append(examples, e)
	}
	const batch = 50
	dice := rand.New(rand.NewPCG(1, 2))
	p := newPolicy(dice)
	for epoch := range *epochs {
		left := 1 - float64(epoch)/float64(*epochs)
		for n, i := range dice.Perm(len(examples)) {
			p.learnSkill(examples[i].view, examples[i].truth, max(2*left-1.5, 0))
			p.learnDiagnosis(examples[i].choices, examples[i].truth.Fault)
			if n%batch == batch-1 {
				p.predictor.ascend(0.01 * left)
				p.diagnoser.ascend(0.01 * left)
			}
		}
	}
	best, most := 0, 0.0
	for p.extra = 1; p.extra <= 4 && examples[0].truth.Fault != nil; p.extra++ {
		if scores, _ := evaluate(env, p, 0, 300); scores[world.Earned] > most {
			best, most = p.extra, scores[world.Earned]
		}
	}
	p.extra = best
	return p
}

// evaluate returns the mean scores, and half the width of a 95% interval for Earned.
func evaluate(env *episode.Env, player agent.Agent, first, seeds int64) (means world.Scores, margin float64) {
	means = world.Scores{}
	n, squares := float64(seeds), 0.0
	for seed := first; seed < first+seeds; seed++ {
		live := must(env.Start(context.Background(), "", env.Group("", nil), seed, 0))
		scores := must(live.Play(context.Background(), player)).Scores
		for name, score := range scores {
			means[name] += score / n
		}
		squares += scores[world.Earned] * scores[world.Earned] / n
	}
	return means, 1.96 * math.Sqrt((squares-means[world.Earned]*means[world.Earned])/(n-1))
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	fmt.Println("mode     tier    policy   earned         composite  skill  diagnosis  rescue")
	for _, mode := range []string{"healthy", "disease"} {
		for _, tier := range []string{"easy", "medium", "hard"} {
			open := func(split string) *episode.Env {
				return must(episode.NewEnv(organism.World{}, world.Settings{"mode": mode, "tier": tier}, nil, split, episode.Secret{}))
			}
			for i, player := range []agent.Agent{agent.Func(baseline.Random), agent.Func(baseline.Lottery), train(open("train"))} {
				s, margin := evaluate(open("test"), player, *firstSeed, *testSeeds)
				fmt.Printf("%-8s %-7s %-8s %.3f ± %.3f  %-9.3f  %.3f  %-9.3f  %.3f\n",
					mode, tier, []string{"random", "lottery", "trained"}[i], s[world.Earned], margin, s[world.Composite], s["skill"], s["diagnosis"], s["rescue"])
			}
		}
	}
}
