package bayes

import (
	"cmp"
	"slices"

	"luca/world/organism"
)

// Treatment returns the rescue that is expected to restore most of the aberrant
// phenotypes, and that expected share. Among equals it spares the healthy ones.
func (r *Reader) Treatment() (treatment organism.Interventions, restored float64) {
	const mostPanels, collateralCost = 8, 0.02
	outcome := func(d design) (restored, broken float64) {
		aberrant := 0.0
		for p, z := range r.home(d).probe(d).logits {
			s := r.symptoms[p]
			if chance, _, _ := z.split(s.low, s.high); s.aberrant {
				restored, aberrant = restored+chance, aberrant+1
			} else {
				broken += 1 - chance
			}
		}
		return restored / max(aberrant, 1), broken
	}
	merit := func(d design) float64 {
		restored, broken := outcome(d)
		return restored - collateralCost*broken - 1e-3*float64(len(d))
	}
	byMerit := func(a, b offer) int { return cmp.Compare(b.merit, a.merit) }

	// Start from the best single doses and the best of what has been measured.
	var offers []offer
	for _, p := range r.panels {
		var own []offer
		for _, t := range p.targets {
			for slot := range verbsOf(t.kind) {
				own = append(own, offer{design: design{{t, slot}}})
			}
		}
		for _, t := range p.trials {
			own = append(own, offer{design: t.design})
		}
		for i := range own {
			own[i].merit = merit(own[i].design)
		}
		offers = append(offers, own...)
	}
	slices.SortStableFunc(offers, byMerit)
	best := offers[0]
	for _, start := range offers[:min(len(offers), mostPanels)] {
		if o := extend(start, dosesOf(r.home(start.design).targets), merit); o.merit > best.merit {
			best = o
		}
	}
	if len(r.panels) == 1 {
		// Two doses can cancel where neither helps alone.
		doses := dosesOf(r.targets)
		for i, a := range doses {
			for _, b := range doses[:i] {
				if d := (design{b, a}); a.target != b.target {
					if m := merit(d); m > best.merit {
						best = extend(offer{design: d, merit: m}, doses, merit)
					}
				}
			}
		}
	}
	restored, _ = outcome(best.design)
	return best.spell(), restored
}
