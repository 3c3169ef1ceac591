package bayes

import (
	"cmp"
	"math"
	"slices"

	"luca/world/organism"
)

// Treatment returns the rescue that is expected to restore most of the aberrant
// phenotypes, and that expected share. Among equals it spares the healthy ones.
func (r *Reader) Treatment() (treatment organism.Interventions, restored float64) {
	const mostDoses, mostStarts, collateralCost, doseCost = 60, 6, 0.02, 0.001
	merit := func(d design) float64 {
		if r.looksUp(d) {
			return math.Inf(-1)
		}
		restored, broken := r.recovery(d)
		return restored - collateralCost*broken - doseCost*float64(len(d))
	}
	var candidates []candidate
	add := func(d design) { candidates = append(candidates, candidate{design: d, merit: merit(d)}) }
	rank := func() {
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.merit, a.merit) })
	}

	for _, d := range dosesOf(r.targets) {
		add(design{d})
	}
	rank()
	var doses []dose
	for _, o := range candidates[:min(len(candidates), mostDoses)] {
		doses = append(doses, o.design[0])
	}
	// Two doses can cancel where neither helps alone.
	for i, a := range doses {
		for _, b := range doses[:i] {
			if a.target != b.target {
				add(design{a, b}.sorted())
			}
		}
	}
	for _, p := range r.panels {
		for _, t := range p.trials {
			add(t.design)
		}
	}
	rank()
	best := candidates[0]
	for _, start := range candidates[:min(len(candidates), mostStarts)] {
		pool := doses
		if len(r.panels) > 1 {
			pool = slices.Concat(doses, dosesOf(r.home(start.design).targets))
		}
		if o := extend(start, pool, merit); o.merit > best.merit {
			best = o
		}
	}
	restored, _ = r.recovery(best.design)
	return best.spell(), restored
}

// recovery returns the share of aberrant phenotypes that a design is expected
// to restore, and the number of healthy ones that it is expected to break.
func (r *Reader) recovery(d design) (restored, broken float64) {
	aberrant := 0.0
	for p, z := range r.home(d).probe(d).logits {
		s := r.symptoms[p]
		if chance := z.within(s.low, s.high); s.aberrant {
			restored, aberrant = restored+chance, aberrant+1
		} else {
			broken += 1 - chance
		}
	}
	return restored / max(aberrant, 1), broken
}
