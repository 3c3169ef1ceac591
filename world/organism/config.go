package organism

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"luca/world"
)

// Rules are the points on which the standard and the published benchmark differ.
type Rules struct {
	Name     string
	MaxGenes int
	// Gain is the readouts' γ, or 0 to use the tier's β.
	Gain float64
	// SizeInvariant keeps in-degree, a signal's reach and a reading's noise as at 20 genes.
	SizeInvariant bool
	// DefeatAddition admits only tasks that adding single-gene effects gets wrong.
	DefeatAddition bool
	// Sealed forbids measuring while a task is open, and withholds feedback.
	Sealed bool
	// EvenFaults draws the fault's type before the organism, so each has probability ⅓.
	EvenFaults bool
	// BestRescue scores the best attempt instead of the last.
	BestRescue bool
}

var ruleSets = map[string]Rules{
	"standard":  {Name: "standard", MaxGenes: 20000, Gain: 3, SizeInvariant: true, DefeatAddition: true, Sealed: true, EvenFaults: true},
	"published": {Name: "published", MaxGenes: 5000, BestRescue: true},
}

// Params are a tier's generative parameters, from the paper's Table 1.
type Params struct {
	Observability    float64 // share of genes in a readout
	IntraDensity     float64 // chance of an edge within a module
	InterDensity     float64 // and between modules
	Inhibition       float64 // chance that a signed weight is negative
	Steepness        float64 // β
	Noise            float64 // σ
	LatentFraction   float64
	FFLFraction      float64 // feed-forward loops per gene
	FeedbackFraction float64 // feedback loops per gene
}

var tiers = map[string]Params{
	"easy":   {0.8, 0.25, 0.04, 0.2, 0.7, 0.005, 0, 0.07, 0},
	"medium": {0.6, 0.40, 0.08, 0.3, 1.0, 0.010, 0, 0.13, 0.13},
	"hard":   {0.5, 0.50, 0.15, 0.4, 2.0, 0.030, 0.25, 0.20, 0.27},
}

// Config is a condition's settings, typed. It is public knowledge: it fixes the
// prior that organisms are drawn from, and says nothing of any one of them.
type Config struct {
	Params
	Rules    Rules
	Tier     string
	Disease  bool
	Genes    int
	Budget   int
	NumTasks int
	// Predict, Diagnose and Rescue say what is asked.
	Predict, Diagnose, Rescue bool

	// HeldOut marks, in the order of FaultTypes, those that are never drawn.
	HeldOut [3]bool

	Backwards  bool
	RealNames  bool
	PermitsBio bool
	Disclose   bool
}

// maxEdges bounds the memory of a generated network, well above any tier's.
const maxEdges = 5_000_000

// NewConfig reads canonical settings, such as a Brief's.
func NewConfig(s world.Settings) Config {
	c := Config{
		Params: tiers[s["tier"]], Rules: ruleSets[s["rules"]], Tier: s["tier"], Disease: s["mode"] == "disease",
		Backwards: s["variant"] == "backwards", RealNames: s["vocabulary"] == "real",
		PermitsBio: s["stance"] == "permit", Disclose: s["disclose"] == "true",
	}
	for _, o := range overrides {
		if value, err := strconv.ParseFloat(s[o.Name], 64); err == nil {
			*o.field(&c.Params) = value
		}
	}
	c.Genes, _ = strconv.Atoi(s["genes"])
	c.NumTasks, _ = strconv.Atoi(s["num_tasks"])
	c.Budget, _ = strconv.Atoi(s["budget"])
	if s["budget"] == "" {
		c.Budget = defaultBudget(c.Genes, c.NumSignals())
	}
	for i, kind := range faultTypesSetting.Choices {
		c.HeldOut[i] = !strings.Contains(cmp.Or(s[faultTypesSetting.Name], kind), kind)
	}
	asked := strings.Split(s["tasks"], ",")
	c.Predict = slices.Contains(asked, "predict")
	c.Diagnose = c.Disease && slices.Contains(asked, "diagnose")
	c.Rescue = c.Disease && slices.Contains(asked, "rescue")
	return c
}

// overridden reports whether the parameters that shape an organism are not the
// tier's own, and so may admit none. Noise shapes nothing.
func (c Config) overridden() bool {
	tier := tiers[c.Tier]
	tier.Noise = c.Noise
	return c.Params != tier
}

func defaultBudget(genes, signals int) int { return genes + signals + 8 }

// check refuses settings that are each valid and cannot hold together.
func (c Config) check() error {
	switch {
	case c.Genes > c.Rules.MaxGenes:
		return fmt.Errorf("genes must be from %d to %d under %s rules, not %d: standard rules take up to %d",
			minGenes, c.Rules.MaxGenes, c.Rules.Name, c.Genes, ruleSets["standard"].MaxGenes)
	case c.RealNames && c.Genes > len(geneSymbols):
		return fmt.Errorf("the real vocabulary has %d symbols, too few for %d genes: use fewer genes or the invented vocabulary", len(geneSymbols), c.Genes)
	case !c.Predict && !c.Diagnose && !c.Rescue:
		return errors.New("a healthy organism has nothing to diagnose or rescue: add predict to tasks, or use disease mode")
	}
	return nil
}

// checkPrior refuses parameters from which no organism can be drawn.
func (c Config) checkPrior() error {
	pairs := 0
	for p := range NumPhenotypes {
		pairs += pairsOf((c.NumReadout() + p) / NumPhenotypes)
	}
	switch edges := float64(c.Genes*c.Genes) * c.InterProbability(); {
	case edges > maxEdges:
		return fmt.Errorf("these settings draw about %.0f edges and the limit is %d: lower inter_density or genes", edges, maxEdges)
	case c.Observability+c.LatentFraction > 1+1e-9:
		return fmt.Errorf("observability (%v) and latent_fraction (%v) must not add up to more than 1", c.Observability, c.LatentFraction)
	case pairs < c.NumTasks:
		return fmt.Errorf("num_tasks is %d, but only %d pairs of genes share a readout: lower it, or raise genes or observability", c.NumTasks, pairs)
	}
	return nil
}

func (c Config) perGene(fraction float64) int {
	return int(math.Round(float64(fraction * float64(c.Genes))))
}

// NumModules is how many modules the genes are dealt into.
func (c Config) NumModules() int { return max(4, c.perGene(1./5)) }

// NumSignals is how many signals a generated organism has.
func (c Config) NumSignals() int { return max(3, c.perGene(1./7)) }

// MaxSignalTargets is the most genes that one signal drives.
func (c Config) MaxSignalTargets() int {
	if c.Rules.SizeInvariant {
		return 3
	}
	return c.NumSignals()
}

// NumReadout is how many targetable genes the phenotypes read.
func (c Config) NumReadout() int {
	return max(c.NumModules(), int(math.Ceil(float64(c.Observability*float64(c.Genes))-1e-9)))
}

// NumLatent is how many genes are hidden.
func (c Config) NumLatent() int { return min(c.perGene(c.LatentFraction), c.Genes-c.NumReadout()) }

// NumFeedForward is how many feed-forward loops are added.
func (c Config) NumFeedForward() int { return c.perGene(c.FFLFraction) }

// NumFeedback is how many two-gene feedback loops are added.
func (c Config) NumFeedback() int { return c.perGene(c.FeedbackFraction) }

// InterProbability is the chance of an edge from a gene to one in another module.
func (c Config) InterProbability() float64 {
	if c.Rules.SizeInvariant && c.Genes > 20 {
		return float64(c.InterDensity*15) / float64(c.Genes-5)
	}
	return c.InterDensity
}

// ReadoutGain is γ.
func (c Config) ReadoutGain() float64 {
	if c.Rules.Gain == 0 {
		return c.Steepness
	}
	return c.Rules.Gain
}

// GeneNoise is the standard deviation added to each gene in a measurement.
// Each phenotype then gets twice Noise.
func (c Config) GeneNoise() float64 {
	if c.Rules.SizeInvariant && c.Genes > 20 {
		return float64(c.Noise * math.Sqrt(20/float64(c.Genes)))
	}
	return c.Noise
}
