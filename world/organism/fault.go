package organism

import (
	"slices"

	"luca/world"
	"luca/world/portable"
)

// maxFaultsTried bounds the search among one type's faults in a large organism.
const maxFaultsTried = 300

func (c Config) shuffledFaultTypes(key world.Key) (types []FaultType) {
	for _, i := range portable.NewStream(key.For("fault type")).Perm(len(FaultTypes())) {
		if !c.HeldOut[i] {
			types = append(types, FaultTypes()[i])
		}
	}
	return types
}

// faults lists every fault of one type that could be admissible.
func (o *Organism) faults(kind FaultType) (faults []Fault) {
	if kind == Persist {
		for i := range o.Signals {
			faults = append(faults, Fault{Target(len(o.Genes) + i), kind})
		}
		return faults
	}
	for p := range o.Phenotypes {
		for _, t := range o.Readout(p) {
			faults = append(faults, Fault{Target(t.Gene), kind})
		}
	}
	return faults
}

// afflict gives a healthy instance a random admissible fault, of the first
// type that has one.
func (in *Instance) afflict(types []FaultType) bool {
	for _, kind := range types {
		faults := in.faults(kind)
		deck := portable.NewStream(in.key.For("fault " + string(kind))).Deck(len(faults))
		for range min(len(faults), maxFaultsTried) {
			fault := faults[deck.Deal()]
			state, settled := in.solver.Settle(in.Rest, fault.dose())
			state = slices.Clone(state)
			if settled && in.admits(fault, state) {
				in.Fault, in.HealthyRest, in.Rest = &fault, in.Rest, state
				return true
			}
		}
	}
	return false
}

// admits reports whether a fault, which settles the healthy organism at state,
// makes it ill in a way that the opposite verb relieves.
func (in *Instance) admits(fault Fault, state []float64) bool {
	sick := in.Express(state)
	if aberrant, _, _ := in.recovery(sick, sick); aberrant == 0 {
		return false
	}
	treated, settled := in.solver.Settle(state, Dose{fault.Target, fault.Type.Opposite()})
	_, restored, _ := in.recovery(sick, in.Express(treated))
	return settled && restored > 0
}

// Alternatives counts the other admissible faults that would look the same at
// rest. They are not counted above 2,000 genes, nor for a file, which has lost
// the healthy organism.
func (in *Instance) Alternatives() (count int, counted bool) {
	if in.Fault == nil || in.FromFile || len(in.Genes) > ExactLimit {
		return 0, false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.alternatives == nil {
		in.alternatives = new(in.countAlternatives())
	}
	return *in.alternatives, true
}

func (in *Instance) countAlternatives() (count int) {
	healthy, sick := *in.Organism, in.Express(in.Rest)
	healthy.Fault, in.solver.organism = nil, &healthy
	defer func() { in.solver.organism = in.Organism }()
	for _, kind := range FaultTypes() {
		for _, other := range in.faults(kind) {
			state, settled := in.solver.Settle(in.HealthyRest, other.dose())
			if other != *in.Fault && settled && in.Express(state).Distance(sick) <= Tolerance && in.admits(other, slices.Clone(state)) {
				count++
			}
		}
	}
	return count
}
