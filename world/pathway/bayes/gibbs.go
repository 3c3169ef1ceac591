package bayes

import (
	"math/bits"
	"slices"
)

// gibbs is the scratch space of resample.
type gibbs struct {
	marked     [maxNodes]uint8
	downstream []uint16
	flipped    []state
	stakes     []stake

	candidates []uint16
	priors     []float64  // of each candidate
	values     [][]uint64 // of each candidate, by block
	costs      []int32    // of each candidate, in each gap
	weights    []float64  // likewise
}

func newGibbs(nodes, blocks int) gibbs {
	g := gibbs{
		downstream: make([]uint16, nodes+1), flipped: make([]state, blocks), stakes: make([]stake, blocks),
		candidates: make([]uint16, nodes), priors: make([]float64, nodes),
		costs: make([]int32, 2*maxLiterals*nodes), weights: make([]float64, 2*maxLiterals*nodes),
	}
	for range blocks {
		g.values = append(g.values, make([]uint64, nodes))
	}
	return g
}

// A stake says which value of one gene fits each experiment of a block better,
// and by how many readings, up to 7, as three binary digits.
type stake struct {
	want              uint64
	ones, twos, fours uint64
}

// cost counts the readings that are lost where the gene's value is not the wanted one.
func (s stake) cost(value uint64) int {
	miss := value ^ s.want
	return bits.OnesCount64(miss&s.ones) + 2*bits.OnesCount64(miss&s.twos) + 4*bits.OnesCount64(miss&s.fours)
}

func (s stake) within(mask uint64) stake {
	return stake{s.want, s.ones & mask, s.twos & mask, s.fours & mask}
}

// findDownstream lists, in order, the later genes that a gene reaches. It also returns the gene's rank in the order.
func (c *chain) findDownstream(gene int) (downstream []uint16, rank int) {
	marked, list, n := &c.gibbs.marked, c.gibbs.downstream, 0
	rank = slices.Index(c.order, uint16(gene))
	clear(marked[:c.genes])
	marked[gene] = 1
	if len(c.targets[gene]) == 0 {
		return nil, rank
	}
	for _, later := range c.order[rank+1:] {
		r := &c.rules[later]
		mark := marked[r.literals[0].node%maxNodes] | marked[r.literals[1].node%maxNodes] | marked[r.literals[2].node%maxNodes]
		for i := 3; i < int(r.n); i++ {
			mark |= marked[r.literals[i].node%maxNodes]
		}
		marked[later%maxNodes], list[n] = mark, later
		n += int(mark)
	}
	return list[:n], rank
}

// flip turns a gene over in every experiment of block i, held or not, and counts the readings that this mends and spoils.
func (c *chain) flip(gene int, downstream []uint16, i int) stake {
	b, now, flipped := c.blocks[i], &c.responses[i], &c.gibbs.flipped[i]
	copy(flipped[:c.nodes], now.value[:c.nodes])
	// Four binary digits count up and down from 8, and stop at their ends.
	d0, d1, d2, d3 := uint64(0), uint64(0), uint64(0), ^uint64(0)
	at := uint16(gene) % maxNodes
	flipped[at] = ^now.value[at]
	for next := 0; ; next++ {
		// A gene that should cycle and does not may be mended by any change.
		down := now.value[at] ^ b.readOn[at] | b.readCycling[at]
		carry := (flipped[at] ^ now.value[at]) & b.read[at] &^ (b.readCycling[at] & now.cycling[at])
		d0, carry = d0^carry, carry&(d0^down)
		d1, carry = d1^carry, carry&(d1^down)
		d2, carry = d2^carry, carry&(d2^down)
		d3, carry = d3^carry, carry&(d3^down)
		d0, d1, d2, d3 = d0^carry, d1^carry, d2^carry, d3^carry
		if next == len(downstream) {
			break
		}
		at = downstream[next] % maxNodes
		flipped[at] = c.rules[at].value(flipped)&^b.held[at] | b.on[at]
	}
	// Negate the counts below 8, and take -8 as -7.
	mends := ^d3
	lowest := mends &^ (d0 | d1 | d2)
	return stake{now.value[gene] ^ mends, d0 | lowest, d1 ^ mends&d0 | lowest, d2 ^ mends&(d0|d1) | lowest}
}

// gather lists the nodes that could join a rule, with their values and prior weights.
func (c *chain) gather(gene, rank int, base *rule, mayReorder bool) (n int) {
	g, place := &c.gibbs, c.place[gene]
	n = copy(g.candidates, c.signals)
	earlier := n + rank
	n += copy(g.candidates[n:], c.order[:rank])
	pick, use := c.prior.pick[slot(place)], c.prior.use(gene, place)
	later := c.prior.feedback
	if later > 0 {
		n += copy(g.candidates[n:], c.order[rank:])
	} else if mayReorder {
		later = float64(pick * laterWeight)
		for _, node := range c.order[rank+1:] {
			g.candidates[n] = node
			n += 1 - int(g.marked[node])
		}
	}
	for i, node := range g.candidates[:earlier] {
		weight := float64(use * c.unuse[node])
		if weight < 1 { // the node has an earlier target
			weight = 1
		}
		g.priors[i] = float64(pick * weight)
	}
	for i := earlier; i < n; i++ {
		g.priors[i] = later
	}
	for _, l := range base.list() {
		g.priors[slices.Index(g.candidates, l.node)] = 0
	}
	for b, values := range g.values {
		state := &c.responses[b].value
		for i, node := range g.candidates[:n] {
			values[i] = state[node%maxNodes]
		}
	}
	return n
}

// A gap is a place for one more literal in a rule: before the literal gap/2, joined by "or" if gap is odd.
// opening returns the experiments in which that literal would decide the rule's value.
func opening(base *rule, gap int, s *state) uint64 {
	if base.n == 0 {
		return ^uint64(0)
	}
	open, rest := ^uint64(0), base.literals[base.n-1].value(s)
	for i := int(base.n) - 2; i >= 0; i-- {
		if l := base.literals[i]; i >= gap/2 {
			rest = l.join(l.value(s), rest)
		} else {
			open &= l.value(s) ^ uint64(l.or)
		}
	}
	return open & (rest ^ -uint64(gap&1))
}

// choices counts the ways in which resample can begin on a rule of n literals.
func (p *prior) choices(n int) int { return min(n+1, len(p.sizes)-1) }

// resample is a Gibbs step on one gene's rule. It drops one literal or none, and
// then draws from every way to add one or none.
//
// Once the gene has been flipped, any rule's likelihood is a few popcounts. That
// is exact without feedback. With it, the draw is only a proposal.
func (c *chain) resample(gene int, mayReorder bool) {
	g, old := &c.gibbs, c.rules[gene]
	downstream, rank := c.findDownstream(gene)
	base, dropped := old, c.dice.Below(c.prior.choices(int(old.n)))
	if dropped < int(old.n) {
		base = old.without(dropped)
		c.unlink(old.literals[dropped].node, gene)
	}
	baseCost := 0 // beyond the old rule's
	for i := range c.blocks {
		g.stakes[i] = c.flip(gene, downstream, i).within(^c.blocks[i].held[gene])
		baseCost += g.stakes[i].cost(base.value(&c.responses[i].value)) - g.stakes[i].cost(c.responses[i].value[gene])
	}
	n, size := c.gather(gene, rank, &base, mayReorder), int(base.n)

	var totals [2*maxLiterals + 1]float64
	var on, off [2 * maxLiterals]int // a literal costs on + its candidate's cost, and off - that if negated
	gaps := max(2*size, 1)
	totals[gaps] = float64(c.prior.sizes[size]*c.boltzmann.ratio(baseCost)) / float64(c.prior.choices(size))
	sum := totals[gaps]
	for gap := range gaps {
		costs, weights := g.costs[gap*n:][:n], g.weights[gap*n:][:n]
		clear(costs)
		on[gap], off[gap] = baseCost, baseCost
		for i := range c.blocks {
			state := &c.responses[i].value
			s := g.stakes[i].within(opening(&base, gap, state))
			before := s.cost(base.value(state))
			on[gap], off[gap] = on[gap]-before, off[gap]-before+s.cost(^s.want)
			s.addCosts(costs, g.values[i])
		}
		// Each operation has a chance of a half, but the last two literals can be in either order.
		scale := c.prior.sizes[size+1] / float64(c.prior.choices(size+1))
		if gap/2 < size-1 {
			scale /= 2
		}
		totals[gap] = float64(scale * c.weigh(weights, costs, on[gap], off[gap]))
		sum += totals[gap]
	}

	next, cost := base, baseCost
	if gap := draw(totals[:gaps+1], float64(c.dice.Float()*sum)); gap < gaps {
		weights := g.weights[gap*n:][:n]
		i := firstAbove(weights, float64(c.dice.Float()*weights[n-1]))
		l, plain, negated := literal{node: g.candidates[i], or: -int8(gap & 1)}, on[gap]+int(g.costs[gap*n+i]), off[gap]-int(g.costs[gap*n+i])
		cost = plain
		if yes, no := float64(c.prior.signs[0]*c.boltzmann.ratio(plain)), float64(c.prior.signs[1]*c.boltzmann.ratio(negated)); float64(c.dice.Float()*(yes+no)) >= yes {
			l.not, cost = -1, negated
		}
		next = base.with(gap/2, l)
		c.link(l.node, gene)
	}
	c.rules[gene] = next
	if c.prior.feedback == 0 {
		c.commit(gene, downstream)
		if c.feedback > 0 {
			c.reorder(gene, rank)
		}
	} else if old.canonical() != next.canonical() {
		c.confirm(gene, old, cost)
	}
}

func (s stake) addCosts(costs []int32, values []uint64) {
	values = values[:len(costs)]
	if s.twos|s.fours != 0 {
		for i, value := range values {
			costs[i] += int32(s.cost(value))
		}
	} else if s.ones != 0 {
		for i, value := range values {
			costs[i] += int32(bits.OnesCount64((value ^ s.want) & s.ones))
		}
	}
}

// weigh writes the running sum of the candidates' posterior weights, over both signs, and returns the last.
func (c *chain) weigh(sums []float64, costs []int32, on, off int) (sum float64) {
	priors, plain, negated := c.gibbs.priors[:len(costs)], c.prior.signs[0], c.prior.signs[1]
	sums = sums[:len(costs)]
	for i, cost := range costs {
		likelihood := float64(plain*c.boltzmann.ratio(on+int(cost))) + float64(negated*c.boltzmann.ratio(off-int(cost)))
		sum += float64(priors[i] * likelihood)
		sums[i] = sum
	}
	return sum
}

// draw returns the weight that a point falls in, when they are laid end to end.
func draw(weights []float64, point float64) (last int) {
	for i, weight := range weights {
		if weight > 0 {
			last = i
		}
		point -= weight
		if point < 0 {
			break
		}
	}
	return last
}

func firstAbove(sums []float64, point float64) (i int) {
	for i < len(sums)-1 && sums[i] <= point {
		i++
	}
	return i
}

// commit takes the flipped values in the experiments where a gene's new rule differs from its old one.
func (c *chain) commit(gene int, downstream []uint16) {
	for i, b := range c.blocks {
		now, flipped := &c.responses[i].value, &c.gibbs.flipped[i]
		changed := (c.rules[gene].value(now) ^ now[gene]) &^ b.held[gene]
		if changed == 0 {
			continue
		}
		now[gene] ^= changed
		for _, later := range downstream {
			now[later%maxNodes] ^= (now[later%maxNodes] ^ flipped[later%maxNodes]) & changed
		}
	}
}

// confirm simulates a proposed rule in full. The proposal has already paid for the
// cost that it expected, so the rule is kept or undone on the rest.
func (c *chain) confirm(gene int, old rule, expected int) {
	more := c.simulate(&c.model, c.tried) - c.wrong(c.responses)
	if c.dice.Chance(c.boltzmann.ratio(more - max(expected, 0))) {
		c.responses, c.tried = c.tried, c.responses
		return
	}
	for _, l := range c.rules[gene].list() {
		c.unlink(l.node, gene)
	}
	c.rules[gene] = old
	for _, l := range old.list() {
		c.link(l.node, gene)
	}
}
