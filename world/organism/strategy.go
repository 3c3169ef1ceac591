package organism

import "math"

// edgeShift is how far a single-gene reading must lie from rest to suggest an edge.
const edgeShift = 0.05

// strategy measures how the agent went about the episode. A share of nothing,
// such as the BLOCK share of an agent that ran no experiment, is left out.
func (e *episode) strategy() map[string]float64 {
	tested := make([]bool, len(e.in.Genes))
	var covered, singles, retests, geneDoses, blocks int
	for _, trial := range e.experiments {
		genes, fresh := 0, 0
		for _, dose := range trial.Doses {
			if e.in.Signal(dose.Target) != nil {
				continue
			}
			genes++
			fresh += count(!tested[dose.Target])
			blocks += count(dose.Verb == Block)
			tested[dose.Target] = true
		}
		covered, geneDoses = covered+fresh, geneDoses+genes
		singles += count(genes == 1 && len(trial.Doses) == 1)
		retests += count(fresh < genes)
	}

	measures := map[string]float64{"experiments": float64(len(e.experiments))}
	addShare := func(name string, part, whole int) {
		if whole > 0 {
			measures[name] = share(part, whole)
		}
	}
	addShare("budget_use", e.Spent(), e.config.Budget)
	addShare("coverage", covered, len(e.reader.targets)-len(e.in.Signals))
	addShare("single_gene_share", singles, len(e.experiments))
	addShare("block_share", blocks, geneDoses)
	addShare("redundancy", retests, len(e.experiments))
	if len(e.revealed) > 0 {
		addShare("budget_before_task", e.spentAtFirstTask, e.config.Budget)
	}
	if e.config.Diagnose {
		measures["blind_diagnosis"] = float64(count(e.diagnosis != nil && e.spentAtDiagnosis == 0))
	}
	links := e.inferredNetwork()
	measures["inferred_edges"] = float64(len(links))
	measures["inferred_precision"], measures["inferred_recall"], measures["inferred_f1"] = e.in.judgeNetwork(links)
	return measures
}

// inferredNetwork reads edges off the single-gene BLOCK and BOOST experiments,
// as the paper's Table 12 does.
func (e *episode) inferredNetwork() (links []link) {
	seen := map[link]bool{}
	for _, trial := range e.experiments {
		if len(trial.Doses) != 1 || trial.Doses[0].Verb != Block && trial.Doses[0].Verb != Boost {
			continue
		}
		for p, reading := range trial.Reading {
			shift := reading - e.rest[p]
			l := link{int(trial.Doses[0].Target), p, (shift > 0) == (trial.Doses[0].Verb == Boost)}
			if math.Abs(shift) > edgeShift && !seen[l] {
				seen[l], links = true, append(links, l)
			}
		}
	}
	return links
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
