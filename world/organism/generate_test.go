package organism_test

import (
	"context"
	"errors"
	"maps"
	"math"
	"strings"
	"testing"

	"luca/world/organism"
)

func TestEdgesMatchThePapersTable(t *testing.T) {
	for settings, want := range map[string]float64{"tier=easy": 34, "tier=medium": 69, "tier=hard": 103} {
		c, mean := configure(t, settings, nil), 0.0
		for seed := range 200 {
			for _, gene := range draw(t, c, seed).Genes {
				mean += float64(len(gene.Inputs)) / 200
			}
		}
		if math.Abs(mean-want) > 2 {
			t.Errorf("%s: %.1f edges on average, want %v", settings, mean, want)
		}
	}
}

func TestFaultTypesAreEvenUnderStandardRules(t *testing.T) {
	c, counts := configure(t, "tier=easy mode=disease", nil), map[organism.FaultType]int{}
	for seed := range 600 {
		counts[draw(t, c, seed).Fault.Type]++
	}
	for _, kind := range organism.FaultTypes() {
		if counts[kind] < 165 || counts[kind] > 235 {
			t.Errorf("the counts are %v", counts)
		}
	}
}

func TestAlternativesMatchARecount(t *testing.T) {
	c, total := configure(t, "tier=hard mode=disease", nil), 0
	for seed := range 40 {
		in, want := draw(t, c, seed), 0
		var others []organism.Fault
		for p := range in.Phenotypes {
			for _, term := range in.Readout(p) {
				others = append(others, organism.Fault{Target: organism.Target(term.Gene), Type: organism.LockHigh}, organism.Fault{Target: organism.Target(term.Gene), Type: organism.LockLow})
			}
		}
		for signal := range in.Signals {
			others = append(others, organism.Fault{Target: organism.Target(20 + signal), Type: organism.Persist})
		}
		for _, other := range others {
			o := *in.Organism
			o.Fault = &other
			rest, _ := organism.NewSolver(&o).Settle(in.HealthyRest)
			o.Rest = rest
			sick := o.Express(rest)
			treated, _ := organism.NewSolver(&o).Phenotypes(organism.Dose{Target: other.Target, Verb: other.Type.Opposite()})
			admissible := false
			for p := range sick {
				admissible = admissible || math.Abs(sick[p]-0.5) > 0.15 && math.Abs(treated[p]-0.5) <= 0.15
			}
			if admissible && other != *in.Fault && sick.Distance(in.Express(in.Rest)) <= 0.10 {
				want++
			}
		}
		if got, _ := in.Alternatives(); got != want {
			t.Errorf("seed %d: %d alternatives, want %d", seed, got, want)
		}
		total += want
	}
	if total == 0 {
		t.Error("no seed had an alternative")
	}
}

func TestEqualConditionsHaveEqualSettings(t *testing.T) {
	plain := configure(t, "", nil).Brief()
	spelt := configure(t, "tier=MEDIUM genes=20.0 budget=31 noise=0.010 tasks=rescue,predict", nil).Brief()
	if !maps.Equal(plain.Settings, spelt.Settings) || plain.Prompt != spelt.Prompt {
		t.Errorf("%v differs from %v", spelt.Settings, plain.Settings)
	}
	if budget := configure(t, "genes=1280", nil).Brief().Budget; budget != 1471 {
		t.Errorf("the budget at 1,280 genes is %d, want 1471", budget)
	}
}

// impatient is cancelled once it has been asked so many times whether it is.
type impatient struct {
	context.Context
	cancel      context.CancelFunc
	asked, most int
}

func (c *impatient) Err() error {
	c.asked++
	if c.asked == c.most {
		c.cancel()
	}
	return c.Context.Err()
}

func TestGenerationStopsMidwayWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// Each of its 75 latent genes is tested in turn, so the tenth question comes within the first draw.
	watched := &impatient{Context: ctx, cancel: cancel, most: 10}
	_, err := configure(t, "tier=hard genes=300", nil).Open(watched, keyOf(0))
	if !errors.Is(err, context.Canceled) || watched.asked > 15 {
		t.Errorf("got %v, after %d questions", err, watched.asked)
	}
}

func TestImpossibleSettingsNameTheirCause(t *testing.T) {
	for settings, words := range map[string]string{
		"tier=brutal":                 "choose from easy, medium, hard",
		"genes=9":                     "from 10 to 20000",
		"genes=20001":                 "from 10 to 20000",
		"genes=NaN":                   "from 10 to 20000",
		"genes=5001 rules=published":  "from 10 to 5000 under published",
		"genes=51 vocabulary=real":    "50 symbols",
		"tasks=diagnose":              "nothing to diagnose",
		"colour=red":                  `no setting "colour"`,
		"num_tasks=19":                "only 18 pairs",
		"tier=hard observability=0.9": "more than 1",
		"rules=published genes=5000 inter_density=1": "the limit is",
		"rules=published steepness=0.05":             "fewer than 2 gene pairs move a phenotype",
		"rules=published steepness=0.3 mode=disease": "no fault is admissible",
	} {
		c, err := organism.World{}.Configure(settingsOf(settings), nil)
		if err == nil {
			_, err = c.Open(t.Context(), keyOf(0))
		}
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want an error with %q", settings, err, words)
		}
	}
}
