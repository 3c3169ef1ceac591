package bayes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// settle propagates a new reading. A Steady reader goes on while the belief in a fault is on the move.
func (r *Reader) settle(p *panel) {
	const mostPasses, still = 5, 0.1
	for range mostPasses {
		before, moved := r.faultChances(p.targets), 0.0
		r.propagate(p)
		for i, after := range r.faultChances(p.targets) {
			moved = max(moved, floats.Distance(before[i][:], after[:], 1))
		}
		if !r.Steady || moved < still {
			return
		}
	}
}

// propagate runs expectation propagation on a panel's batch, from where it last stopped.
func (r *Reader) propagate(p *panel) {
	rounds, step, tolerance := 3, 0.6, 0.01
	if r.Quick {
		rounds, step, tolerance = 2, 0.75, 0.1
	}
	sendStep := step
	if r.Steady {
		sendStep /= 2
	}
	targets, panels := slices.Clone(p.targets), []*panel{p}
	for _, l := range p.links {
		if l.panel == p {
			continue
		}
		targets = append(targets, l.target)
		if l.panel != panels[len(panels)-1] {
			panels = append(panels, l.panel)
		}
	}
	for round := range rounds {
		p.factorise()
		p.updateSites(step)
		for _, t := range targets {
			// The roles' weights move too, but slowly.
			switch last := len(r.panels) == 1 && round == rounds-1; {
			case t.stale(tolerance) || last && t.kept == nil:
				r.weigh(t)
			case last:
				r.mix(t, t.kept)
			}
		}
		r.sumOdds(panels)
		for _, t := range targets {
			r.summarise(t)
		}
		// Only the last round shows every target the new weights, so more than one step overshoots.
		if !r.Steady || round == rounds-2 {
			r.balanceRoles()
		}
		for _, l := range p.links {
			l.send(sendStep)
		}
	}
	p.factorise()
	p.changes++
}

// stale reports whether a target's likelihood has moved, since it was weighed,
// by enough to shift or narrow its belief.
func (t *target) stale(tolerance float64) bool {
	moved := 0.0
	for p, change := range t.likelihood {
		change.add(-1, &t.weighed[p])
		belief := &t.effects[p]
		pull := change.shift.plus(-1, change.precision.apply(belief.mean))
		moved += pull.dot(belief.cov.apply(pull))
		for slot, row := range change.precision {
			narrowing := row.dot(belief.cov[slot])
			moved += narrowing * narrowing
		}
	}
	return moved > tolerance
}

func (r *Reader) summarise(t *target) {
	_, behaves := r.faultOdds.chances(t)
	t.moments = t.mixed(behaves)
}

// roleSize is how many listed genes have a role.
func (r *Reader) roleSize(role int) float64 {
	if role == unread {
		return float64(r.genes - r.config.NumReadout())
	}
	return float64((r.config.NumReadout() + phenotypes - 1 - role) / phenotypes)
}

func (r *Reader) priorRoleWeight(role int) float64 {
	return math.Log(max(r.roleSize(role), 0.1) / float64(max(r.genes, 1)))
}

// balanceRoles takes a Newton step towards the weights under which each readout
// has its known size. In a large organism no one gene bears on the others.
func (r *Reader) balanceRoles() {
	const slack = 0.15 // genes that the count may be off, for each unit of log weight
	for role := 0; role < phenotypes && len(r.panels) == 1; role++ {
		excess, give := slack*(r.roleWeight[role]-r.priorRoleWeight(role))-r.roleSize(role), slack
		for _, t := range r.targets {
			excess, give = excess+t.reads[role], give+t.reads[role]*(1-t.reads[role])
		}
		r.roleWeight[role] -= min(max(0.7*excess/give, -1), 1)
	}
}
