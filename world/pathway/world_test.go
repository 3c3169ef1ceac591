package pathway_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"luca/record"
	"luca/world"
	"luca/world/pathway"
	"luca/world/pathway/guarantee"
)

func sizeOf(c pathway.Config) string {
	return fmt.Sprint(c.NumGenes, c.NumSignals, c.NumReadable, c.Holds, c.Budget, c.Noise)
}

func TestSettingsHaveOneSpelling(t *testing.T) {
	for size, spellings := range map[string][]world.Settings{
		"8 2 8 3 16 0":        {{"tier": "easy"}, {"genes": "8"}},
		"16 3 8 3 36 0.02":    {nil, {"tier": "Medium", "noise": "0.020", "rounds": "8"}},
		"48 5 28 8 64 0.03":   {{"tier": "hard"}, {"genes": "48", "budget": "64"}},
		"144 8 84 20 96 0.03": {{"tier": "extreme"}},
		"32 4 18 6 50 0.025":  {{"genes": "32"}},
		"12 5 12 8 64 0.03":   {{"tier": "hard", "genes": "12"}, {"genes": "12", "signals": "5", "readable": "12", "holds": "8", "budget": "64", "noise": "0.03"}},
	} {
		want := configure(t, spellings[0], "").Brief().Settings
		for _, settings := range append(spellings, want, pathway.World{}.About().Complete(want)) {
			if c := configure(t, settings, ""); sizeOf(c.Config) != size || !maps.Equal(c.Brief().Settings, want) {
				t.Errorf("%v gives %s as %v, want %s as %v", settings, sizeOf(c.Config), c.Brief().Settings, size, want)
			}
		}
	}
}

func TestEverySizeCanBeDrawn(t *testing.T) {
	var last pathway.Config
	for genes := pathway.MinGenes; genes <= pathway.MaxGenes; genes += 1 + genes/32 {
		c := draw(t, world.Settings{"genes": strconv.Itoa(genes)}, "", 0).Config
		if c.NumSignals < last.NumSignals || c.NumReadable < last.NumReadable || c.Holds < last.Holds || c.Budget < last.Budget || c.Noise < last.Noise {
			t.Errorf("%s follows %s", sizeOf(c), sizeOf(last))
		}
		last = c
	}
}

func TestSettingsThatCannotHoldAreRefused(t *testing.T) {
	for _, c := range []struct {
		settings world.Settings
		file     []byte
		want     string
	}{
		{world.Settings{"readable": "17"}, nil, "at most the number of genes"},
		{world.Settings{"readable": "3"}, nil, "at least 4"},
		{world.Settings{"signals": "0"}, nil, "needs a signal"},
		{realNames, nil, "give a file"},
		{world.Settings{"genes": "5"}, []byte(oscillator), "the file has 4 genes"},
		{world.Settings{"tier": "easy"}, []byte(oscillator), "leave tier out"},
		{world.Settings{"feedback": "0.5"}, []byte(oscillator), "cannot apply to a file"},
		{world.Settings{"readable": "1"}, []byte(oscillator), "at least 2"},
		{nil, []byte("A, B"), "at least 3"},
	} {
		if _, err := (pathway.World{}).Configure(c.settings, c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v gives %v, want %s", c.settings, err, c.want)
		}
	}
	_, err := configure(t, nil, "A, S\nB, S\nC, !S").Open(t.Context(), world.Key{})
	if !errors.Is(err, world.ErrSkipped) {
		t.Errorf("a file in which nothing has an effect gives %v", err)
	}
}

func TestGuaranteesHold(t *testing.T) {
	for _, settings := range []world.Settings{{"genes": "3"}, {"tier": "easy"}, nil, {"readable": "4"}, {"tier": "hard"}, {"genes": "6", "feedback": "0.5"}} {
		for seed := range int64(3) {
			if broken := guarantee.Broken(draw(t, settings, "", seed)); broken != nil {
				t.Errorf("%v, seed %d breaks %q", settings, seed, broken)
			}
		}
	}
}

func TestABrokenGuaranteeIsFound(t *testing.T) {
	in := draw(t, world.Settings{"readable": "2"}, "A, S\nB, A\nC, A & D & !D\nD, T & !T", 0)
	if broken := guarantee.Broken(in); !slices.Contains(broken, guarantee.Balanced) || !slices.Contains(broken, guarantee.Visible) {
		t.Errorf("it breaks only %q", broken)
	}
}

// A counter of n bits has a period of 2^n. Its top bit, and what latches on that, show where the window lies.
func TestTheSimulatorsAgreeAtTheEdgesOfTheWindow(t *testing.T) {
	text, carry := "B0, !B0\n", "B0"
	for bit := 1; bit <= 9; bit++ {
		text += fmt.Sprintf("B%d, B%[1]d & !(%s) | !B%[1]d & %[2]s\n", bit, carry)
		carry += fmt.Sprintf(" & B%d", bit)
	}
	n, err := pathway.ParseFile([]byte(text + "At257, At257 | B8\nAt258, At257\nAt513, B9"))
	if err != nil {
		t.Fatal(err)
	}
	batch := pathway.NewBatch(len(n.Rules), 0, 64)
	for gene := range n.Rules {
		batch.Set(1+gene, pathway.Setup{On: []int{gene}})
		batch.Set(32+gene, pathway.Setup{Off: []int{gene}})
	}
	readings := n.Simulator().Run(batch)
	for i := range 64 {
		for gene, want := range guarantee.Simulate(n, batch.Setup(i)) {
			if got := readings.Level(gene, i); got != want {
				t.Errorf("in %v, %s reads %d, want %d", batch.Setup(i), n.Names[gene], got, want)
			}
		}
	}
	want := []pathway.Level{pathway.Cycling, pathway.On, pathway.Cycling, pathway.Off}
	if got := guarantee.Simulate(n, pathway.Setup{})[9:]; !slices.Equal(got, want) {
		t.Errorf("%v read %v, want %v", n.Names[9:], got, want)
	}
}

func TestFeedbackAddsOneRegulatorToItsShareOfGenes(t *testing.T) {
	in := draw(t, world.Settings{"tier": "easy", "feedback": "0.25"}, "", 1)
	changed := 0
	for gene, rule := range draw(t, world.Settings{"tier": "easy"}, "", 1).Rules {
		changed += len(in.Rules[gene].Regulators()) - len(rule.Regulators())
	}
	if changed != 2 || !in.Simulator().HasLoop() {
		t.Errorf("it added %d regulators:\n%s", changed, in.File())
	}
}

func TestAFilesNamesAreHiddenUnlessAskedFor(t *testing.T) {
	orders := map[string]bool{}
	for seed := range int64(8) {
		hidden, shown := draw(t, nil, oscillator, seed), draw(t, realNames, oscillator, seed)
		if told := configure(t, nil, oscillator).Brief().Prompt + string(record.Encode(hidden.Info())); strings.Contains(told, "Latch") {
			t.Errorf("an agent is told %s", told)
		}
		if !reflect.DeepEqual(hidden.Rules, shown.Rules) || !reflect.DeepEqual(hidden.TestSet, shown.TestSet) || hidden.Truth().FileNames["G1"] != shown.Names[0] {
			t.Errorf("seed %d: more than the names differ", seed)
		}
		orders[fmt.Sprint(shown.Names)] = true
	}
	if len(orders) < 4 {
		t.Errorf("eight seeds give only the orders %v", orders)
	}
}

func TestADrawCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := configure(t, world.Settings{"genes": "256", "feedback": "1"}, "").Open(ctx, world.Key{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
