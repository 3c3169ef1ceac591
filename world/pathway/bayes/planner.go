package bayes

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"luca/world/pathway"
	"luca/world/portable"
)

const (
	pairsPerSample = 4
	stepsPerHold   = 3   // of the search for one experiment
	discount       = 0.3 // on telling a pair apart once more, at the same gene
)

// A pair is two samples, with what it is still worth to tell them apart at each readable gene.
type pair struct {
	a, b  int
	worth []float32
}

// A planner searches for experiments that tell samples apart.
type planner struct {
	*problem
	samples   []*model
	pairs     []pair
	dice      *portable.Stream
	block     block
	responses []response
	differ    []uint64
}

// Plan picks a round of n experiments, one by one. Each tells apart as many pairs of
// samples, at as many genes, as it can, counting less what the round already does.
func (r *Reader) Plan(ctx context.Context, n int) (pathway.Plate, error) {
	p := &planner{problem: r.problem, samples: r.posterior(), dice: portable.NewStream(r.key("plan", n)), differ: make([]uint64, len(r.readable))}
	p.responses = make([]response, len(p.samples))
	p.makePairs()
	var plate pathway.Plate
	for range n {
		if ctx.Err() != nil {
			return plate, ctx.Err()
		}
		best := p.search()
		p.spend(best)
		plate.Experiments = append(plate.Experiments, p.experiment(best))
	}
	return plate, nil
}

// makePairs pairs the samples at random. A gene is worth more where a pair often
// differs on tests, since that is what the score will ask.
func (p *planner) makePairs() {
	n := len(p.samples)
	for range pairsPerSample {
		for a := range n {
			p.pairs = append(p.pairs, pair{a, (a + 1 + p.dice.Below(n-1)) % n, make([]float32, len(p.readable))})
		}
	}
	const words = 8
	designs := make([]design, 64)
	for range words {
		for i := range designs {
			designs[i] = p.randomDesign(p.dice, 1+p.dice.Below(p.info.Holds))
		}
		p.load(designs)
		for _, pr := range p.pairs {
			for j, differ := range p.compare(pr) {
				pr.worth[j] += float32(bits.OnesCount64(differ))
			}
		}
	}
	for _, pr := range p.pairs {
		for j := range pr.worth {
			pr.worth[j] = float32(math.Sqrt(float64(pr.worth[j] + 1)))
		}
	}
}

// load runs every sample on up to 64 designs.
func (p *planner) load(designs []design) {
	b := &p.block
	clear(b.on[:p.nodes])
	clear(b.held[:p.nodes])
	for i, d := range designs {
		for _, hold := range d.holds {
			b.held[hold.node] |= 1 << i
			b.on[hold.node] |= 1 << i &^ uint64(hold.not)
		}
		for signal, on := range d.signals {
			if on {
				b.on[p.genes+signal] |= 1 << i
			}
		}
	}
	for i, m := range p.samples {
		m.run(b, &p.responses[i])
	}
}

// compare marks, for each readable gene, the loaded designs in which a pair differs.
func (p *planner) compare(pr pair) []uint64 {
	a, b := &p.responses[pr.a], &p.responses[pr.b]
	for j, gene := range p.readable {
		p.differ[j] = (a.value[gene]^b.value[gene])&^a.cycling[gene] | (a.cycling[gene] ^ b.cycling[gene])
	}
	return p.differ
}

// gains is the worth of each loaded design, less the first's. They are mostly alike, so few bits differ.
func (p *planner) gains() (gains [64]float32) {
	for _, pr := range p.pairs {
		for j, differ := range p.compare(pr) {
			worth := pr.worth[j]
			if differ&1 != 0 {
				differ, worth = ^differ, -worth
			}
			for ; differ != 0; differ &= differ - 1 {
				gains[bits.TrailingZeros64(differ)%64] += worth
			}
		}
	}
	return gains
}

// search climbs from the best of some random designs.
func (p *planner) search() design {
	designs := make([]design, 64)
	for i := range designs {
		designs[i] = p.randomDesign(p.dice, p.info.Holds)
	}
	for range stepsPerHold*p.info.Holds + 1 {
		p.load(designs)
		gains := p.gains()
		best := designs[slices.Index(gains[:], slices.Max(gains[:]))].clone()
		for i := range designs {
			d := &designs[i]
			d.holds, d.signals = append(d.holds[:0], best.holds...), append(d.signals[:0], best.signals...)
			for range min(i, 1+i/48) { // none for the first, and two for the last quarter
				p.mutate(p.dice, d)
			}
		}
	}
	return designs[0]
}

// spend discounts what a chosen design will tell.
func (p *planner) spend(d design) {
	p.load([]design{d})
	for _, pr := range p.pairs {
		for j, differ := range p.compare(pr) {
			if differ&1 != 0 {
				pr.worth[j] *= discount
			}
		}
	}
}
