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
	impactSamples  = 32  // over which a gene's impact is averaged
	// fewestLocal is the number of genes from which local comparison planned better than that of readings.
	fewestLocal = 32
)

// A pair is two samples, with what it is still worth to tell them apart at each of some readable genes.
type pair struct {
	a, b   int
	genes  []uint16
	worth  []float32
	hidden []uint16 // the unreadable genes that a local comparison must run again, in b's order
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
	// local compares two samples only at the genes where their difference arises. Otherwise it
	// counts again at each gene downstream, which in a large network drowns the other questions.
	local bool
	mixed state
}

// Plan picks a round of n experiments, one by one. Each tells apart as many pairs of
// samples, at as many genes, as it can, counting less what the round already does.
func (r *Reader) Plan(ctx context.Context, n int) (pathway.Plate, error) {
	p := r.newPlanner(n)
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

func (r *Reader) newPlanner(n int) *planner {
	samples := r.posterior()
	return &planner{
		problem: r.problem, samples: samples, dice: portable.NewStream(r.key("plan", n)), local: r.genes >= fewestLocal && r.prior.feedback == 0,
		responses: make([]response, len(samples)), differ: make([]uint64, len(r.readable)),
	}
}

// makePairs pairs the samples at random. A gene is worth more where a pair often
// differs on tests, and where others follow it, since that is what the score will ask.
func (p *planner) makePairs() {
	n := len(p.samples)
	for range pairsPerSample {
		for a := range n {
			p.pairs = append(p.pairs, p.newPair(a, (a+1+p.dice.Below(n-1))%n))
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
	impacts := p.impacts()
	for _, pr := range p.pairs {
		for j, gene := range pr.genes {
			pr.worth[j] = float32(math.Sqrt(float64(pr.worth[j]+1) * impacts[gene]))
		}
	}
}

// newPair finds where two samples can differ. Locally, that is where a rule differs, or reads an unreadable gene that can.
func (p *planner) newPair(a, b int) pair {
	pr := pair{a: a, b: b, genes: p.readable}
	if p.local {
		pr.genes = nil
		for _, gene := range p.samples[b].order {
			r := p.samples[b].rules[gene]
			switch {
			case r.canonical() == p.samples[a].rules[gene].canonical() && !slices.ContainsFunc(pr.hidden, r.reads):
			case p.isHidden[gene]:
				pr.hidden = append(pr.hidden, gene)
			default:
				pr.genes = append(pr.genes, gene)
			}
		}
	}
	pr.worth = make([]float32, len(pr.genes))
	return pr
}

// impacts is the number of readings that one difference at each readable gene stands for. Locally,
// that is how many change when the gene is turned over, on average in the loaded designs.
func (p *planner) impacts() []float64 {
	impacts := slices.Repeat([]float64{1}, p.genes)
	if !p.local {
		return impacts
	}
	var turned response
	for _, gene := range p.readable {
		b, changed := p.block, 0
		for i, m := range p.samples[:impactSamples] {
			before := &p.responses[i].value
			b.held[gene], b.on[gene] = ^uint64(0), ^before[gene]
			m.run(&b, &turned)
			for _, other := range p.readable {
				changed += bits.OnesCount64(turned.value[other] ^ before[other])
			}
		}
		impacts[gene] = float64(changed) / (64 * impactSamples)
	}
	return impacts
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

// compare marks, for each of a pair's genes, the loaded designs in which its samples differ.
func (p *planner) compare(pr pair) []uint64 {
	a, b, differ := &p.responses[pr.a], &p.responses[pr.b], p.differ[:len(pr.genes)]
	if !p.local {
		for j, gene := range pr.genes {
			differ[j] = (a.value[gene]^b.value[gene])&^a.cycling[gene] | (a.cycling[gene] ^ b.cycling[gene])
		}
		return differ
	}
	// The second sample's rules are given the first one's readable genes.
	rules := p.samples[pr.b].rules
	copy(p.mixed[:p.nodes], a.value[:p.nodes])
	for _, gene := range pr.hidden {
		p.mixed[gene] = rules[gene].value(&p.mixed)&^p.block.held[gene] | p.block.on[gene]
	}
	for j, gene := range pr.genes {
		differ[j] = (rules[gene].value(&p.mixed) ^ a.value[gene]) &^ p.block.held[gene]
	}
	return differ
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
