package pathway

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"luca/world"
)

// The limits on a network's size.
const (
	MinGenes   = 3
	MaxGenes   = 256
	MaxSignals = 128
)

// MaxBudget is the most experiments that an episode can have.
const MaxBudget = 1024

// Config is a condition's settings, as numbers.
type Config struct {
	NumGenes, NumSignals, NumReadable int
	Holds, Budget, Rounds             int
	Noise, Feedback                   float64
	FromFile, RealNames               bool
}

// scaled lists the settings that follow from the number of genes.
var scaled = [...]world.Setting{
	{Name: "signals", Help: "number of signals", Max: MaxSignals, Whole: true},
	{Name: "readable", Help: "number of genes that experiments report", Min: 1, Max: MaxGenes, Whole: true},
	{Name: "holds", Help: "most genes that one experiment can hold", Min: 1, Max: MaxGenes, Whole: true},
	{Name: "budget", Help: "number of experiments", Max: MaxBudget, Whole: true},
	{Name: "noise", Help: "chance that a reading is wrong", Max: 0.5},
}

// A size gives the scaled settings at one number of genes. Straight lines join the sizes.
type size struct {
	tier   string
	genes  float64
	values [len(scaled)]float64
}

var sizes = []size{
	{"", MinGenes, [...]float64{1, 3, 1, 6, 0}},
	{"easy", 8, [...]float64{2, 8, 3, 16, 0}},
	{"medium", 16, [...]float64{3, 8, 3, 36, 0.02}},
	{"hard", 48, [...]float64{5, 28, 8, 64, 0.03}},
	{"extreme", 144, [...]float64{8, 84, 20, 96, 0.03}},
	{"", MaxGenes, [...]float64{10, 150, 32, 128, 0.03}},
}

// sizeAt interpolates the sizes. It rounds noise to three decimals, and the rest to none.
func sizeAt(genes float64) size {
	i := max(slices.IndexFunc(sizes, func(s size) bool { return s.genes >= genes }), 1)
	low, high := sizes[i-1], sizes[i]
	if high.genes == genes {
		return high
	}
	between := size{genes: genes}
	for j, setting := range scaled {
		value := low.values[j] + float64((high.values[j]-low.values[j])*(genes-low.genes))/(high.genes-low.genes)
		between.values[j] = math.Round(value)
		if !setting.Whole {
			between.values[j] = math.Round(float64(value*1000)) / 1000
		}
	}
	return between
}

func settings() []world.Setting {
	all := []world.Setting{
		{Name: "tier", Help: "difficulty (default: medium)", Choices: []string{"easy", "medium", "hard", "extreme"}},
		{Name: "genes", Help: "size of the network; without a tier, it scales the other settings", Min: MinGenes, Max: MaxGenes, Whole: true},
	}
	for i, s := range scaled {
		s.Help += " (default: the tier's, or in scale with the genes)"
		s.Implied = func(given world.Settings) string { return world.FormatNumber(sizeAt(number(given, "genes")).values[i]) }
		all = append(all, s)
	}
	return append(all,
		world.Setting{Name: "rounds", Help: "number of calls of run_experiments", Default: "8", Min: 1, Max: MaxBudget, Whole: true},
		world.Setting{Name: "feedback", Help: "share of genes with one more regulator, from downstream", Default: "0", Max: 1},
		world.Setting{Name: "vocabulary", Help: "names; real keeps those of a file", Default: "invented", Choices: []string{"invented", "real"}},
	)
}

// number reads a canonical setting, which is 0 if absent.
func number(s world.Settings, name string) float64 {
	n, _ := strconv.ParseFloat(s[name], 64)
	return n
}

func fill(s world.Settings, name string, value float64) {
	if s[name] == "" {
		s[name] = world.FormatNumber(value)
	}
}

// fewestReadable leaves room for the genes that regulate nothing: about a sixth of a generated network.
func fewestReadable(genes float64) float64 { return math.Ceil(genes / 4) }

// resolveGenerated fills in the size of a generated network. A tier that is
// given beside genes keeps its other settings, as far as they fit.
func resolveGenerated(s world.Settings) error {
	if s["tier"] == "" && s["genes"] == "" {
		s["tier"] = "medium"
	}
	if s["tier"] != "" {
		tier := sizes[slices.IndexFunc(sizes, func(z size) bool { return z.tier == s["tier"] })]
		fill(s, "genes", tier.genes)
		genes := number(s, "genes")
		for i, setting := range scaled {
			value := tier.values[i]
			switch setting.Name {
			case "readable":
				value = min(max(value, fewestReadable(genes)), genes)
			case "holds":
				value = min(value, genes-1)
			}
			fill(s, setting.Name, value)
		}
	}
	genes := number(s, "genes")
	delete(s, "tier")
	if tier := sizeAt(genes).tier; tier != "" {
		s["tier"] = tier
	}
	switch {
	case s["vocabulary"] == "real":
		return errors.New("a generated network has no real names: give a file, or leave vocabulary out")
	case s["signals"] == "0":
		return errors.New("a generated network needs a signal: set signals to 1 or more")
	case s["readable"] != "" && number(s, "readable") < fewestReadable(genes):
		return fmt.Errorf("readable must be at least %v of %v genes, since those that regulate nothing are always readable", fewestReadable(genes), genes)
	}
	return nil
}

// resolveFile sets what a file fixes, and refuses settings that say otherwise.
func resolveFile(s world.Settings, n Network) error {
	switch {
	case len(n.Rules) < MinGenes:
		return fmt.Errorf("the file has %d genes, and an episode needs at least %d", len(n.Rules), MinGenes)
	case s["tier"] != "":
		return errors.New("a file's settings follow from its size: leave tier out")
	case number(s, "feedback") != 0:
		return errors.New("feedback shapes generated networks, and cannot apply to a file: leave it out")
	}
	for i, name := range []string{"genes", "signals"} {
		count := float64(len([][]string{n.Genes(), n.Signals()}[i]))
		fill(s, name, count)
		if number(s, name) != count {
			return fmt.Errorf("the file has %v %s, not %s: leave the setting out", count, name, s[name])
		}
	}
	fewest := float64(len(n.Rules) - n.regulating().Count())
	fill(s, "readable", max(fewest, number(about.Complete(s), "readable")))
	if number(s, "readable") < fewest {
		return fmt.Errorf("readable must be at least %v, since that many of the file's genes regulate nothing and are always readable", fewest)
	}
	return nil
}

// newConfig checks the settings, and leaves them in their one spelling: genes,
// the tier if it has that many, and whatever else does not follow from them.
func newConfig(s world.Settings, file *Network) (c Config, err error) {
	if file == nil {
		err = resolveGenerated(s)
	} else {
		err = resolveFile(s, *file)
	}
	if err != nil {
		return c, err
	}
	about.FillDefaults(s)
	all := about.Complete(s)
	for _, name := range []string{"readable", "holds"} {
		if number(all, name) > number(all, "genes") {
			return c, fmt.Errorf("%s must be at most the number of genes, %s, not %s", name, all["genes"], all[name])
		}
	}
	for name, implied := range about.Complete(world.Settings{"genes": s["genes"]}) {
		if setting, _ := about.Setting(name); setting.Implied != nil && s[name] == implied {
			delete(s, name)
		}
	}
	count := func(name string) int { return int(number(all, name)) }
	return Config{
		NumGenes: count("genes"), NumSignals: count("signals"), NumReadable: count("readable"),
		Holds: count("holds"), Budget: count("budget"), Rounds: count("rounds"),
		Noise: number(all, "noise"), Feedback: number(all, "feedback"), FromFile: file != nil, RealNames: all["vocabulary"] == "real",
	}, nil
}
