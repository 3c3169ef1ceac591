package bayes

import (
	"context"
	"errors"
	"math"
	"slices"

	"luca/world"
	"luca/world/organism"
	"luca/world/portable"
)

const phenotypes = organism.NumPhenotypes

// The slots of a vec. A signal has no third.
const (
	block, activate   = 0, 0
	boost, deactivate = 1, 1
	dampen            = 2
)

// unread is the role of a gene in no readout. Any other role is a phenotype: the
// one that reads a gene, or the one that a signal moves most.
const unread = phenotypes

// The kinds of target.
const (
	gene = iota
	activator
	inhibitor
	kinds
)

func verbsOf(kind int) []organism.Verb {
	if kind == gene {
		return organism.GeneVerbs()
	}
	return organism.SignalVerbs()
}

// A targetSample is one target of a simulated organism.
type targetSample struct {
	target     organism.Target
	kind, role int
	level      float64         // a gene's at rest, or how hard a signal acts, from 0 to 1
	effects    [phenotypes]vec // in logits
}

// A pairSample is two doses given together to a simulated organism.
type pairSample struct {
	traits  [2]trait
	singles [2]organism.Profile
	joint   organism.Profile
}

// A priorSample is what the equations give for organisms drawn from a public prior.
// Its keys are fixed, and have nothing to do with any episode's.
type priorSample struct {
	config  organism.Config // of the simulated organisms
	targets []targetSample
	pairs   []pairSample
	// For each fault type: the organisms that would get it if types were drawn
	// among those admitted, and its admissible faults and possible ones.
	chosen, admitted, possible [3]float64
	// failures counts skipped twins and states that never settled, which bounds the time that odd settings take.
	failures int
}

// reduced returns settings that are quick to simulate, and give a gene as many inputs as c does.
func reduced(c organism.Config) organism.Config {
	const mostGenes = 160
	if c.Genes > mostGenes && !c.Rules.SizeInvariant {
		c.InterDensity = min(1, c.InterDensity*float64(c.Genes)/mostGenes)
	}
	c.Genes = min(c.Genes, mostGenes)
	c.Disease, c.RealNames, c.NumTasks = false, false, 0
	return c
}

func samplePrior(c organism.Config) *priorSample {
	const genesWanted, mostFailures = 6000, 300
	s := &priorSample{config: reduced(c)}
	condition := organism.Condition{Config: s.config}
	dice := portable.NewStream(world.Key{}.For("bayes pairs"))
	// Signals are scarcer than genes, so further organisms give only theirs.
	whole := genesWanted / s.config.Genes
	wanted := whole
	if c.Disease {
		wanted *= 3
	}
	for draw, drawn := 0, 0; drawn < wanted && s.failures < mostFailures; draw++ {
		in, err := condition.Draw(context.Background(), world.Key{}.For("bayes census", int64(draw))) // another purpose would draw another prior
		if errors.Is(err, world.ErrSkipped) {
			s.failures++
			continue
		} else if err != nil {
			break // the vague strata must do
		}
		drawn++
		// A persistent signal drives genes to levels that no healthy organism shows.
		s.addOrganism(in.Organism, drawn <= whole, drawn <= whole && c.Disease && drawn%4 == 0, dice)
	}
	return s
}

func (s *priorSample) addOrganism(o *organism.Organism, whole, persist bool, dice *portable.Stream) {
	solver := organism.NewSolver(o)
	genes := organism.Target(len(o.Genes))
	first, end := genes, genes+organism.Target(len(o.Signals))
	if whole {
		first = 0
	}
	if persist {
		end = genes
		o.Fault = &organism.Fault{Target: genes, Type: organism.Persist}
		rest, _ := solver.Settle(o.Rest)
		o.Rest = slices.Clone(rest)
	}
	effect := func(doses ...organism.Dose) (shift organism.Profile) {
		state, settled := solver.Settle(o.Rest, doses...)
		if !settled {
			s.failures++
		}
		for p := range shift {
			for _, term := range o.Phenotypes[p].Terms {
				shift[p] += o.Gain * term.Weight * (state[term.Gene] - o.Rest[term.Gene])
			}
		}
		return shift
	}
	found := sampleTargets(o, first, end, effect)
	s.targets = append(s.targets, found...)
	if whole {
		s.pair(found, effect, dice)
	}
	if whole && !persist {
		s.countFaults(found)
	}
}

func sampleTargets(o *organism.Organism, first, end organism.Target, effect func(...organism.Dose) organism.Profile) (found []targetSample) {
	roles := slices.Repeat([]int{unread}, int(end))
	for p := range phenotypes {
		for _, term := range o.Readout(p) {
			roles[term.Gene] = p
		}
	}
	for target := first; target < end; target++ {
		x, signal := targetSample{target: target, role: roles[target]}, o.Signal(target)
		switch {
		case signal == nil && o.Genes[target].Latent:
			continue
		case signal != nil && signal.Inhibits:
			x.kind = inhibitor
		case signal != nil:
			x.kind = activator
		}
		for slot, verb := range verbsOf(x.kind) {
			for p, shift := range effect(organism.Dose{Target: target, Verb: verb}) {
				x.effects[p][slot] = shift
			}
		}
		if signal == nil {
			x.level = o.Rest[target]
		} else {
			x.role = 0
			for p, e := range x.effects {
				if math.Abs(e[activate]) > math.Abs(x.effects[x.role][activate]) {
					x.role = p
				}
			}
			x.level = math.Tanh(math.Abs(x.effects[x.role][activate]) / o.Gain)
		}
		found = append(found, x)
	}
	return found
}

func (x *targetSample) under(slot int) organism.Profile {
	return organism.Profile{x.effects[0][slot], x.effects[1][slot], x.effects[2][slot]}
}

func (x *targetSample) trait(slot int) (t trait) {
	for p, shift := range x.under(slot) {
		if p == x.role && x.kind == gene {
			t.reads[p] = 1
		} else {
			t.spill += shift * shift
		}
	}
	return t
}

func (s *priorSample) pair(found []targetSample, effect func(...organism.Dose) organism.Profile, dice *portable.Stream) {
	for i := range found {
		j := dice.Below(len(found))
		if i == j {
			continue
		}
		var pair pairSample
		var doses [2]organism.Dose
		for k, x := range []*targetSample{&found[i], &found[j]} {
			slot := dice.Below(2)
			doses[k], pair.traits[k], pair.singles[k] = organism.Dose{Target: x.target, Verb: verbsOf(x.kind)[slot]}, x.trait(slot), x.under(slot)
		}
		pair.joint = effect(doses[:]...)
		s.pairs = append(s.pairs, pair)
	}
}

func (s *priorSample) countFaults(found []targetSample) {
	edge := logit(organism.HealthyRange()[1])
	var admits [3]float64
	for _, x := range found {
		for _, f := range faultsOf(x.kind) {
			if x.kind == gene && x.role == unread {
				continue
			}
			s.possible[f.index]++
			if slices.ContainsFunc(x.effects[:], func(e vec) bool { return math.Abs(e[f.mimic]) > edge && math.Abs(e[1-f.mimic]) < edge }) {
				s.admitted[f.index]++
				admits[f.index] = 1
			}
		}
	}
	for i := range admits {
		s.chosen[i] += admits[i] / max(admits[0]+admits[1]+admits[2], 1)
	}
}
