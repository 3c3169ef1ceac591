package bayes

import (
	"luca/world/pathway"
	"luca/world/portable"
)

// A gene's place in the hidden order is a number below places. The prior is
// tabulated for slots equal ranges of them.
const (
	places = 1 << 30
	slots  = 1 << 8
)

func slot(place int32) uint8 { return uint8(place / (places / slots)) }

// A prior approximates the generator's.
//
// There, a gene picks each regulator with weight 4 if it is unused and 1 if not,
// over the sum of the weights. That sum couples all genes. Here it follows its
// expected course, and each unused node pays separately for what it adds: a
// factor of 1/decay for the stretch of the order that it spends unused.
type prior struct {
	sizes []float64 // the chance of each number of literals, from 0
	signs [2]float64
	// pick is the chance of one regulator of weight 1, and decay is as above, by slot.
	pick, decay [slots]float64
	// feedback is the weight of one regulator from later in the order.
	feedback float64
	// idle is the factor of a node that regulates nothing.
	idle []float64
	// typical is the chance of one particular rule with each number of literals, wherever its gene is placed.
	typical []float64
}

func newPrior(info pathway.Info, readable []uint16) *prior {
	genes, signals := len(info.Genes), len(info.Signals)
	p := &prior{signs: [...]float64{1 - pathway.NegationChance, pathway.NegationChance}}
	p.sizes = append([]float64{0}, pathway.RegulatorChances[:]...)
	switch {
	case info.FromFile:
		p.sizes, p.feedback = []float64{0, 0.4, 0.3, 0.15, 0.08, 0.04, 0.03}, 0.2/float64(genes)
	case info.Feedback > 0:
		share := min(info.Feedback, 0.8)
		p.sizes, p.feedback = append(p.sizes, 0), share/float64(genes)
		for n := len(p.sizes) - 1; n > 0; n-- {
			p.sizes[n] = float64((1-share)*p.sizes[n]) + float64(share*p.sizes[n-1])
		}
	}

	perLiteral := 1.0
	for _, chance := range p.sizes {
		p.typical = append(p.typical, float64(chance*perLiteral))
		perLiteral *= 0.7 / float64(genes+signals)
	}

	const regulators, extra = 1.9, pathway.UnusedWeight - 1
	unused, logDecay, step := float64(signals), 0.0, float64(float64(genes)/slots)
	for i := range slots {
		total := max(float64(signals)+float64(step*float64(i))+float64(extra*unused), pathway.UnusedWeight)
		p.pick[i], p.decay[i] = 1/total, portable.Exp(logDecay)
		logDecay += float64(step*regulators*extra) / total
		unused += float64(step * (1 - float64(regulators*pathway.UnusedWeight*unused)/total))
	}

	// A gene that regulates nothing is always readable, which any other is only by chance. An
	// unreadable one must still be allowed to idle, and more so in a large network, or it never finds its role.
	last := p.decay[slots-1]
	p.idle = make([]float64, genes+signals)
	for node := range p.idle {
		p.idle[node] = 1 / last
		if node < genes {
			p.idle[node] = float64(genes) / 100 / last
		}
	}
	sinks := min(float64(genes)/6, float64(len(readable))/2)
	for _, gene := range readable {
		p.idle[gene] = (float64(genes) - sinks) / (float64(len(readable)) - sinks) / last
	}
	return p
}

// use is the factor of a node whose first target has the given place, or places if it has none.
func (p *prior) use(node int, first int32) float64 {
	if first == places {
		return p.idle[node]
	}
	return pathway.UnusedWeight / p.decay[slot(first)]
}

// edge is the weight of a regulator, given its place and its target's.
func (p *prior) edge(from, to int32) float64 {
	if from < to {
		return p.pick[slot(to)]
	}
	return p.feedback
}
