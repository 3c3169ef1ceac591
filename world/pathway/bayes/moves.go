package bayes

import "slices"

// slide is a Metropolis step on a gene's place in the order, which only the prior cares about.
func (c *chain) slide(gene int) {
	old, low, high := c.place[gene], int32(0), int32(places)
	crosses := c.prior.feedback > 0 && c.dice.Below(4) == 0
	if !crosses {
		bound := func(node uint16) {
			if place := c.place[node]; place < old {
				low = max(low, place+1)
			} else if place > old {
				high = min(high, place)
			}
		}
		for _, l := range c.rules[gene].list() {
			bound(l.node)
		}
		for _, target := range c.targets[gene] {
			bound(target)
		}
	}
	place := placeOf(int(old%maxNodes), low+int32(c.dice.Below(int(high-low))))
	if place < low || place >= high {
		return
	}
	before, wasFeedback := c.placeWeight(gene)
	c.setPlace(gene, place)
	after, isFeedback := c.placeWeight(gene)
	if float64(c.dice.Float()*before) >= after {
		c.setPlace(gene, old)
		return
	}
	c.feedback += isFeedback - wasFeedback
	rank := slices.Index(c.order, uint16(gene))
	for ; rank > 0 && c.place[c.order[rank-1]] > place; rank-- {
		c.order[rank] = c.order[rank-1]
	}
	for ; rank < c.genes-1 && c.place[c.order[rank+1]] < place; rank++ {
		c.order[rank] = c.order[rank+1]
	}
	c.order[rank] = uint16(gene)
}

func (c *chain) setPlace(gene int, place int32) {
	c.place[gene] = place
	c.refresh(gene)
	for _, l := range c.rules[gene].list() {
		c.refresh(int(l.node))
	}
}

// placeWeight multiplies the prior's factors that depend on a gene's place, and counts its feedback edges.
func (c *chain) placeWeight(gene int) (weight float64, feedback int) {
	place := c.place[gene]
	weight, unuse := c.prior.decay[slot(place)], c.unuse[gene]
	for _, l := range c.rules[gene].list() {
		weight *= c.prior.edge(c.place[l.node], place)
		if int(l.node) != gene {
			unuse *= c.unuse[l.node]
		}
		if c.place[l.node] > place {
			feedback++
		}
	}
	for _, target := range c.targets[gene] {
		weight *= c.prior.edge(place, c.place[target])
		if c.place[target] < place {
			feedback++
		}
	}
	return weight / unuse, feedback
}

// swap is a Metropolis step that has two genes trade roles. One rule at a time, the chain would seldom get there.
func (c *chain) swap(a, b int) {
	if a == b || b >= c.genes {
		return
	}
	t := &c.trial
	t.copyFrom(&c.model)
	rename := func(node *uint16) {
		if int(*node) == a || int(*node) == b {
			*node ^= uint16(a ^ b)
		}
	}
	for _, gene := range [...]int{a, b} {
		for _, target := range c.targets[gene] {
			t.rules[target] = c.rules[target]
			for i := range t.rules[target].literals {
				rename(&t.rules[target].literals[i].node)
			}
		}
	}
	for i := range t.order {
		rename(&t.order[i])
	}
	t.rules[a], t.rules[b], t.place[a], t.place[b] = t.rules[b], t.rules[a], t.place[b], t.place[a]
	odds := 1.0
	if len(c.targets[a]) == 0 {
		odds *= c.prior.idle[b] / c.prior.idle[a]
	}
	if len(c.targets[b]) == 0 {
		odds *= c.prior.idle[a] / c.prior.idle[b]
	}
	if more := c.simulateTrial(); c.dice.Chance(float64(odds * c.boltzmann.ratio(more))) {
		c.adoptTrial()
	}
}

// simulateTrial returns how many more readings the trial model contradicts than the chain's own.
func (c *chain) simulateTrial() int { return c.simulate(&c.trial, c.tried) - c.wrong(c.responses) }

func (c *chain) adoptTrial() {
	c.model, c.trial = c.trial, c.model
	c.responses, c.tried = c.tried, c.responses
	c.reindex()
}

// reorder mends the order after a gene, at the given rank, has taken a later
// regulator that it does not reach. The gene and what it reaches move just behind that one.
func (c *chain) reorder(gene, rank int) {
	last := rank
	for _, l := range c.rules[gene].list() {
		last = max(last, slices.Index(c.order, l.node))
	}
	span := c.order[rank : last+1]
	var places [maxNodes]int32
	for i, node := range span {
		places[i] = c.place[node]
	}
	slices.SortStableFunc(span, func(a, b uint16) int { return int(c.gibbs.marked[a]) - int(c.gibbs.marked[b]) })
	for i, node := range span {
		c.place[node] = places[i]
	}
	c.feedback = 0
	c.reindex()
}
