package organism

// A Verb is what an intervention does to its target.
type Verb string

// The verbs. Each overrides a fault on its own target, except Dampen, which caps it.
const (
	Block      Verb = "BLOCK"      // holds a gene at 0
	Boost      Verb = "BOOST"      // holds a gene at 1
	Dampen     Verb = "DAMPEN"     // caps a gene at DampenCap
	Activate   Verb = "ACTIVATE"   // sets a signal to ActivatedLevel times its strength
	Deactivate Verb = "DEACTIVATE" // sets a signal to 0
)

// The levels that the verbs set.
const (
	DampenCap      = 0.15
	ActivatedLevel = 10
)

// GeneVerbs lists the verbs that apply to a gene.
func GeneVerbs() []Verb { return []Verb{Block, Boost, Dampen} }

// SignalVerbs lists the verbs that apply to a signal.
func SignalVerbs() []Verb { return []Verb{Activate, Deactivate} }

// A FaultType is a way for a gene or a signal to be stuck.
type FaultType string

// The fault types.
const (
	LockHigh FaultType = "LOCK_HI"
	LockLow  FaultType = "LOCK_LO"
	Persist  FaultType = "PERSIST"
)

// FaultTypes lists the fault types.
func FaultTypes() []FaultType { return []FaultType{LockHigh, LockLow, Persist} }

// Mimic is the verb that holds a target as the fault does.
func (t FaultType) Mimic() Verb {
	switch t {
	case LockHigh:
		return Boost
	case LockLow:
		return Block
	default:
		return Activate
	}
}

// Opposite is the verb that pushes a target against the fault.
func (t FaultType) Opposite() Verb {
	switch t {
	case LockHigh:
		return Block
	case LockLow:
		return Boost
	default:
		return Deactivate
	}
}

// The directions of an edge or a signal.
const (
	Activates = "activates"
	Inhibits  = "inhibits"
)

func direction(positive bool) string {
	if positive {
		return Activates
	}
	return Inhibits
}
