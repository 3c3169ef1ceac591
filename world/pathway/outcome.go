package pathway

import (
	"slices"

	"luca/world"
)

// Truth describes the instance.
func (in *Instance) Truth() Truth {
	truth := Truth{Genes: in.Genes(), Signals: in.Signals(), Readable: in.index.spell(in.Readable), Wiring: Wiring{in.Model().Rules, in.Edges()}}
	if in.fileNames != nil {
		truth.FileNames = map[string]string{}
		for node, name := range in.fileNames {
			truth.FileNames[in.Names[node]] = name
		}
	}
	return truth
}

// Dynamics names the kind of behaviour that the tests show.
func (in *Instance) Dynamics() string {
	switch {
	case slices.ContainsFunc(in.truth.tests.Cycling, func(b Bits) bool { return b.Count() > 0 }):
		return "oscillating"
	case in.simulator.HasLoop():
		return "settling-loops"
	}
	return "feed-forward"
}

// strategy measures how the agent went about the episode. A share of nothing is left out.
func (e *episode) strategy() map[string]float64 {
	distinct, covered, holds := map[world.Key]bool{}, make(Bits, MaxGenes/64), 0
	for _, r := range e.runs {
		distinct[r.key] = true
		for _, gene := range r.Held(e.NumGenes) {
			covered.Add(gene)
			holds++
		}
	}
	measures := map[string]float64{"experiments": float64(len(e.runs)), "rounds_used": float64(e.rounds), "checks": float64(e.checks)}
	share := func(name string, part, whole int) {
		if whole > 0 {
			measures[name] = float64(part) / float64(whole)
		}
	}
	share("budget_use", len(e.runs), e.Budget)
	share("coverage", covered.Count(), e.NumGenes)
	share("redundancy", len(e.runs)-len(distinct), len(e.runs))
	share("hold_use", holds, len(e.runs)*e.Holds)
	if e.answer != nil {
		check := e.compare(e.answer.network)
		share("contradicted", check.Contradicted, check.Readings)
	}
	return measures
}
