package bayes

import "slices"

// crossOver takes a few neighbouring rules from another sample, if they make a
// clearly likelier model. Each chain goes wrong in places of its own, which the others
// can mend. This is search and not sampling, so it is for a chain that is still cooling.
func (c *chain) crossOver(donor *model) {
	const clearly = 1.5
	genes := c.differingPart(donor, uint16(c.dice.Below(c.genes)), 2+c.dice.Below(8))
	if len(genes) == 0 {
		return
	}
	c.trial.copyFrom(&c.model)
	odds := 1.0
	for _, gene := range genes {
		c.trial.rules[gene] = donor.rules[gene]
		odds *= c.prior.typical[donor.rules[gene].n] / c.prior.typical[c.rules[gene].n]
	}
	c.trial.sort(&c.model)
	if c.trial.feedback > 0 && c.prior.feedback == 0 {
		return
	}
	if more := c.simulateTrial(); more <= 0 && float64(odds*c.boltzmann.ratio(more)) > clearly {
		c.adoptTrial()
	}
}

// differingPart lists genes whose rules differ from the donor's, and would have to change together
// with the first: those that an unreadable gene joins to it, or an edge that points the other way.
func (c *chain) differingPart(donor *model, first uint16, most int) (part []uint16) {
	add := func(gene uint16) {
		if len(part) < most && int(gene) < c.genes && !slices.Contains(part, gene) && c.rules[gene].canonical() != donor.rules[gene].canonical() {
			part = append(part, gene)
		}
	}
	eitherReads := func(gene, node uint16) bool { return c.rules[gene].reads(node) || donor.rules[gene].reads(node) }
	add(first)
	for i := 0; i < len(part) && len(part) < most; i++ {
		gene := part[i]
		for _, r := range [...]*rule{&donor.rules[gene], &c.rules[gene]} {
			for _, l := range r.list() {
				if int(l.node) < c.genes && (c.isHidden[l.node] || eitherReads(l.node, gene)) {
					add(l.node)
				}
			}
		}
		for target := uint16(0); c.isHidden[gene] && int(target) < c.genes; target++ {
			if eitherReads(target, gene) {
				add(target)
			}
		}
	}
	return part
}

// sort puts regulators before their targets, wherever no loop prevents it. It
// keeps near to another model's order, and uses the same places.
func (m *model) sort(like *model) {
	var met [maxNodes]bool
	m.order, m.feedback = m.order[:0], 0
	var visit func(gene uint16)
	visit = func(gene uint16) {
		if int(gene) >= len(m.rules) || met[gene] {
			return
		}
		met[gene] = true
		for _, l := range m.rules[gene].list() {
			if like.place[l.node] < like.place[gene] || !like.rules[gene].reads(l.node) {
				visit(l.node)
			}
		}
		m.place[gene] = like.place[like.order[len(m.order)]]
		m.order = append(m.order, gene)
	}
	for _, gene := range like.order {
		visit(gene)
	}
	for gene := range m.rules {
		for _, l := range m.rules[gene].list() {
			if m.place[l.node] >= m.place[gene] {
				m.feedback++
			}
		}
	}
}
