package bayes

import (
	"math"
	"slices"

	"luca/world/organism"
)

// A Planner picks experiments by the information that they are expected to give
// about what is scored: the fault, and the tasks' answers to within the tolerance.
// It is not safe for concurrent use.
type Planner struct {
	reader     *Reader
	candidates []candidate // by panel
	turn       int
}

// A Plan is an experiment and the information that is expected of it.
type Plan struct {
	Interventions organism.Interventions
	Bits          float64
}

// A candidate is the best experiment that a search found.
type candidate struct {
	design
	merit   float64
	changes int // 1 more than the panel's at the time
}

// NewPlanner plans from a reader's beliefs, as they stand at each call.
func NewPlanner(r *Reader) *Planner {
	return &Planner{reader: r, candidates: make([]candidate, len(r.panels))}
}

// Best returns the most informative experiment that it can find.
func (p *Planner) Best() Plan {
	r := p.reader
	// Searching every panel each time would cost too much. Those that have new
	// evidence are searched, and the others in turn, as the fault's odds move.
	p.turn++
	fresh := map[int]bool{}
	search := func(i int) {
		if !fresh[i] {
			a := r.newUtility(r.panels[i])
			p.candidates[i], fresh[i] = greedySearch(r.panels[i].targets, a.starts(), a.bits), true
			p.candidates[i].changes = r.panels[i].changes + 1
		}
	}
	for i, panel := range r.panels {
		if p.candidates[i].changes != panel.changes+1 || r.config.Disease && p.turn%4 == 0 && i == p.turn/4%len(r.panels) {
			search(i)
		}
	}
	for {
		best := 0
		for i := range p.candidates {
			if p.candidates[i].merit > p.candidates[best].merit {
				best = i
			}
		}
		if fresh[best] || !r.config.Disease {
			return Plan{p.candidates[best].spell(), max(p.candidates[best].merit, 0)}
		}
		search(best)
	}
}

// Observe gives the reader a measurement, and returns the information gained on
// the scale of Plan.Bits. A surprising reading can gain more than any was expected to.
func (p *Planner) Observe(interventions organism.Interventions, reading organism.Readings) (bits float64, err error) {
	r := p.reader
	d, err := r.read(interventions)
	if err != nil {
		return 0, err
	}
	// So many doses that they span more panels say next to nothing of any one.
	const mostPanels = 8
	var panels []*panel
	for _, x := range d {
		if !slices.Contains(panels, x.panel) && len(panels) < mostPanels {
			panels = append(panels, x.panel)
			a := r.newUtility(x.panel)
			bits += a.taskBits(a.probe(d))
		}
	}
	before := r.faultChances(r.targets)
	if err := r.Observe(interventions, reading); err != nil {
		return 0, err
	}
	for i, after := range r.faultChances(r.targets) {
		for state, chance := range after {
			if chance > 0 && r.seeksFault() {
				bits += chance * math.Log2(chance/max(before[i][state], tiny))
			}
		}
	}
	return max(bits, 0), nil
}

func (r *Reader) seeksFault() bool { return r.config.Diagnose || r.config.Rescue }

// maxDoses bounds a planned experiment. Beyond it, interactions drown what is added.
const maxDoses = 4

func dosesOf(targets []*target) (doses []dose) {
	for _, t := range targets {
		for slot := range verbsOf(t.kind) {
			doses = append(doses, dose{t, slot})
		}
	}
	return doses
}

// greedySearch searches for the design with the most merit. It tries the starts and
// each dose alone, and extends the best.
func greedySearch(targets []*target, starts []design, merit func(design) float64) candidate {
	doses := dosesOf(targets)
	for _, d := range doses {
		starts = append(starts, design{d})
	}
	best := candidate{merit: math.Inf(-1)}
	for _, d := range starts {
		best.consider(d, merit)
	}
	return extend(best, doses, merit)
}

func (o *candidate) consider(d design, merit func(design) float64) {
	if m := merit(d); m > o.merit {
		o.design, o.merit = d, m
	}
}

// extend adds the best of the doses, one at a time, while that adds merit.
func extend(best candidate, doses []dose, merit func(design) float64) candidate {
	for size := len(best.design); size == len(best.design) && size < maxDoses; size++ {
		base := best.design
		for _, d := range doses {
			if !slices.ContainsFunc(base, func(x dose) bool { return x.target == d.target }) {
				best.consider(append(slices.Clone(base), d).sorted(), merit)
			}
		}
	}
	return best
}
