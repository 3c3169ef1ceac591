package bayes

import (
	"cmp"
	"math"
	"slices"

	"luca/world/organism"
)

// A symptom is one phenotype of the resting organism, in logits.
type symptom struct {
	scalar            // the variance is that of rounding
	low, high float64 // the healthy range
	aberrant  bool
}

// What the opposite verb does to an aberrant phenotype.
const (
	anything = iota
	restores
	fails
)

// stuck turns the effects of a sound target into those of a faulty one. The
// verb that the fault mimics must have given the symptom, which weights each
// component by how well it explains it.
func (m mixture) stuck(f faultType, s symptom, outcome int) (stuck mixture, mass float64) {
	for _, c := range m {
		i, j := f.mimic, 1-f.mimic
		variance, miss := c.cov[i][i]+s.variance, s.mean-c.mean[i]
		weight := c.weight * density(miss/math.Sqrt(variance)) / math.Sqrt(variance)
		treated := scalar{c.mean[j] + c.cov[i][j]/variance*miss, c.cov[j][j] - c.cov[i][j]*c.cov[i][j]/variance + s.variance}
		switch chance, within, without := treated.split(s.low, s.high); outcome {
		case restores:
			weight, treated = weight*chance, within
		case fails:
			weight, treated = weight*(1-chance), without
		}
		n := normal{mean: vec{}.plus(treated.mean-s.mean, f.answer)}
		n.cov.addOuter(treated.variance, f.answer)
		n.cov[dampen][dampen] += 0.002 * n.mean[dampen] * n.mean[dampen] // the response is not quite straight
		stuck, mass = append(stuck, newComponent(max(weight, 1e-30), n)), mass+weight
	}
	return slices.DeleteFunc(stuck, func(c component) bool { return c.weight < 1e-5*mass }), mass
}

// addFaults adds the classes in which the target is at fault. An admissible
// fault's opposite verb restores an aberrant phenotype, so there is a class
// for each phenotype that could be the first.
func (f *family) addFaults(kind int, strata []stratum, symptoms *[phenotypes]symptom, admissible [3]float64) {
	type draft struct {
		class
		mixtures [phenotypes]mixture
		mass     float64
	}
	var firsts []int
	for p, s := range symptoms {
		if s.aberrant {
			firsts = append(firsts, p)
		}
	}
	if firsts == nil { // only in a file
		firsts = []int{-1}
	}
	for i, fault := range faultsOf(kind) {
		var drafts []draft
		most := 0.0
		for _, s := range strata {
			for role := range phenotypes {
				for _, first := range firsts {
					d := draft{class: class{state: 1 + i, role: role, weight: math.Log(s.weight / admissible[fault.index])}, mass: s.weight}
					for p, symptom := range symptoms {
						m, outcome := s.other, anything
						if p == role {
							m = s.own
						}
						if p == first {
							outcome = restores
						} else if p < first && symptom.aberrant {
							outcome = fails
						}
						stuck, mass := m.stuck(fault, symptom, outcome)
						d.mixtures[p], d.mass = stuck, d.mass*mass
					}
					drafts, most = append(drafts, d), max(most, d.mass)
				}
			}
		}
		for _, d := range drafts {
			if d.mass >= 1e-5*most {
				for p, m := range d.mixtures {
					d.parts[p] = f.keep(p, m)
				}
				f.classes = append(f.classes, d.class)
			}
		}
	}
}

// proxyRate is how often a persistent signal works through one gene, which
// then looks locked until the signal is tested.
const proxyRate = 0.4

// faultOdds adds up the odds of the faults, of which there is exactly one.
type faultOdds struct {
	locks, signals float64
	priorLocks     float64 // locks, before any evidence
}

// sumOdds takes in the odds of some panels' targets. It adds afresh, since
// odds can fall by too many powers of ten to subtract.
func (r *Reader) sumOdds(changed []*panel) {
	for _, p := range changed {
		p.locks, p.signals = 0, 0
		for _, t := range p.targets {
			if sum := t.odds[1] + t.odds[2]; t.kind == gene {
				p.locks += sum
			} else {
				p.signals += sum
			}
		}
	}
	r.faultOdds.locks, r.faultOdds.signals = 0, 0
	for _, p := range r.panels {
		r.faultOdds.locks += p.locks
		r.faultOdds.signals += p.signals
	}
}

// chances returns, for each state of a target, the chance that it is the
// fault, and the chance that the target behaves so.
func (b *faultOdds) chances(t *target) (fault, behaves [states]float64) {
	signalScale := 1 - proxyRate + proxyRate*b.locks/b.priorLocks
	total := b.locks + b.signals*signalScale
	behaves[sound] = 1
	for state := 1; state < states && total > 0; state++ {
		if t.kind == gene {
			fault[state] = t.odds[state] / total
			behaves[state] = fault[state] * (1 + proxyRate*b.signals/b.priorLocks)
		} else {
			fault[state] = t.odds[state] * signalScale / total
			behaves[state] = fault[state]
		}
		behaves[sound] = max(behaves[sound]-behaves[state], 1e-12)
	}
	return fault, behaves
}

// faultChances gives the chance of each fault of each target.
func (r *Reader) faultChances(targets []*target) [][states]float64 {
	chances := make([][states]float64, len(targets))
	for i, t := range targets {
		chances[i], _ = r.faultOdds.chances(t)
	}
	return chances
}

// A Suspect is a fault with the reader's belief in it.
type Suspect struct {
	organism.Diagnosis
	Probability float64
}

// Faults lists every possible fault, the likeliest first. A healthy organism has none.
func (r *Reader) Faults() (suspects []Suspect) {
	if !r.config.Disease {
		return nil
	}
	for _, t := range r.targets {
		chances, _ := r.faultOdds.chances(t)
		for i, f := range faultsOf(t.kind) {
			suspects = append(suspects, Suspect{organism.Diagnosis{Target: t.name, Type: organism.FaultTypes()[f.index]}, chances[1+i]})
		}
	}
	slices.SortStableFunc(suspects, func(a, b Suspect) int { return cmp.Compare(b.Probability, a.Probability) })
	return suspects
}

// Belief is the probability of one fault.
func (r *Reader) Belief(d organism.Diagnosis) float64 {
	if t := r.named[d.Target]; t != nil {
		chances, _ := r.faultOdds.chances(t)
		for i, f := range faultsOf(t.kind) {
			if organism.FaultTypes()[f.index] == d.Type {
				return chances[1+i]
			}
		}
	}
	return 0
}

// Diagnosis is the answer with the highest expected score, where the right
// target alone earns half. It is empty for a healthy organism.
func (r *Reader) Diagnosis() (best organism.Diagnosis) {
	highest := -1.0
	for _, s := range r.Faults() {
		chances, _ := r.faultOdds.chances(r.named[s.Target])
		if score := s.Probability + chances[1] + chances[2]; score > highest {
			best, highest = s.Diagnosis, score
		}
	}
	return best
}

// weighBlank weighs a target of which nothing is known, and sets its kind's
// faultWeight. The fitted mixtures are rough in their tails, so the symptoms
// alone are not trusted in full to tell one type of fault from another.
func (r *Reader) weighBlank(t *target, signals int) {
	const trust = 0.7
	suspects, share := float64(max(signals, 1)), 1.0 // the targets, and the share that can be at fault
	if t.kind == gene {
		suspects, share = float64(r.genes), float64(r.config.NumReadout())/float64(r.genes)
	}
	r.faultWeight[t.kind] = [states]float64{1, 1, 1}
	r.weigh(t)
	for i, f := range faultsOf(t.kind) {
		likelihood := max(t.odds[1+i], tiny) / share
		weight := r.prior.faultChance[f.index] * math.Pow(likelihood, trust-1) / (share * suspects)
		r.faultWeight[t.kind][1+i] = weight
		t.odds[1+i] *= weight
	}
}
