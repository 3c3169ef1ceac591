package bayes

import (
	"math"
	"slices"
	"sync"

	"luca/world/organism"
)

// A prior is what a condition's settings say of any of its organisms.
type prior struct {
	strata      [kinds][]stratum
	interaction interaction
	// For each type of fault: its relative chance, and the share of its faults that are admissible.
	faultChance, admissible [3]float64
}

// A stratum holds the targets of one kind that rest at much the same level.
// Within it, a target's effects on the three phenotypes are independent.
type stratum struct {
	weight     float64
	own, other mixture // on the phenotype that reads the target, and on any other
}

// priors holds a func() *prior for each organism.Config that has been asked for.
var priors sync.Map

func priorOf(c organism.Config) *prior {
	c = organism.Config{Params: c.Params, Rules: c.Rules, Tier: c.Tier, Disease: c.Disease, Genes: c.Genes, Backwards: c.Backwards}
	fit, _ := priors.LoadOrStore(c, sync.OnceValue(func() *prior { return fitPrior(c) }))
	return fit.(func() *prior)()
}

func fitPrior(c organism.Config) *prior {
	s := samplePrior(c)
	p := &prior{interaction: fitInteraction(s, c.Genes)}
	for kind := range p.strata {
		p.strata[kind] = append(fitStrata(s.targets, kind), vagueStratum(kind))
	}
	for i := range p.admissible {
		p.faultChance[i], p.admissible[i] = 1, (s.admitted[i]+1)/(s.possible[i]+2)
		if !c.Rules.EvenFaults || c.Backwards {
			p.faultChance[i] = s.chosen[i] + 1
		}
	}
	return p
}

func fitStrata(targets []targetSample, kind int) (strata []stratum) {
	const fewest = 8
	edges := []float64{0.06, 0.17, 0.35, 0.55, 0.72, 0.87, 0.96}
	if kind != gene {
		edges = []float64{0.1, 0.35, 0.7}
	}
	bins := make([]struct{ own, other []vec }, len(edges)+1)
	total := 0
	for _, x := range targets {
		if x.kind != kind {
			continue
		}
		i, _ := slices.BinarySearch(edges, x.level)
		for p, effects := range x.effects {
			total++
			if p == x.role {
				bins[i].own = append(bins[i].own, effects)
			} else {
				bins[i].other = append(bins[i].other, effects)
			}
		}
	}
	for _, bin := range bins {
		if len(bin.other) < fewest || len(bin.own) < fewest {
			continue
		}
		s := stratum{weight: float64(len(bin.own)+len(bin.other)) / float64(total)}
		s.other = fitMixture(bin.other, func(x vec) float64 { return x.dot(x) })
		s.own = fitMixture(bin.own, func(x vec) float64 { return x[1] - x[0] })
		strata = append(strata, s)
	}
	return strata
}

// vagueStratum leaves room for what the simulations missed, as in an organism from a file.
func vagueStratum(kind int) stratum {
	shape := mat{{1, -0.6, 0.72}, {-0.6, 1, -0.43}, {0.72, -0.43, 0.54}}
	if kind != gene {
		shape = mat{{4, -0.3, 0}, {-0.3, 0.06, 0}}
	}
	spread := func(weight, sd float64) component {
		var n normal
		n.cov.add(sd*sd, &shape)
		return newComponent(weight, n)
	}
	return stratum{0.003, mixture{spread(1, 2)}, mixture{spread(0.5, 0.1), spread(0.35, 0.5), spread(0.15, 2)}}
}

// A faultType is an organism.FaultType in terms of slots.
type faultType struct {
	index  int // in organism.FaultTypes
	mimic  int // the slot of the verb that it mimics; 1-mimic is the opposite verb's
	answer vec // each verb's effect on a stuck target, where the opposite verb's is 1
}

var faultTypes = []faultType{
	{0, boost, vec{block: 1, dampen: 1 - organism.DampenCap}},
	{1, block, vec{boost: 1}},
	{2, activate, vec{deactivate: 1}},
}

func faultsOf(kind int) []faultType {
	if kind == gene {
		return faultTypes[:2]
	}
	return faultTypes[2:]
}

// A family is the prior of one kind of target in one episode. Its classes
// share mixtures, so that each is weighed once.
type family struct {
	mixtures [phenotypes][]mixture
	classes  []class
}

// A class is one way for a target to be.
type class struct {
	state, role int // the state is sound, or 1 plus an index into faultsOf
	weight      float64
	parts       [phenotypes]int // indices into mixtures
}

const (
	sound  = 0
	states = 3
)

// keep returns a mixture's index, and adds it if it is new.
func (f *family) keep(p int, m mixture) int {
	if i := slices.IndexFunc(f.mixtures[p], func(kept mixture) bool { return slices.Equal(kept, m) }); i >= 0 {
		return i
	}
	f.mixtures[p] = append(f.mixtures[p], m)
	return len(f.mixtures[p]) - 1
}

func rolesOf(kind int) []int {
	if kind == gene {
		return []int{0, 1, 2, unread}
	}
	return []int{0, 1, 2}
}

func (f *family) addSound(kind int, s stratum) {
	var other [phenotypes]int
	for p := range other {
		other[p] = f.keep(p, s.other)
	}
	for _, role := range rolesOf(kind) {
		c := class{sound, role, math.Log(s.weight), other}
		if role != unread {
			c.parts[role] = f.keep(role, s.own)
		}
		f.classes = append(f.classes, c)
	}
}

// spans returns where each state's classes begin and end.
func (f *family) spans() (spans [][2]int) {
	for i, c := range f.classes {
		if c.state == len(spans) {
			spans = append(spans, [2]int{i, i})
		}
		spans[c.state][1]++
	}
	return spans
}
