package bayes

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"

	"luca/agent"
	"luca/episode"
	"luca/record"
	"luca/world"
	"luca/world/pathway"
	"luca/world/portable"
)

func newEnv(tb testing.TB, settings world.Settings, file []byte) *episode.Env {
	tb.Helper()
	env, err := episode.NewEnv(pathway.World{}, settings, file, "train", episode.Secret{})
	if err != nil {
		tb.Fatal(err)
	}
	return env
}

func playSeed(tb testing.TB, env *episode.Env, player agent.Func, seed int64) *record.Record {
	tb.Helper()
	r, err := env.Play(tb.Context(), agent.Builtin{Agent: player}, seed)
	if err != nil || r.Ending != record.EndingFinished {
		tb.Fatalf("%v: %s", err, record.Encode(r))
	}
	return r
}

func meanScore(tb testing.TB, env *episode.Env, player agent.Func, seeds int64) (mean float64) {
	for seed := range seeds {
		mean += playSeed(tb, env, player, seed).Scores[pathway.ScoreEffects] / float64(seeds)
	}
	return mean
}

func TestPlanningBeatsTheBaselines(t *testing.T) {
	env := newEnv(t, world.Settings{"tier": "easy"}, nil)
	planned, random, blind := meanScore(t, env, Play, 5), meanScore(t, env, Random, 5), meanScore(t, env, NoExperiments, 5)
	if planned < 0.8 || random > planned-0.15 || blind > random-0.15 {
		t.Errorf("bayes scores %.3f, random %.3f and no-experiments %.3f", planned, random, blind)
	}
}

func TestItFindsAnOscillatorAndALatchInAFile(t *testing.T) {
	file := []byte("Grow, Food & !Stop\nStop, Grow\nLatch, Latch | Grow\nRest, !Food & !Latch")
	if score := meanScore(t, newEnv(t, world.Settings{"budget": "16"}, file), Play, 2); score < 0.9 {
		t.Errorf("it scores %.3f", score)
	}
}

func TestItPlaysAtTheEdgesOfTheSettings(t *testing.T) {
	for _, settings := range []world.Settings{{"budget": "0"}, {"holds": "3"}, {"noise": "0.5"}, {"readable": "1"}, {"feedback": "1"}, {"budget": "130", "rounds": "2"}} {
		settings["genes"] = "3"
		playSeed(t, newEnv(t, settings, nil), Play, 0)
	}
	playSeed(t, newEnv(t, nil, []byte("A, !C\nB, A\nC, B")), Play, 0)
}

func TestPlayDoesNotDependOnTheNumberOfCores(t *testing.T) {
	env := newEnv(t, world.Settings{"genes": "5", "feedback": "0.2"}, nil)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := playSeed(t, env, Play, 0)
	runtime.GOMAXPROCS(5)
	if part := record.Difference(one, playSeed(t, env, Play, 0)); part != "" {
		t.Errorf("they differ in %s", part)
	}
}

// observed returns a reader that has been given n random experiments, and has not yet sampled.
func observed(tb testing.TB, settings world.Settings, n int) (*Reader, pathway.Batch) {
	env := newEnv(tb, settings, nil)
	in, err := env.Condition.(*pathway.Condition).Draw(tb.Context(), env.Key(0))
	if err != nil {
		tb.Fatal(err)
	}
	r, batch := NewReader(in.Info()), pathway.RandomBatch(portable.NewStream(world.Key{}), in.NumGenes, in.NumSignals, in.Holds, n)
	var plate pathway.Plate
	for i := range n {
		plate.Experiments = append(plate.Experiments, r.index.Experiment(batch.Setup(i)))
	}
	if err := r.add(in.Open().Call(pathway.ToolRun, record.Encode(plate)).Result.(pathway.Round).Results); err != nil {
		tb.Fatal(err)
	}
	return r, batch
}

// A chain updates its readings and its order piece by piece. They must stay what the world's simulator gives.
func TestAChainKeepsTrackOfItsModel(t *testing.T) {
	for _, feedback := range []string{"0", "0.3"} {
		r, batch := observed(t, world.Settings{"genes": "12", "budget": "100", "feedback": feedback}, 100)
		c := newChain(r.problem, r.blocks, nil, world.Key{})
		first := c.anneal(t.Context(), nil, 50, 1)[0]
		c.boltzmann.set(0.3)
		for sweep := range 60 {
			c.sweep(t.Context(), 1)
			for range 20 {
				c.crossOver(first)
			}
			want := r.network(&c.model).Simulator().Run(batch)
			for i := range 100 {
				for gene := range r.genes {
					got := &c.responses[i/64]
					on, cycling := got.value[gene]>>(i%64)&1 == 1, got.cycling[gene]>>(i%64)&1 == 1
					if level := want.Level(gene, i); cycling != (level == pathway.Cycling) || !cycling && on != (level == pathway.On) {
						t.Fatalf("feedback %s, sweep %d: gene %d is wrong in experiment %d", feedback, sweep, gene, i)
					}
				}
			}
			if !slices.IsSortedFunc(c.order, func(a, b uint16) int { return int(c.place[a] - c.place[b]) }) {
				t.Fatalf("feedback %s, sweep %d: the order is not that of the places", feedback, sweep)
			}
		}
	}
}

func TestPlayCanBeCancelled(t *testing.T) {
	r, _ := observed(t, world.Settings{"tier": "hard"}, 64)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := r.Plan(ctx, 8)
	if !errors.Is(err, context.Canceled) || !errors.Is(r.Observe(ctx, nil), context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkSweep(b *testing.B) {
	for _, tier := range []string{"medium", "hard", "extreme"} {
		b.Run(tier, func(b *testing.B) {
			settings := world.Settings{"tier": tier}
			r, _ := observed(b, settings, newEnv(b, settings, nil).Condition.Brief().Budget)
			c := newChain(r.problem, r.blocks, nil, world.Key{})
			c.anneal(b.Context(), nil, 200, 1)
			for b.Loop() {
				c.sweep(b.Context(), 2)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(2*b.N*r.genes), "ns/gene")
		})
	}
}
