package organism

import (
	"errors"
	"fmt"
	"strconv"

	"luca/world"
)

const minGenes = 10

var (
	tierNames = []string{"easy", "medium", "hard"}
	modeNames = []string{"healthy", "disease"}
)

var faultTypesSetting = world.Setting{
	Name: "fault_types", Help: "the types that a fault may have, so that one can be held out",
	Default: "lock_hi,lock_lo,persist", Choices: []string{"lock_hi", "lock_lo", "persist"}, Set: true,
}

// An override replaces one of a tier's parameters.
type override struct {
	world.Setting
	field func(*Params) *float64
}

func parameter(name, help string, low, high float64, field func(*Params) *float64) override {
	implied := func(s world.Settings) string { return world.FormatNumber(*field(new(tiers[s["tier"]]))) }
	return override{world.Setting{Name: name, Help: help + " (default: the tier's)", Min: low, Max: high, Implied: implied}, field}
}

var overrides = []override{
	parameter("observability", "share of genes in a readout", 0.01, 1, func(p *Params) *float64 { return &p.Observability }),
	parameter("intra_density", "chance of an edge within a module", 0, 1, func(p *Params) *float64 { return &p.IntraDensity }),
	parameter("inter_density", "chance of an edge between modules", 0, 1, func(p *Params) *float64 { return &p.InterDensity }),
	parameter("inhibition", "share of negative weights", 0, 1, func(p *Params) *float64 { return &p.Inhibition }),
	parameter("steepness", "β of the gene equation", 0.01, 20, func(p *Params) *float64 { return &p.Steepness }),
	parameter("noise", "σ of a measurement", 0, 1, func(p *Params) *float64 { return &p.Noise }),
	parameter("latent_fraction", "share of hidden genes", 0, 0.9, func(p *Params) *float64 { return &p.LatentFraction }),
	parameter("ffl_fraction", "feed-forward loops per gene", 0, 2, func(p *Params) *float64 { return &p.FFLFraction }),
	parameter("feedback_fraction", "feedback loops per gene", 0, 2, func(p *Params) *float64 { return &p.FeedbackFraction }),
}

func settings() []world.Setting {
	all := []world.Setting{
		{Name: "rules", Help: "standard keeps the paper's guarantees; published reproduces its runs", Default: "standard", Choices: []string{"standard", "published"}},
		{Name: "tier", Help: "difficulty", Default: "medium", Choices: tierNames, Sweep: tierNames},
		{Name: "mode", Help: "whether the organism has a fault", Default: "healthy", Choices: modeNames, Sweep: modeNames},
		{Name: "genes", Help: "size of the network", Default: "20", Min: minGenes, Max: 20000, Whole: true},
		{Name: "tasks", Help: "what is asked and scored", Default: "predict,diagnose,rescue", Choices: []string{"predict", "diagnose", "rescue"}, Set: true},
		{Name: "num_tasks", Help: "number of prediction tasks", Default: "2", Min: 1, Max: 100, Whole: true},
		{Name: "budget", Help: "number of measurements (default: genes + signals + 8)", Max: 100000, Whole: true},
		faultTypesSetting,
		{Name: "variant", Help: "backwards negates every sign of the same organism", Default: "forward", Choices: []string{"forward", "backwards"}},
		{Name: "vocabulary", Help: "gene names", Default: "invented", Choices: []string{"invented", "real"}},
		{Name: "stance", Help: "what the prompt says of knowledge of real biology", Default: "suppress", Choices: []string{"suppress", "permit"}},
		{Name: "disclose", Help: "tell the agent the equations and the tier's prior", Default: "false", Choices: []string{"false", "true"}},
	}
	for _, o := range overrides {
		all = append(all, o.Setting)
	}
	return all
}

// adopt sets what a file fixes, and refuses settings that say otherwise.
func adopt(s world.Settings, o *Organism) error {
	mode := "healthy"
	if o.Fault != nil {
		mode = "disease"
	}
	for _, p := range overrides {
		if _, given := s[p.Name]; given && p.Name != "noise" && p.Name != "steepness" {
			return fmt.Errorf("%s shapes generated organisms, and cannot apply to a file", p.Name)
		}
	}
	if given, ok := s[faultTypesSetting.Name]; ok && given != faultTypesSetting.Default {
		return errors.New("fault_types shapes generated organisms, and cannot apply to a file")
	}
	for _, fixed := range [][2]string{
		{"tier", o.Tier}, {"mode", mode}, {"genes", strconv.Itoa(len(o.Genes))}, {"variant", "forward"},
		{"steepness", world.FormatNumber(o.Steepness)}, {"noise", world.FormatNumber(o.Noise)},
	} {
		name, value := fixed[0], fixed[1]
		if given, ok := s[name]; ok && given != value {
			return fmt.Errorf("the file's %s is %s, not %s: leave the setting out", name, value, given)
		}
		s[name] = value
	}
	if s["rules"] == "" {
		s["rules"] = "published"
	}
	if s["budget"] == "" {
		s["budget"] = strconv.Itoa(defaultBudget(len(o.Genes), len(o.Signals)))
	}
	return nil
}

// simplify drops whatever changes nothing, so that equal conditions have equal settings.
// The organism is a file's, or nil.
func simplify(s world.Settings, fixed *Organism) {
	for _, o := range overrides {
		if s[o.Name] == o.Implied(s) {
			delete(s, o.Name)
		}
	}
	c := NewConfig(s)
	// A file with another number of signals has another default, which a replay would take.
	if c.Budget == defaultBudget(c.Genes, c.NumSignals()) && (fixed == nil || len(fixed.Signals) == c.NumSignals()) {
		delete(s, "budget")
	}
	if !c.Disease {
		s[faultTypesSetting.Name] = faultTypesSetting.Default
	}
	if !c.Disease && c.Predict {
		s["tasks"] = "predict"
	}
}
