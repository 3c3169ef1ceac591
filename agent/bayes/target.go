package bayes

import (
	"cmp"
	"math"

	"luca/world/organism"
)

// A target is the reader's belief about one gene or signal.
type target struct {
	name        string
	kind        int
	index       int
	panel       *panel
	likelihood  [phenotypes]factor  // of its effects, from all its experiments
	roleSupport [unread + 1]float64 // from the revealed tasks

	// The rest follows from those, by Reader.weigh.
	weighed [phenotypes]factor // the likelihood at the time
	kept    *classPosterior    // by a Quick reader
	given   [states]moments
	odds    [states]float64 // of each fault, against the target's being sound
	moments
}

// moments sum up a distribution of a target's effects.
type moments struct {
	effects [phenotypes]normal
	spill   vec
	reads   organism.Profile
}

// A momentSum gathers the moments of a mixture.
type momentSum struct {
	effects [phenotypes]accumulator
	spill   vec
	reads   organism.Profile
}

func (s *momentSum) add(weight float64, part *moments) {
	for p := range s.effects {
		s.effects[p].add(weight, &part.effects[p])
		s.reads[p] += weight * part.reads[p]
	}
	s.spill = s.spill.plus(weight, part.spill)
}

func (s *momentSum) moments() (whole moments) {
	k := 1 / max(s.effects[0].weight, tiny)
	for p := range s.effects {
		whole.effects[p], whole.reads[p] = s.effects[p].normal(), k*s.reads[p]
	}
	whole.spill = vec{}.plus(k, s.spill)
	return whole
}

// mixed is the target's moments with these weights on its states.
func (t *target) mixed(weights [states]float64) moments {
	var s momentSum
	for state, weight := range weights {
		if weight > 0 {
			s.add(weight, &t.given[state])
		}
	}
	return s.moments()
}

// A classPosterior is room for the posterior of each mixture and class of a family.
type classPosterior struct {
	posteriors [phenotypes][]normal
	evidence   [phenotypes][]float64
	classes    []float64 // log weights
}

// weighMixtures sets w to the posterior of each mixture of a target's family.
func (r *Reader) weighMixtures(t *target, w *classPosterior) {
	f := &r.families[t.kind]
	for p, mixtures := range f.mixtures {
		w.posteriors[p], w.evidence[p] = w.posteriors[p][:0], w.evidence[p][:0]
		for _, m := range mixtures {
			posterior, evidence := m.weigh(&t.likelihood[p])
			w.posteriors[p], w.evidence[p] = append(w.posteriors[p], posterior), append(w.evidence[p], evidence)
		}
	}
}

// weighClasses sets the classes' weights from the mixtures' evidence.
func (r *Reader) weighClasses(t *target, w *classPosterior) {
	w.classes = w.classes[:0]
	for _, c := range r.families[t.kind].classes {
		weight := c.weight
		if t.kind == gene {
			weight += r.roleWeight[c.role] + t.roleSupport[c.role]
		}
		for p, part := range c.parts {
			weight += w.evidence[p][part]
		}
		w.classes = append(w.classes, weight)
	}
}

// weigh brings the belief in each of a target's states up to date with its likelihood.
func (r *Reader) weigh(t *target) {
	w, untested := &r.scratch, t.likelihood == [phenotypes]factor{}
	switch {
	case untested:
		w = &r.untested[t.kind]
	case r.Quick && len(r.panels) == 1:
		t.kept = cmp.Or(t.kept, new(classPosterior))
		w = t.kept
	}
	if !untested || w.classes == nil {
		r.weighMixtures(t, w)
	}
	t.weighed = t.likelihood
	r.mix(t, w)
}

// mix sets the belief in each of a target's states from the posterior of its mixtures.
func (r *Reader) mix(t *target, w *classPosterior) {
	r.weighClasses(t, w)
	f := &r.families[t.kind]
	var evidence [states]float64
	for state, span := range f.spans() {
		first, end := span[0], span[1]
		evidence[state] = normalise(w.classes[first:end])
		var s momentSum
		for i := first; i < end; i++ {
			if w.classes[i] > 1e-7 {
				s.add(w.classes[i], w.moments(t.kind, &f.classes[i], new(moments)))
			}
		}
		t.given[state] = s.moments()
		if state != sound {
			t.odds[state] = math.Exp(min(max(evidence[state]-evidence[sound], -150), 150)) * r.faultWeight[t.kind][state]
		}
	}
}

func (w *classPosterior) moments(kind int, c *class, out *moments) *moments {
	for p, part := range c.parts {
		n := &w.posteriors[p][part]
		out.effects[p] = *n
		if p == c.role && kind == gene {
			out.reads[p] = 1
			continue
		}
		for slot, mean := range n.mean {
			out.spill[slot] += mean*mean + n.cov[slot][slot]
		}
	}
	return out
}

// A dose is one verb on one target.
type dose struct {
	*target
	slot int
}

func (d dose) effect(p int) scalar {
	return scalar{d.effects[p].mean[d.slot], d.effects[p].cov[d.slot][d.slot]}
}

// shared is the trait that two doses on one target have in common. BLOCK and
// DAMPEN push the same way, and so interfere alike.
func (d dose) shared(slot int) trait {
	if (d.slot == boost) != (slot == boost) {
		return trait{reads: d.reads}
	}
	return trait{math.Sqrt(d.spill[d.slot] * d.spill[slot]), d.reads}
}

// A design is the doses of an experiment, in the order of their targets.
type design []dose

// meet visits the doses that two designs give to the same target.
func (a design) meet(b design, visit func(i, j int)) {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch x, y := a[i].index, b[j].index; {
		case x < y:
			i++
		case x > y:
			j++
		default:
			visit(i, j)
			i, j = i+1, j+1
		}
	}
}

func (a design) spell() organism.Interventions {
	spelt := make(organism.Interventions, len(a))
	for _, d := range a {
		spelt[d.name] = verbsOf(d.kind)[d.slot]
	}
	return spelt
}
