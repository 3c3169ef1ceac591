// Package organism is the gene-network world: it generates organisms, settles
// them under interventions, referees episodes and scores them.
//
// docs/organism.md is its reference. Every product here is wrapped in
// float64(), for the reason given in package portable.
package organism

import "slices"

// NumPhenotypes is the same for every organism.
const NumPhenotypes = 3

// Profile holds a value for each phenotype, in the organism's order.
type Profile [NumPhenotypes]float64

// Organism is the hidden truth of an episode.
type Organism struct {
	Tier       string
	Genes      []Gene
	Modules    []string // labels
	Signals    []Signal
	Phenotypes [NumPhenotypes]Phenotype
	Steepness  float64 // β of the gene equation
	Gain       float64 // γ of the readouts
	Noise      float64 // σ
	Fault      *Fault  // nil when healthy

	// Rest is the settled state with no intervention, fault included.
	Rest []float64
	// HealthyRest is the state before the fault, or nil when there is none.
	HealthyRest []float64
}

// Gene is one node of the network.
type Gene struct {
	Name   string
	Module int
	Bias   float64
	Inputs []Term
	Latent bool // neither listed nor targetable
}

// Term is one gene's weighted contribution to a sum.
type Term struct {
	Gene   int
	Weight float64
}

// Signal is an outside drive on a few genes.
type Signal struct {
	Label    string
	Inhibits bool
	Strength float64 // the resting level, unsigned
	Targets  []int
}

// Mode is the signal's direction, as agents and files spell it.
func (s Signal) Mode() string { return direction(!s.Inhibits) }

// Phenotype is a readout: sigmoid(γ·(Σ weight·gene + Bias)). No gene is in two.
type Phenotype struct {
	Label   string
	Terms   []Term
	Bias    float64
	Healthy Range
}

// Range is a closed interval, low then high.
type Range [2]float64

// Contains reports whether x lies in the range.
func (r Range) Contains(x float64) bool { return x >= r[0] && x <= r[1] }

// HealthyRange is where a generated organism's phenotypes belong.
func HealthyRange() Range { return Range{0.35, 0.65} }

// A Target is a gene's index, or the number of genes plus a signal's index.
type Target int

// A Dose is one verb on one target.
type Dose struct {
	Target Target
	Verb   Verb
}

// Fault is the one thing wrong with a diseased organism.
type Fault struct {
	Target Target
	Type   FaultType
}

// dose is the intervention that would hold the target as the fault does.
func (f Fault) dose() Dose { return Dose{f.Target, f.Type.Mimic()} }

// Signal returns the signal that target names, or nil if it names a gene.
func (o *Organism) Signal(target Target) *Signal {
	if int(target) < len(o.Genes) {
		return nil
	}
	return &o.Signals[int(target)-len(o.Genes)]
}

// Name returns what agents call a target.
func (o *Organism) Name(target Target) string {
	if signal := o.Signal(target); signal != nil {
		return signal.Label
	}
	return o.Genes[target].Name
}

// Readout returns the targetable genes that a phenotype reads.
func (o *Organism) Readout(phenotype int) []Term {
	return slices.DeleteFunc(slices.Clone(o.Phenotypes[phenotype].Terms), func(t Term) bool { return o.Genes[t.Gene].Latent })
}

// Express returns the noiseless phenotypes of a state.
func (o *Organism) Express(state []float64) Profile { return o.respond(o.readoutSums(state)) }

func (o *Organism) readoutSums(state []float64) (sums Profile) {
	for i := range o.Phenotypes {
		sums[i] = weightedSum(o.Phenotypes[i].Terms, state) + o.Phenotypes[i].Bias
	}
	return sums
}

func (o *Organism) respond(sums Profile) (profile Profile) {
	for i, sum := range sums {
		profile[i] = sigmoid(float64(o.Gain * sum))
	}
	return profile
}

func weightedSum(terms []Term, state []float64) (sum float64) {
	for _, t := range terms {
		sum += float64(t.Weight * state[t.Gene])
	}
	return sum
}

// Label names each value of a profile.
func (o *Organism) Label(profile Profile) Readings {
	readings := make(Readings, NumPhenotypes)
	for i, value := range profile {
		readings[o.Phenotypes[i].Label] = value
	}
	return readings
}

// Spell names each dose.
func (o *Organism) Spell(doses []Dose) Interventions {
	spelt := make(Interventions, len(doses))
	for _, dose := range doses {
		spelt[o.Name(dose.Target)] = dose.Verb
	}
	return spelt
}

// recovery counts the phenotypes that are aberrant in sick, those of them that
// are healthy in treated, and the healthy ones that treated has broken.
func (o *Organism) recovery(sick, treated Profile) (aberrant, restored, broken int) {
	for i := range o.Phenotypes {
		healthy := o.Phenotypes[i].Healthy
		was, is := healthy.Contains(sick[i]), healthy.Contains(treated[i])
		if !was {
			aberrant++
		}
		if !was && is {
			restored++
		}
		if was && !is {
			broken++
		}
	}
	return aberrant, restored, broken
}

// Distance is the largest difference between two profiles.
func (p Profile) Distance(q Profile) (largest float64) {
	for i := range p {
		largest = max(largest, p[i]-q[i], q[i]-p[i])
	}
	return largest
}

// squaredError is the mean squared difference between two profiles.
func (p Profile) squaredError(q Profile) (sum float64) {
	for i := range p {
		sum += float64((p[i] - q[i]) * (p[i] - q[i]))
	}
	return sum / NumPhenotypes
}
