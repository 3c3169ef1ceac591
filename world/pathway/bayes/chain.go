package bayes

import (
	"context"
	"math/bits"
	"slices"

	"luca/world"
	"luca/world/portable"
)

// A chain is one Markov chain over models. It lives for one round of sampling.
type chain struct {
	model
	*problem
	blocks []*block
	dice   *portable.Stream

	// What follows from the model:
	responses []response
	targets   [][]uint16 // of each node
	unuse     []float64  // of each node: 1 / prior.use

	boltzmann boltzmann
	gibbs     gibbs
	trial     model
	tried     []response
}

func newChain(p *problem, blocks []*block, start *model, key world.Key) *chain {
	c := &chain{
		problem: p, blocks: blocks, dice: portable.NewStream(key), gibbs: newGibbs(p.nodes, len(blocks)),
		responses: make([]response, len(blocks)), tried: make([]response, len(blocks)),
		targets: make([][]uint16, p.nodes), unuse: make([]float64, p.nodes),
	}
	if start == nil {
		start = c.simplest()
	}
	c.copyFrom(start)
	c.simulate(&c.model, c.responses)
	c.reindex()
	return c
}

// simplest is a model in which the genes form a line, in random order.
func (c *chain) simplest() *model {
	m := &model{rules: make([]rule, c.genes), place: slices.Repeat([]int32{-1}, c.nodes)}
	previous := c.nodes - 1 // a signal, if there is one
	for i, gene := range c.dice.Perm(c.genes) {
		m.place[gene] = placeOf(gene, int32(i*(places/c.genes)))
		m.rules[gene], m.order = newRule(literal{node: uint16(previous)}), append(m.order, uint16(gene))
		previous = gene
	}
	if c.nodes == c.genes {
		m.feedback = 1
	}
	return m
}

// placeOf puts a tag in the low bits of a place. The genes' tags differ, so no two share a place.
func placeOf(tag int, near int32) int32 { return near&^(maxNodes-1) | int32(tag) }

// simulate runs a model into responses, and counts the readings that it contradicts.
func (c *chain) simulate(m *model, responses []response) int {
	for i, b := range c.blocks {
		m.run(b, &responses[i])
	}
	return c.wrong(responses)
}

func (c *chain) wrong(responses []response) (n int) {
	for i, b := range c.blocks {
		for _, gene := range c.readable {
			n += bits.OnesCount64(b.wrong(&responses[i], gene))
		}
	}
	return n
}

func (c *chain) reindex() {
	for node := range c.targets {
		c.targets[node] = c.targets[node][:0]
	}
	for gene := range c.rules {
		for _, l := range c.rules[gene].list() {
			c.targets[l.node] = append(c.targets[l.node], uint16(gene))
		}
	}
	for node := range c.targets {
		c.refresh(node)
	}
}

// refresh works out unuse for one node.
func (c *chain) refresh(node int) {
	first := int32(places)
	for _, target := range c.targets[node] {
		if place := c.place[target]; place > c.place[node] {
			first = min(first, place)
		}
	}
	c.unuse[node] = 1 / c.prior.use(node, first)
}

func (c *chain) link(node uint16, gene int) {
	c.targets[node] = append(c.targets[node], uint16(gene))
	c.refresh(int(node))
	if c.place[node] >= c.place[gene] {
		c.feedback++
	}
}

func (c *chain) unlink(node uint16, gene int) {
	targets := c.targets[node]
	targets[slices.Index(targets, uint16(gene))] = targets[len(targets)-1]
	c.targets[node] = targets[:len(targets)-1]
	c.refresh(int(node))
	if c.place[node] >= c.place[gene] {
		c.feedback--
	}
}

// The annealing schedule.
const (
	hottest           = 1.5 // the surprise of a wrong reading at the start
	stages            = 12
	percentWarm       = 70   // of the sweeps, before any sample is taken
	laterWeight       = 0.05 // of a regulator for which the order must be changed
	genesPerSwap      = 10
	percentRecast     = 40 // of the genes, in each sweep
	stepsPerCrossover = 10
)

// anneal cools the chain to the readings' own noise, and then takes samples at
// even intervals. The donors are the last round's samples, if any.
func (c *chain) anneal(ctx context.Context, donors []*model, sweeps, samples int) (taken []*model) {
	hot, warm := min(hottest, c.surprise), sweeps*percentWarm/100
	for stage := range stages {
		c.boltzmann.set(hot + float64((c.surprise-hot)*float64(stage))/stages)
		for i := 0; i < sweeps*c.genes/stages/stepsPerCrossover && stage >= stages/3 && donors != nil && ctx.Err() == nil; i++ {
			c.crossOver(donors[c.dice.Below(len(donors))])
		}
		c.sweep(ctx, max(warm/stages, 1))
	}
	c.boltzmann.set(c.surprise)
	for range samples {
		c.sweep(ctx, max((sweeps-warm)/samples, 1))
		taken = append(taken, c.clone())
	}
	return taken
}

func (c *chain) sweep(ctx context.Context, times int) {
	for i := 0; i < times && ctx.Err() == nil; i++ {
		for gene := range c.genes {
			c.resample(gene, i%2 == 0)
			c.slide(gene)
		}
		for range 1 + c.genes/genesPerSwap {
			gene := c.dice.Below(c.genes)
			c.swap(gene, int(c.rules[gene].literals[c.dice.Below(int(c.rules[gene].n))].node))
		}
		for j := 0; j < c.genes*percentRecast/100 && len(c.hidden) > 0; j++ {
			c.recast(c.dice.Below(c.genes))
		}
	}
}

// A boltzmann holds the likelihood ratio for each change in the number of wrong readings.
type boltzmann [2 * boltzmannReach]float64

const boltzmannReach = 64

func (b *boltzmann) set(surprise float64) {
	for i := range b {
		b[i] = portable.Exp(float64(surprise * float64(boltzmannReach-i)))
	}
}

func (b *boltzmann) ratio(more int) float64 {
	return b[min(max(more+boltzmannReach, 0), len(b)-1)]
}
