package pathway_test

import (
	"fmt"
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
	rest := "(S1&S2|S1&S3|S2&S3)"
	if len(info.Signals) < 3 {
		rest = "(" + strings.Join(info.Signals, "&") + ")"
	}
	follow := func(sources []string) string {
		sources = sources[:min(len(sources), 14)]
		return fmt.Sprintf("%s & %s | !%[1]s & (%[3]s)", rest, strings.Join(sources, "&"), strings.Join(sources, "|"))
	}
	models := map[string]map[string]string{"latch": {}, "latch both ways": {}, "follow the hidden": {}, "follow the signals": {}}
	for _, gene := range info.Genes {
		models["latch"][gene] = strings.Join(info.Genes[:min(len(info.Genes), pathway.MaxRegulators)], "|")
		// The first gene comes on after one step, and until then sets the rest.
		models["latch both ways"][gene] = fmt.Sprintf("!%s & %s | %s", info.Genes[0], rest, follow(info.Genes[1:]))
		models["follow the signals"][gene] = strings.Join(info.Signals, "|") // for the wiring score
		models["follow the hidden"][gene] = rest
		if len(hidden) > 0 && !slices.Contains(hidden, gene) {
			models["follow the hidden"][gene] = follow(hidden)
		}
	}
	models["latch both ways"][info.Genes[0]] = "1"
	return models
}

// bestBlindScores gives, for each score, the highest mean of any blind model.
func bestBlindScores(tb testing.TB, settings world.Settings, seeds int) world.Scores {
	means, best := map[[2]string]float64{}, world.Scores{}
	for seed := range int64(seeds) {
		in := draw(tb, settings, "", seed)
		for model, rules := range blindModels(in.Info()) {
			for name, score := range ask[world.Ended](tb, in.Open(), pathway.ToolSubmit, map[string]any{"rules": rules}).Scores {
				means[[2]string{model, name}] += score / float64(seeds)
				best[name] = max(best[name], means[[2]string{model, name}])
			}
		}
	}
	return best
}

func TestModelsThatIgnoreTheReadingsEarnLittle(t *testing.T) {
	if best := bestBlindScores(t, nil, 20)[pathway.ScoreEffects]; best > 0.08 || best < 0.04 {
		t.Errorf("the best scores %.3f", best)
	}
}

// A testKind is what can matter in a test to one who cannot tell the genes apart: the numbers of
// signals that are on, of genes held on and off, and of unreadable ones among them, up to 3.
type testKind struct{ signals, on, off, unreadable int }

// A tally counts the readings in tests of one kind, by whether the truth has them stay, rise or fall.
type tally [3]float64

const stay, rise, fall = 0, 1, 2

func tallyTests(in *pathway.Instance) map[testKind]tally {
	tests, controls, tallies := in.Simulator().Run(in.Tests), in.Simulator().Run(in.Controls), map[testKind]tally{}
	for i := range pathway.NumTests {
		setup := in.Tests.Setup(i)
		held := setup.Held(in.NumGenes)
		kind := testKind{on: len(held) - len(setup.Off), off: len(setup.Off)}
		kind.signals = len(setup.On) - kind.on
		kind.unreadable = min(len(slices.DeleteFunc(held, func(gene int) bool { return slices.Contains(in.Readable, gene) })), 3)
		counts := tallies[kind]
		for _, gene := range in.Readable {
			switch level := tests.Level(gene, i); {
			case in.Tests.Held[gene].Has(i):
			case level == controls.Level(gene, i):
				counts[stay]++
			case level == pathway.On:
				counts[rise]++
			default:
				counts[fall]++
			}
		}
		tallies[kind] = counts
	}
	return tallies
}

// score is the two parts of the effects score, if every gene is guessed to do the same.
func (t tally) score(guess int) (right, either float64) {
	if guess == stay {
		return 0, t[rise] + t[fall]
	}
	return t[guess], t[stay] + t[rise] + t[fall]
}

// idealGuesser estimates the most that the prior is worth. It guesses for each kind of test, with no need
// for rules that would behave so. It is fitted on some seeds, and scored on as many others.
func idealGuesser(tb testing.TB, settings world.Settings, seeds int) (mean float64) {
	var fitted []map[testKind]tally
	for seed := range seeds {
		fitted = append(fitted, tallyTests(draw(tb, settings, "", int64(seeds+seed))))
	}
	guesses := map[testKind]int{}
	score := func(tallies map[testKind]tally) (right, either float64) {
		for kind, t := range tallies {
			r, e := t.score(guesses[kind])
			right, either = right+r, either+e
		}
		return right, either
	}
	// Each pass takes the guesses that raise the mean score most, to first order about the last ones.
	for range 10 {
		slopes := map[testKind]tally{}
		for _, tallies := range fitted {
			right, either := score(tallies)
			for kind, t := range tallies {
				slope := slopes[kind]
				for guess := range slope {
					r, e := t.score(guess)
					slope[guess] += (r - e*right/either) / either
				}
				slopes[kind] = slope
			}
		}
		for kind, slope := range slopes {
			guesses[kind] = slices.Index(slope[:], slices.Max(slope[:]))
		}
	}
	for seed := range seeds {
		right, either := score(tallyTests(draw(tb, settings, "", int64(seed))))
		mean += right / either / float64(seeds)
	}
	return mean
}

// BenchmarkBlindModels reports what guessing earns, over as many seeds as -benchtime=Nx says.
func BenchmarkBlindModels(b *testing.B) {
	for _, genes := range []string{"4", "8", "16", "48", "144"} {
		settings := world.Settings{"genes": genes}
		b.Run(genes+"/models", func(b *testing.B) {
			best := bestBlindScores(b, settings, b.N)
			for _, name := range []string{pathway.ScoreEffects, pathway.ScoreSolved, pathway.ScoreWiring} {
				b.ReportMetric(best[name], name)
			}
		})
		b.Run(genes+"/ideal", func(b *testing.B) { b.ReportMetric(idealGuesser(b, settings, b.N), pathway.ScoreEffects) })
	}
}
