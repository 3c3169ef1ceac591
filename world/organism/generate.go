package organism

import (
	"slices"

	"luca/world"
	"luca/world/portable"
)

// drawOrganism draws the anatomy of a healthy organism, not yet calibrated.
func (c Config) drawOrganism(key world.Key) *Organism {
	o := &Organism{Tier: c.Tier, Genes: make([]Gene, c.Genes), Steepness: c.Steepness, Gain: c.ReadoutGain(), Noise: c.Noise}
	stream := func(purpose string) *portable.Stream { return portable.NewStream(key.For(purpose)) }

	modules := make([][]int, c.NumModules())
	for i, gene := range stream("modules").Perm(c.Genes) {
		o.Genes[gene].Module = i % len(modules)
		modules[i%len(modules)] = append(modules[i%len(modules)], gene)
	}
	c.drawEdges(o, modules, stream("edges"))
	c.drawLoops(o, stream("loops"))
	c.drawSignals(o, stream("signals"))
	biases := stream("biases")
	for i := range o.Genes {
		o.Genes[i].Bias = biases.Uniform(-0.5, 0.5)
	}
	c.drawRoles(o, modules, stream("roles"))
	o.useInventedNames(len(modules), stream("labels"))
	return o
}

func signedWeight(stream *portable.Stream, low, high, inhibition float64) float64 {
	weight := stream.Uniform(low, high)
	if stream.Chance(inhibition) {
		return -weight
	}
	return weight
}

func (c Config) drawEdges(o *Organism, modules [][]int, stream *portable.Stream) {
	const usualInputs = 6
	room := make([]Term, usualInputs*c.Genes) // so that few lists have to grow
	connect := func(from, to int) {
		if o.Genes[to].Inputs == nil {
			o.Genes[to].Inputs = room[usualInputs*to:][:0:usualInputs]
		}
		o.Genes[to].Inputs = append(o.Genes[to].Inputs, Term{from, signedWeight(stream, 0.5, 1.5, c.Inhibition)})
	}
	for _, members := range modules {
		for _, to := range members {
			for _, from := range members {
				if from != to && stream.Chance(c.IntraDensity) {
					connect(from, to)
				}
			}
		}
	}
	for pair := range stream.Successes(c.Genes*c.Genes, c.InterProbability()) {
		if from, to := pair%c.Genes, pair/c.Genes; o.Genes[from].Module != o.Genes[to].Module {
			connect(from, to)
		}
	}
}

func (c Config) drawLoops(o *Organism, stream *portable.Stream) {
	set := func(from, to int, low, high float64) {
		gene, input := &o.Genes[to], Term{from, stream.Uniform(low, high)}
		if i := slices.IndexFunc(gene.Inputs, func(t Term) bool { return t.Gene == from }); i >= 0 {
			gene.Inputs[i] = input
		} else {
			gene.Inputs = append(gene.Inputs, input)
		}
	}
	for range c.NumFeedForward() {
		genes := distinct(stream, 3, c.Genes)
		set(genes[0], genes[1], 0.6, 1.2)
		set(genes[0], genes[2], 0.6, 1.2)
		set(genes[1], genes[2], 0.6, 1.2)
	}
	for range c.NumFeedback() {
		genes := distinct(stream, 2, c.Genes)
		set(genes[0], genes[1], 0.4, 0.9)
		set(genes[1], genes[0], 0.4, 0.9)
	}
}

// distinct draws count different numbers below n.
func distinct(stream *portable.Stream, count, n int) []int {
	deck, drawn := stream.Deck(n), make([]int, count)
	for i := range drawn {
		drawn[i] = deck.Deal()
	}
	return drawn
}

func (c Config) drawSignals(o *Organism, stream *portable.Stream) {
	o.Signals = make([]Signal, c.NumSignals())
	for i := range o.Signals {
		o.Signals[i] = Signal{
			Targets:  distinct(stream, 1+stream.Below(c.MaxSignalTargets()), c.Genes),
			Strength: stream.Uniform(0.3, 0.8),
			Inhibits: stream.Chance(0.5),
		}
	}
}

// drawRoles picks the readout genes and the latent ones.
func (c Config) drawRoles(o *Organism, modules [][]int, stream *portable.Stream) {
	// Members are in random order, so each module's first is a fair pick.
	var genes []int
	for _, members := range modules {
		genes = append(genes, members[0])
	}
	for _, gene := range stream.Perm(c.Genes) {
		if gene != modules[o.Genes[gene].Module][0] {
			genes = append(genes, gene)
		}
	}
	readout := c.NumReadout()
	for i, pick := range stream.Perm(readout) {
		p := &o.Phenotypes[i%NumPhenotypes]
		p.Terms = append(p.Terms, Term{genes[pick], signedWeight(stream, 0.5, 1.5, c.Inhibition)})
		p.Healthy = HealthyRange()
	}
	for _, gene := range genes[readout:][:c.NumLatent()] {
		o.Genes[gene].Latent = true
	}
}

// negate turns an organism into its healthy backwards twin, not yet calibrated.
func (o *Organism) negate() {
	flip := func(terms []Term) {
		for i := range terms {
			terms[i].Weight = -terms[i].Weight
		}
	}
	for i := range o.Genes {
		o.Genes[i].Bias = -o.Genes[i].Bias
		flip(o.Genes[i].Inputs)
	}
	for i := range o.Signals {
		o.Signals[i].Inhibits = !o.Signals[i].Inhibits
	}
	for i := range o.Phenotypes {
		flip(o.Phenotypes[i].Terms)
	}
	o.Fault, o.HealthyRest = nil, nil
}
