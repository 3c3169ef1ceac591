package pathway_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"luca/world"
	"luca/world/pathway"
)

// blindModels are the best known without any reading. Each predicts
// that a hold moves every gene, since a missed effect costs as much as a false one.
// Most regulators activate, so the better ones have genes rest on when most signals are.
func blindModels(info pathway.Info) map[string]map[string]string {
	hidden := slices.DeleteFunc(slices.Clone(info.Genes), func(gene string) bool { return slices.Contains(info.Readable, gene) })
	var majority []string
	for set := range 1 << min(len(info.Signals), 5) {
		var on []string
		for i, signal := range info.Signals {
			if set>>i&1 == 1 {
				on = append(on, signal)
			}
		}
		if len(on) == min(len(info.Signals), 5)/2+1 {
			majority = append(majority, strings.Join(on, "&"))
		}
	}
	rest := "(" + strings.Join(majority, "|") + ")"
	follow := func(sources []string) string {
		sources = sources[:min(len(sources), 14)]
		return fmt.Sprintf("%s & %s | !%[1]s & (%[3]s)", rest, strings.Join(sources, "&"), strings.Join(sources, "|"))
	}
	models := map[string]map[string]string{"latch": {}, "latch both ways": {}, "follow the hidden": {}}
	for _, gene := range info.Genes {
		models["latch"][gene] = strings.Join(info.Genes[:min(len(info.Genes), pathway.MaxRegulators)], "|")
		// The first gene comes on after one step, and until then sets the rest.
		models["latch both ways"][gene] = fmt.Sprintf("!%s & %s | %s", info.Genes[0], rest, follow(info.Genes[1:]))
		models["follow the hidden"][gene] = rest
		if len(hidden) > 0 && !slices.Contains(hidden, gene) {
			models["follow the hidden"][gene] = follow(hidden)
		}
	}
	models["latch both ways"][info.Genes[0]] = "1"
	return models
}

// blindScores gives each blind model's mean score.
func blindScores(tb testing.TB, tier string, seeds int64) map[string]float64 {
	means := map[string]float64{}
	for seed := range seeds {
		in := draw(tb, world.Settings{"tier": tier}, "", seed)
		for name, rules := range blindModels(in.Info()) {
			ended := ask[world.Ended](tb, in.Open(), pathway.ToolSubmit, map[string]any{"rules": rules})
			means[name] += ended.Scores[pathway.ScoreEffects] / float64(seeds)
		}
	}
	return means
}

func TestModelsThatIgnoreTheReadingsEarnLittle(t *testing.T) {
	for name, mean := range blindScores(t, "medium", 20) {
		if mean > 0.08 || mean < 0.04 {
			t.Errorf("%s scores %.3f", name, mean)
		}
	}
}

// BenchmarkBlindModels reports the best blind model's score, over as many seeds as -benchtime=Nx says.
func BenchmarkBlindModels(b *testing.B) {
	for _, tier := range []string{"easy", "medium", "hard", "extreme"} {
		b.Run(tier, func(b *testing.B) {
			b.ReportMetric(slices.Max(slices.Collect(maps.Values(blindScores(b, tier, int64(b.N))))), "effects")
		})
	}
}
