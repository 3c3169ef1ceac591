package anatomy

import (
	"cmp"
	"slices"

	"luca/world/organism"
)

// What can be shown gene by gene, and stay legible.
const (
	wholeModules   = 10 // an organism with no more is shown whole
	focusModules   = 9  // of one with more
	maxModules     = 16 // if the fault and the tasks need so many
	genesPerModule = 8
	maxSignals     = 8
)

// A focus is the part of an organism that is shown gene by gene.
type focus struct {
	modules []int
	genes   [][]int // of each of those modules
	signals []int
	shown   map[int]bool // by gene
	whole   bool
}

// focus picks all of a small organism. Of a large one it picks the modules that
// hold the fault and the tasks' genes, then those most tied to them.
func (a *Anatomy) focus() focus {
	interest, moduleInterest := a.interest(), make([]float64, len(a.Modules))
	f := focus{shown: map[int]bool{}}
	for m, genes := range a.members {
		for _, gene := range genes {
			moduleInterest[m] = max(moduleInterest[m], interest[gene])
		}
		if len(genes) > 0 {
			f.modules = append(f.modules, m)
		}
	}
	if len(f.modules) > wholeModules {
		asked := slices.DeleteFunc(slices.Clone(moduleInterest), func(interest float64) bool { return interest < taskInterest })
		f.modules = best(f.modules, min(max(focusModules, len(asked)), maxModules), moduleInterest)
	}
	for _, m := range f.modules {
		genes := best(a.members[m], genesPerModule, interest)
		f.genes = append(f.genes, genes)
		for _, gene := range genes {
			f.shown[gene] = true
		}
	}
	reach := make([]float64, len(a.Signals))
	for s, signal := range a.Signals {
		for _, gene := range signal.Targets {
			if f.shown[gene] {
				reach[s] += 1 + interest[gene]
			}
		}
		if a.faultOn(len(a.Genes)+s) != "" {
			reach[s] = faultInterest * faultInterest
		}
		if reach[s] > 0 || len(a.Signals) <= maxSignals {
			f.signals = append(f.signals, s)
		}
	}
	f.signals = best(f.signals, maxSignals, reach)
	f.whole = len(f.shown) == len(a.Genes) && len(f.signals) == len(a.Signals)
	return f
}

// Each kind of interest outranks the next, and a neighbour's comes last.
const (
	faultInterest  = 1e6
	taskInterest   = 1e4
	drivenInterest = 1e3 // by a faulty signal, beyond its first few genes
)

func (a *Anatomy) interest() []float64 {
	own := make([]float64, len(a.Genes))
	for gene := range a.askedIn {
		own[gene] = taskInterest
	}
	if a.Fault != nil && a.Signal(a.Fault.Target) == nil {
		own[a.Fault.Target] = faultInterest
	} else if a.Fault != nil {
		for i, gene := range a.Signal(a.Fault.Target).Targets {
			own[gene] = max(own[gene], drivenInterest)
			if i < 3 {
				own[gene] = faultInterest
			}
		}
	}
	interest := slices.Clone(own)
	for i, gene := range a.Genes {
		interest[i] += 10 * a.shift(i)
		for _, input := range gene.Inputs {
			interest[i] += min(1, own[input.Gene])
			interest[input.Gene] += min(1, own[i])
		}
	}
	return interest
}

// best returns the n items of highest score, in ascending order of item.
func best(items []int, n int, score []float64) []int {
	items = slices.Clone(items)
	slices.SortStableFunc(items, func(i, j int) int { return cmp.Compare(score[j], score[i]) })
	items = items[:min(n, len(items))]
	slices.Sort(items)
	return items
}

// among returns the terms on genes that are shown.
func (f focus) among(terms []organism.Term) []organism.Term {
	return slices.DeleteFunc(slices.Clone(terms), func(t organism.Term) bool { return !f.shown[t.Gene] })
}
