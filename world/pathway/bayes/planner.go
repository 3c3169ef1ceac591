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

// A design is one experiment.
type design struct {
	holds   []literal // negated if held off
	signals []bool
}

func (d design) clone() design { return design{slices.Clone(d.holds), slices.Clone(d.signals)} }

// Plan picks a round of n experiments.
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

func (p *problem) experiment(d design) pathway.Experiment {
	var s pathway.Setup
	for _, hold := range d.holds {
		if hold.not == 0 {
			s.On = append(s.On, int(hold.node))
		} else {
			s.Off = append(s.Off, int(hold.node))
		}
	}
	for i, on := range d.signals {
		if on {
			s.On = append(s.On, p.genes+i)
		}
	}
	slices.Sort(s.On)
	slices.Sort(s.Off)
	return p.index.Experiment(s)
}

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

func (p *problem) randomDesign(dice *portable.Stream, holds int) design {
	d := design{signals: make([]bool, len(p.signals))}
	for i := range d.signals {
		d.signals[i] = dice.Below(2) == 0
	}
	for len(d.holds) < holds {
		p.addHold(dice, &d)
	}
	return d
}

// addHold holds a random gene, unless it is held already.
func (p *problem) addHold(dice *portable.Stream, d *design) {
	hold := literal{node: uint16(dice.Below(p.genes)), not: -int8(dice.Below(2))}
	if !slices.ContainsFunc(d.holds, func(l literal) bool { return l.node == hold.node }) {
		d.holds = append(d.holds, hold)
	}
}

func (p *planner) mutate(d *design) {
	switch kind := p.dice.Below(10); {
	case kind == 0 && len(d.signals) > 0:
		i := p.dice.Below(len(d.signals))
		d.signals[i] = !d.signals[i]
	case kind == 1 && len(d.holds) > 0:
		i := p.dice.Below(len(d.holds))
		d.holds[i].not = ^d.holds[i].not
	default:
		if len(d.holds) == p.info.Holds || kind == 2 && len(d.holds) > 0 {
			i := p.dice.Below(len(d.holds))
			d.holds = slices.Delete(d.holds, i, i+1)
		}
		if kind != 2 {
			p.addHold(p.dice, d)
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

// gains is the worth of each loaded design beyond the first's, which it also returns.
func (p *planner) gains() (gains [64]float32, first float32) {
	for _, pr := range p.pairs {
		for j, differ := range p.compare(pr) {
			worth := pr.worth[j]
			if differ&1 != 0 {
				first += worth
				differ, worth = ^differ, -worth
			}
			for ; differ != 0; differ &= differ - 1 {
				gains[bits.TrailingZeros64(differ)%64] += worth
			}
		}
	}
	return gains, first
}

// search climbs from the best of some random designs.
func (p *planner) search() design {
	designs := make([]design, 64)
	for i := range designs {
		designs[i] = p.randomDesign(p.dice, p.info.Holds)
	}
	for range stepsPerHold*p.info.Holds + 1 {
		p.load(designs)
		gains, _ := p.gains()
		best := designs[slices.Index(gains[:], slices.Max(gains[:]))].clone()
		for i := range designs {
			d := &designs[i]
			d.holds, d.signals = append(d.holds[:0], best.holds...), append(d.signals[:0], best.signals...)
			for range min(i, 1+i/48) {
				p.mutate(d)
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
