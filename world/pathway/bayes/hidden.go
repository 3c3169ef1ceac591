package bayes

import (
	"slices"

	"luca/world/pathway"
)

// An unreadable gene shows only in the experiments that hold it. To give it its
// role, two rules must change at once, which Gibbs steps on one rule seldom
// find in a large network. The moves here go by those experiments.

// spare is a node number that no network uses.
const spare = maxNodes - 1

// These stand in for the odds of the prior and the proposal. A graft that
// only fits noise must be easy to undo, or it keeps its gene from its true role.
const (
	graftWeight = 0.02
	pruneOdds   = 40
)

// recast looks for an unreadable gene whose holds would explain what a gene's rule gets wrong.
func (c *chain) recast(gene int) {
	if c.isHidden[gene] && len(c.targets[gene]) == 1 {
		c.prune(gene, int(c.targets[gene][0]))
	}
	downstream, _ := c.findDownstream(gene)
	var mendable uint64
	for i := range c.blocks {
		s := c.flip(gene, downstream, i)
		c.gibbs.stakes[i] = s
		mendable |= (s.want ^ c.responses[i].value[gene]) & (s.ones | s.twos | s.fours)
	}
	switch {
	case mendable == 0:
	case c.isHidden[gene] && c.dice.Below(2) == 0:
		c.rename(gene)
	default:
		c.graft(gene)
	}
}

// rename proposes that an unreadable gene trade roles with one whose holds suit its role.
func (c *chain) rename(gene int) {
	weights, sum := c.gibbs.weights[:len(c.hidden)], 0.0
	for j, other := range c.hidden {
		cost := 0
		for i, b := range c.blocks {
			now, s := &c.responses[i].value, c.gibbs.stakes[i]
			cost += s.cost(c.rules[gene].value(now)&^b.held[other]|b.on[other]) - s.cost(now[gene])
		}
		sum += c.boltzmann.ratio(cost)
		weights[j] = sum
	}
	c.swap(gene, int(c.hidden[firstAbove(weights, float64(c.dice.Float()*sum))]))
}

// graft hands part of a gene's rule to an unreadable gene that regulates nothing,
// if that mends some readings. The rule changes only where that gene is held.
func (c *chain) graft(gene int) {
	outer, inner, at := c.split(&c.rules[gene])
	var ifOn, ifOff [pathway.MaxBudget / 64]uint64
	for i, b := range c.blocks {
		now := &c.responses[i].value
		now[spare] = ^uint64(0)
		ifOn[i] = outer.value(now)
		now[spare] = 0
		ifOff[i] = outer.value(now)
		c.gibbs.stakes[i] = c.gibbs.stakes[i].within(^b.held[gene])
	}
	chosen, sum := literal{node: spare}, 1.0
	for _, idle := range c.hidden {
		for not := int8(0); not >= -1 && len(c.targets[idle]) == 0 && int(idle) != gene; not-- {
			cost := 0
			for i, b := range c.blocks {
				s, on := c.gibbs.stakes[i].within(b.held[idle]), b.on[idle]^uint64(not)
				cost += s.cost(on&ifOn[i]|ifOff[i]&^on) - s.cost(c.responses[i].value[gene])
			}
			if cost >= 0 {
				continue
			}
			weight := float64(graftWeight * c.boltzmann.ratio(cost))
			sum += weight
			if float64(c.dice.Float()*sum) < weight {
				chosen = literal{idle, not, outer.literals[at].or}
			}
		}
	}
	if chosen.node == spare {
		return
	}
	outer.literals[at] = chosen
	c.trial.copyFrom(&c.model)
	c.trial.rules[gene], c.trial.rules[chosen.node] = newRule(outer.list()...), inner.negatedIf(chosen.not)
	c.trial.sort(&c.model)
	if c.simulateTrial() < 0 {
		c.adoptTrial()
	}
}

// prune undoes a graft: an unreadable gene's only target takes over its rule, if that fits.
func (c *chain) prune(gene, target int) {
	outer := c.rules[target]
	list := outer.list()
	at, last := slices.IndexFunc(list, func(l literal) bool { return int(l.node) == gene }), len(list)-1
	inner := c.rules[gene].negatedIf(list[at].not)
	if at == last-1 { // the last two can be in either order
		list[at].node, list[at].not = list[last].node, list[last].not
		list[last].node = uint16(gene)
		at = last
	}
	if inner.n > 1 && at != last || last+int(inner.n) >= len(c.prior.sizes) || slices.ContainsFunc(inner.list(), func(l literal) bool { return outer.reads(l.node) }) {
		return
	}
	inner.literals[inner.n-1].or = list[at].or
	c.trial.copyFrom(&c.model)
	c.trial.rules[target] = newRule(slices.Concat(list[:at], inner.list(), list[at+1:])...)
	c.trial.sort(&c.model)
	if more := c.simulateTrial(); c.dice.Chance(float64(pruneOdds * c.boltzmann.ratio(more))) {
		c.adoptTrial()
	}
}

// split cuts a random part out of a rule: one literal, or all from one on, or a copy of the last. It
// leaves the spare node at that index, so that the outer rule with the inner one there is the same function.
func (c *chain) split(r *rule) (outer, inner rule, at int) {
	n := int(r.n)
	at = c.dice.Below(n)
	kind := c.dice.Below(3)
	switch {
	case kind == 0 && n < len(c.prior.sizes)-1:
		outer = *r
		outer.literals[n-1].or = -int8(c.dice.Below(2))
		return outer.with(n, literal{node: spare}), newRule(r.literals[n-1]), n
	case kind == 1:
		outer = newRule(r.literals[:at+1]...)
		outer.literals[at] = literal{node: spare}
		return newRule(outer.list()...), newRule(r.literals[at:n]...), at
	}
	outer = *r
	outer.literals[at].node, outer.literals[at].not = spare, 0
	return newRule(outer.list()...), newRule(r.literals[at]), at
}
