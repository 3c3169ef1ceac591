package bayes

import "luca/world/organism"

// A trait is what decides how a dose interferes with others.
type trait struct {
	spill float64          // its squared effect through other genes, summed over the phenotypes
	reads organism.Profile // the chance that each phenotype reads its target
}

// An interaction says how far doses given together stray from the sum of their effects.
type interaction struct {
	// Holding one gene of a readout cuts off this share of the others' indirect effects on it.
	cut float64
	// What is left has, for each pair of doses, a variance with these weights on pairTerms.
	weights vec
}

// An overlap sums the traits of the doses that two experiments share.
type overlap struct {
	count, spill, spillSquared float64
	reads, spillReads          organism.Profile
}

func (o *overlap) add(t trait) {
	o.count++
	o.spill += t.spill
	o.spillSquared += t.spill * t.spill
	for p, reads := range t.reads {
		o.reads[p] += reads
		o.spillReads[p] += t.spill * reads
	}
}

// pairTerms sums three ways to interact over all pairs of doses: both reach the
// same genes, one reaches a readout gene that the other holds, or any held gene.
func (o *overlap) pairTerms(p int) vec {
	return vec{(o.spill*o.spill - o.spillSquared) / 2, o.spill*o.reads[p] - o.spillReads[p], o.spill * (o.count - 1)}
}

// covariance is that of what the sum misses in two experiments with this overlap.
func (in *interaction) covariance(o *overlap, p int) float64 {
	if o.count < 2 {
		return 0
	}
	return in.weights.dot(o.pairTerms(p))
}

// share is the part of a dose's effect on a phenotype that is left when the
// doses of an experiment, itself included, hold this many of its readout genes.
func (in *interaction) share(reads, held float64) float64 {
	return 1 - (1-reads)*min(in.cut*(held-reads), 1)
}

// fitInteraction fits the simulated pairs. Two genes of a larger organism meet more rarely.
func fitInteraction(s *priorSample, genes int) (in interaction) {
	var along, norm float64
	for _, pair := range s.pairs {
		for p := range phenotypes {
			a, b := pair.traits[0].reads[p], pair.traits[1].reads[p]
			exposed := pair.singles[0][p]*(1-a)*b + pair.singles[1][p]*(1-b)*a
			along += exposed * (pair.singles[0][p] + pair.singles[1][p] - pair.joint[p])
			norm += exposed * exposed
		}
	}
	in = interaction{cut: max(along, 0) / (norm + ridge), weights: vec{0.01, 0.01, 0.01}}

	terms, misses := []vec{}, []float64{}
	for _, pair := range s.pairs {
		var o overlap
		o.add(pair.traits[0])
		o.add(pair.traits[1])
		for p, miss := range pair.joint {
			for k, t := range pair.traits {
				miss -= in.share(t.reads[p], o.reads[p]) * pair.singles[k][p]
			}
			terms, misses = append(terms, o.pairTerms(p)), append(misses, miss*miss)
		}
	}
	// Multiplicative steps keep the weights positive, and make the variances add up to the misses.
	for range 20 {
		var got, want vec
		for i, x := range terms {
			got, want = got.plus(1, x), want.plus(misses[i]/(in.weights.dot(x)+ridge), x)
		}
		for k := range in.weights {
			in.weights[k] *= (want[k] + ridge) / (got[k] + ridge)
		}
	}
	rarer := float64(s.config.Genes) / float64(genes)
	return interaction{in.cut * rarer, vec{}.plus(rarer, in.weights)}
}
