package organism

import (
	"math"
	"slices"

	"luca/world/portable"
)

const (
	// Tolerance is how close a predicted phenotype must be to count as right.
	Tolerance = 0.10
	// margin keeps the guarantees true for values rounded to four decimals.
	margin = 5e-4
	// maxTasksTried bounds the search for one task in a large organism. Where there
	// may be none, maxEdgesTried also bounds the tasks tried times the edges.
	maxTasksTried = 600
	maxEdgesTried = 150_000_000
)

// A Task is a held-out intervention on two readout genes of one phenotype.
type Task struct {
	Doses [2]Dose // in the order of their targets
	Truth Profile
}

func (t Task) samePair(u Task) bool {
	return t.Doses[0].Target == u.Doses[0].Target && t.Doses[1].Target == u.Doses[1].Target
}

// Add predicts a joint effect by adding two single ones.
func Add(rest, a, b Profile) (sum Profile) {
	for i := range sum {
		sum[i] = portable.Clamp(a[i]+b[i]-rest[i], 0, 1)
	}
	return sum
}

// A taskSource deals an instance's valid tasks in a seeded order.
type taskSource struct {
	in             *Instance
	defeatAddition bool
	tries          int // for each task
	rest           Profile
	readouts       [NumPhenotypes][]Term
	deck           *portable.Deck // a card for each pair of genes and pair of verbs
}

type single struct {
	profile Profile
	settled bool
}

const verbPairs = 9

func pairsOf(n int) int { return n * (n - 1) / 2 }

func newTaskSource(in *Instance, c Config) *taskSource {
	s := &taskSource{in: in, defeatAddition: c.Rules.DefeatAddition, tries: maxTasksTried, rest: in.Express(in.Rest)}
	if c.overridden() {
		s.tries = min(s.tries, 1+maxEdgesTried/in.solver.stepCost())
	}
	pairs := 0
	for p := range s.readouts {
		s.readouts[p] = in.Readout(p)
		pairs += pairsOf(len(s.readouts[p]))
	}
	s.deck = portable.NewStream(in.key.For("tasks")).Deck(pairs * verbPairs)
	return s
}

func (s *taskSource) clone() *taskSource {
	clone := *s
	clone.deck = s.deck.Clone()
	return &clone
}

// next finds a valid task on a pair of genes that none of taken uses.
func (s *taskSource) next(taken []Task) (Task, bool) {
	for range min(s.deck.Left(), s.tries) {
		task := Task{Doses: s.decode(s.deck.Deal())}
		if !slices.ContainsFunc(taken, task.samePair) && s.solve(&task) {
			return task, true
		}
	}
	return Task{}, false
}

func (s *taskSource) decode(card int) [2]Dose {
	verbs, pair, p := GeneVerbs(), card/verbPairs, 0
	for ; pair >= pairsOf(len(s.readouts[p])); p++ {
		pair -= pairsOf(len(s.readouts[p]))
	}
	// The pairs (i, j) with j < i are numbered pairsOf(i) + j.
	i := (1 + int(math.Sqrt(float64(1+8*pair)))) / 2
	a, b := s.readouts[p][i].Gene, s.readouts[p][pair-pairsOf(i)].Gene
	return [2]Dose{{Target(min(a, b)), verbs[card%3]}, {Target(max(a, b)), verbs[card/3%3]}}
}

// solve fills in a task's truth, and reports whether the task is valid.
func (s *taskSource) solve(task *Task) (valid bool) {
	s.in.mu.Lock()
	defer s.in.mu.Unlock()
	task.Truth, valid = s.in.solver.Phenotypes(task.Doses[:]...)
	valid = valid && task.Truth.Distance(s.rest) > Tolerance+margin
	if !valid || !s.defeatAddition {
		return valid
	}
	a, b := s.single(task.Doses[0]), s.single(task.Doses[1])
	return a.settled && b.settled && Add(s.rest, a.profile, b.profile).Distance(task.Truth) > Tolerance+margin
}

func (s *taskSource) single(dose Dose) single {
	effect, known := s.in.singles[dose]
	if !known {
		effect.profile, effect.settled = s.in.solver.Phenotypes(dose)
		s.in.singles[dose] = effect
	}
	return effect
}
