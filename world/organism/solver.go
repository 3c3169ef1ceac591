package organism

import (
	"math"
	"slices"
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

// A Solver finds an organism's steady states. It allocates nothing once built,
// and is not safe for concurrent use.
type Solver struct {
	organism *Organism

	// The network in compressed rows, scaled to positions on the sigmoid's grid.
	// Rows are sorted by length, which makes the inner loop's end predictable.
	rows    []row
	sources []int32
	weights []float64
	drive   []float64 // by gene: bias and resting signals

	pins        []pin
	input       []float64 // drive, under the doses in hand
	state, next []float64
}

type row struct{ gene, end int32 }

// A pin confines a gene to an interval.
type pin struct {
	gene      Target
	low, high float64
}

// NewSolver prepares to settle o. It reads the network and the signals now,
// and the fault, the resting state and the readouts at each use.
func NewSolver(o *Organism) *Solver {
	n, edges := len(o.Genes), 0
	s := &Solver{organism: o, rows: make([]row, n)}
	for i := range o.Genes {
		s.rows[i] = row{int32(i), int32(len(o.Genes[i].Inputs))}
		edges += len(o.Genes[i].Inputs)
	}
	slices.SortFunc(s.rows, func(a, b row) int { return int(a.end - b.end) })

	numbers := make([]float64, 4*n+edges)
	s.drive, s.input, s.state, s.next = numbers[:n], numbers[n:2*n], numbers[2*n:3*n], numbers[3*n:4*n]
	s.weights, s.sources = numbers[4*n:4*n], make([]int32, 0, edges)
	scale := s.scale()
	for i := range s.rows {
		gene := &o.Genes[s.rows[i].gene]
		for _, input := range gene.Inputs {
			s.sources = append(s.sources, int32(input.Gene))
			s.weights = append(s.weights, float64(scale*input.Weight))
		}
		s.rows[i].end = int32(len(s.sources))
		s.drive[s.rows[i].gene] = float64(scale*gene.Bias) + middleCell
	}
	for i := range o.Signals {
		s.addSignal(s.drive, &o.Signals[i], 1)
	}
	return s
}

func (s *Solver) scale() float64 { return float64(s.organism.Steepness * cellsPerUnit) }

func (s *Solver) addSignal(drive []float64, signal *Signal, level float64) {
	if signal.Inhibits {
		level = -level
	}
	for _, gene := range signal.Targets {
		drive[gene] += float64(s.scale() * signal.Strength * level)
	}
}

// Phenotypes returns the noiseless phenotypes under doses, and whether they settled.
func (s *Solver) Phenotypes(doses ...Dose) (Profile, bool) {
	state, settled := s.Settle(s.organism.Rest, doses...)
	return s.organism.Express(state), settled
}

// Settle iterates from a state to the steady state under doses, each on its
// own target. The result belongs to the solver, and lasts until its next use.
func (s *Solver) Settle(from []float64, doses ...Dose) (state []float64, settled bool) {
	s.apply(doses)
	settled = s.iterate(from, MaxSteps, false) || s.iterate(from, MaxSteps, true)
	return s.state, settled
}

// approach takes a few steps from rest, which carries doses that many edges far.
func (s *Solver) approach(steps int, doses ...Dose) Profile {
	s.apply(doses)
	s.iterate(s.organism.Rest, steps, false)
	return s.organism.Express(s.state)
}

func (s *Solver) apply(doses []Dose) {
	copy(s.input, s.drive)
	s.pins = s.pins[:0]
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

func (s *Solver) give(dose Dose) {
	switch dose.Verb {
	case Block:
		s.pins = append(s.pins, pin{dose.Target, 0, 0})
	case Boost:
		s.pins = append(s.pins, pin{dose.Target, 1, 1})
	case Dampen:
		s.pins = append(s.pins, pin{dose.Target, 0, DampenCap})
	case Activate:
		s.addSignal(s.input, s.organism.Signal(dose.Target), ActivatedLevel-1)
	case Deactivate:
		s.addSignal(s.input, s.organism.Signal(dose.Target), -1)
	}
}

// iterate updates all genes together, since updating in place can reach another
// fixed point. Undamped, it gives up as soon as it oscillates.
func (s *Solver) iterate(from []float64, steps int, damped bool) (settled bool) {
	copy(s.state, from)
	s.confine(s.state)
	previous, atLastWindow := math.Inf(1), math.Inf(1)
	for step := 1; step <= steps; step++ {
		s.update()
		s.confine(s.next)
		size := distance(s.state, s.next)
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

func (s *Solver) update() {
	state, next, input := s.state, s.next, s.input
	sources, weights := s.sources, s.weights[:len(s.sources)]
	edge := 0
	for _, r := range s.rows {
		sum := input[r.gene]
		for end := int(r.end); edge < end; edge++ {
			sum += float64(weights[edge] * state[sources[edge]])
		}
		next[r.gene] = gridSigmoid(sum)
	}
}

func (s *Solver) confine(state []float64) {
	for _, p := range s.pins {
		if level := state[p.gene]; level < p.low {
			state[p.gene] = p.low
		} else if level > p.high {
			state[p.gene] = p.high
		}
	}
}

func distance(a, b []float64) float64 {
	sum := 0.0
	for i, x := range a {
		sum += float64((x - b[i]) * (x - b[i]))
	}
	return math.Sqrt(sum)
}
