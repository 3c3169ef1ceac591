package organism

import (
	"math"
	"slices"

	"luca/world/portable"
)

const (
	// MaxSteps is how long a state may take to settle.
	MaxSteps = 5000
	// settledWithin bounds the estimated Euclidean distance to the limit.
	settledWithin = 1e-6
	// An iteration whose step has not shrunk by a tenth in stallWindow steps is
	// taken to oscillate.
	stallWindow = 100
)

var dampenCeiling = position(portable.Logit(DampenCap))

// A Solver finds an organism's steady states. It allocates nothing as it
// iterates, and is not safe for concurrent use.
type Solver struct {
	organism *Organism
	network
	ripple      *ripple
	edits       []edit          // made to the network for the doses in hand
	state, next []float64       // each with the spare gene at its end
	steps       int64           // taken over the whole network, in all its solves
	cancelled   <-chan struct{} // once closed, nothing settles
}

// An edit remembers a gene's numbers at rest.
type edit struct {
	gene           uint32
	drive, ceiling float64
}

// NewSolver prepares to settle o. It reads the network and the signals now,
// and the fault, the resting state and the readouts at each use.
func NewSolver(o *Organism) *Solver {
	n := len(o.Genes) + 1
	levels := make([]float64, 2*n)
	s := &Solver{organism: o, network: newNetwork(o), state: levels[:n], next: levels[n:]}
	s.ripple = newRipple(o, &s.network)
	for i := range o.Signals {
		s.addSignal(&o.Signals[i], 1)
	}
	s.edits = s.edits[:0] // resting signals stay
	return s
}

// Phenotypes returns the noiseless phenotypes under doses, and whether they settled.
func (s *Solver) Phenotypes(doses ...Dose) (Profile, bool) {
	state, settled := s.Settle(s.organism.Rest, doses...)
	return s.organism.Express(state), settled
}

// Settle iterates from a state to the steady state under doses, each on its
// own target. If there are any, the state should be steady but for them. The
// result belongs to the solver, and lasts until its next use.
func (s *Solver) Settle(from []float64, doses ...Dose) (state []float64, settled bool) {
	s.apply(doses)
	settled = s.iterate(from, doses, MaxSteps, false) || s.iterate(from, doses, MaxSteps, true)
	return s.state[:len(from)], settled
}

// stepCost is the number of edges that one step visits.
func (s *Solver) stepCost() int { return lanes * (len(s.edges) + len(s.blocks)) }

// approach takes a few steps from rest, which carries doses that many edges far.
func (s *Solver) approach(steps int, doses ...Dose) Profile {
	s.apply(doses)
	s.iterate(s.organism.Rest, doses, steps, false)
	return s.organism.Express(s.state)
}

// apply writes the fault and the doses into the network, in place of the last ones.
func (s *Solver) apply(doses []Dose) {
	for _, e := range slices.Backward(s.edits) {
		drive, ceiling := s.numbers(e.gene)
		*drive, *ceiling = e.drive, e.ceiling
	}
	s.edits = s.edits[:0]
	if fault := s.organism.Fault; fault != nil {
		overrides := func(d Dose) bool { return d.Target == fault.Target && d.Verb != Dampen }
		if !slices.ContainsFunc(doses, overrides) {
			s.give(fault.dose())
		}
	}
	for _, dose := range doses {
		s.give(dose)
	}
}

func (s *Solver) numbers(gene uint32) (drive, ceiling *float64) {
	b, lane := &s.blocks[s.slot[gene]/lanes], s.slot[gene]%lanes
	return &b.drive[lane], &b.ceiling[lane]
}

func (s *Solver) alter(gene int, extraDrive, newCeiling float64) {
	drive, ceiling := s.numbers(uint32(gene))
	s.edits = append(s.edits, edit{uint32(gene), *drive, *ceiling})
	*drive, *ceiling = *drive+extraDrive, min(*ceiling, newCeiling)
}

func (s *Solver) give(dose Dose) {
	switch dose.Verb {
	case Block:
		s.alter(int(dose.Target), math.Inf(-1), topPosition)
	case Boost:
		s.alter(int(dose.Target), math.Inf(1), topPosition)
	case Dampen:
		s.alter(int(dose.Target), 0, dampenCeiling)
	case Activate:
		s.addSignal(s.organism.Signal(dose.Target), ActivatedLevel-1)
	case Deactivate:
		s.addSignal(s.organism.Signal(dose.Target), -1)
	}
}

func (s *Solver) addSignal(signal *Signal, level float64) {
	if signal.Inhibits {
		level = -level
	}
	for _, gene := range signal.Targets {
		s.alter(gene, float64(s.organism.Steepness*cellsPerUnit*signal.Strength*level), topPosition)
	}
}

// iterate updates all genes together, since updating in place can reach another
// fixed point. Undamped, it gives up as soon as it oscillates.
func (s *Solver) iterate(from []float64, doses []Dose, steps int, damped bool) (settled bool) {
	s.begin(from, doses)
	step := 1
	if s.ripple != nil && !damped && len(doses) > 0 {
		step += s.followRipple()
	}
	previous, atLastWindow := math.Inf(1), math.Inf(1)
	for ; step <= steps; step++ {
		if s.steps%64 == 0 && s.isCancelled() {
			return false
		}
		s.steps++
		size := math.Sqrt(s.update(s.blocks, s.state, s.next))
		if damped {
			for i, old := range s.state {
				s.next[i] = float64((s.next[i] + old) / 2)
			}
		}
		s.state, s.next = s.next, s.state

		// Steps that shrink by a ratio r have size/(1-r) left to go.
		if size <= float64(settledWithin*max(1-size/previous, 1e-3)) {
			return true
		}
		previous = size
		if !damped && step%stallWindow == 0 {
			if size > float64(0.9*atLastWindow) {
				return false
			}
			atLastWindow = size
		}
	}
	return false
}

func (s *Solver) isCancelled() bool {
	select {
	case <-s.cancelled:
		return true
	default:
		return false
	}
}

// begin starts from a state in which the dosed genes already obey.
func (s *Solver) begin(from []float64, doses []Dose) {
	copy(s.state, from)
	for _, dose := range doses {
		switch dose.Verb {
		case Block:
			s.state[dose.Target] = 0
		case Boost:
			s.state[dose.Target] = 1
		case Dampen:
			s.state[dose.Target] = min(s.state[dose.Target], DampenCap)
		}
	}
}

// followRipple takes the first steps on just the genes that they can change,
// and returns how many it took.
func (s *Solver) followRipple() (steps int) {
	s.ripple.reset()
	for _, e := range s.edits {
		s.ripple.reach(&s.network, e.gene)
	}
	copy(s.next, s.state)
	for ; s.ripple.spread(&s.network); steps++ {
		s.update(s.ripple.blocks, s.state, s.next)
		s.state, s.next = s.next, s.state
	}
	return steps
}
