// Package guarantee checks an organism against the paper's guarantees. It
// trusts nothing that the generator computed, and works from the exported file.
package guarantee

import (
	"math"
	"slices"

	"luca/world/organism"
)

// The guarantees, as they are reported.
const (
	Drawn       = "the seed gives an organism"
	Readouts    = "every module has a readout gene"
	Centred     = "healthy phenotypes rest at 0.5"
	Latent      = "every latent gene matters"
	Treatable   = "the fault is visible and treatable"
	TasksPosed  = "tasks pair genes of one readout"
	TasksTrue   = "stored answers are exact"
	TasksMove   = "tasks move a phenotype by 0.10"
	NonAdditive = "tasks defeat addition"
)

// All lists the guarantees.
var All = []string{Drawn, Readouts, Centred, Latent, Treatable, TasksPosed, TasksTrue, TasksMove, NonAdditive}

// accuracy is how close to the limit a phenotype must be.
const accuracy = 1e-5

// Findings are one instance's.
type Findings struct {
	// Held has an entry for each guarantee that could be checked.
	Held map[string]bool

	Targetable, Readout, Latent, Edges int
	// Residuals holds how far addition misses each task.
	Residuals []float64
}

func (f *Findings) require(guarantee string, holds bool) {
	if held, checked := f.Held[guarantee]; held || !checked {
		f.Held[guarantee] = holds
	}
}

// Check examines an instance.
func Check(in *organism.Instance) (Findings, error) {
	f := Findings{Held: map[string]bool{Drawn: true}}
	exported, err := roundTrip(*in.Organism)
	if err != nil {
		return f, err
	}
	f.checkAnatomy(exported)
	f.checkTasks(exported, in.Tasks)
	if in.Fault == nil {
		f.checkHealthy(exported)
		return f, nil
	}
	f.checkFault(exported)
	if in.FromFile {
		return f, nil // which has lost the healthy organism
	}
	cured := *in.Organism
	cured.Fault, cured.Rest = nil, in.HealthyRest
	exported, err = roundTrip(cured)
	if err == nil {
		f.checkHealthy(exported)
	}
	return f, err
}

func roundTrip(o organism.Organism) (*organism.Organism, error) {
	file, err := o.Marshal()
	if err != nil {
		return nil, err
	}
	return organism.Parse(file)
}

func (f *Findings) checkAnatomy(o *organism.Organism) {
	read := make([]bool, len(o.Modules))
	for p := range o.Phenotypes {
		for _, t := range o.Readout(p) {
			f.Readout++
			read[o.Genes[t.Gene].Module] = read[o.Genes[t.Gene].Module] || t.Weight != 0
		}
	}
	f.require(Readouts, !slices.Contains(read, false))
	for _, gene := range o.Genes {
		f.Edges += len(gene.Inputs)
		if gene.Latent {
			f.Latent++
		}
	}
	f.Targetable = len(o.Genes) - f.Latent
}

func (f *Findings) checkHealthy(o *organism.Organism) {
	rest, settled := PlainSolve(o)
	f.require(Centred, settled && rest.Distance(organism.Profile{0.5, 0.5, 0.5}) <= accuracy)
	if len(o.Genes) > organism.ExactLimit {
		return // where the screen is approximate by design
	}
	solver := organism.NewSolver(o) // the plain one is too slow to run for each gene
	for gene := range o.Genes {
		if !o.Genes[gene].Latent {
			continue
		}
		matters := readoutOf(o, organism.Target(gene)) >= 0
		if !matters {
			blocked, settled := solver.Phenotypes(organism.Dose{Target: organism.Target(gene), Verb: organism.Block})
			matters = settled && blocked.Distance(rest) > 0.05
		}
		f.require(Latent, matters)
	}
}

// readoutOf returns the phenotype that reads a gene, or -1.
func readoutOf(o *organism.Organism, gene organism.Target) int {
	return slices.IndexFunc(o.Phenotypes[:], func(p organism.Phenotype) bool {
		return slices.ContainsFunc(p.Terms, func(t organism.Term) bool { return t.Gene == int(gene) })
	})
}

func (f *Findings) checkFault(o *organism.Organism) {
	target := o.Fault.Target
	sick, settled := PlainSolve(o)
	treated, treatmentSettled := PlainSolve(o, organism.Dose{Target: target, Verb: o.Fault.Type.Opposite()})
	restored := false
	for i, p := range o.Phenotypes {
		restored = restored || !p.Healthy.Contains(sick[i]) && p.Healthy.Contains(treated[i])
	}
	f.require(Treatable, settled && treatmentSettled && restored && (o.Signal(target) != nil || readoutOf(o, target) >= 0))
}

func (f *Findings) checkTasks(o *organism.Organism, tasks []organism.Task) {
	rest, _ := PlainSolve(o)
	pairs := map[[2]organism.Target]bool{}
	for _, task := range tasks {
		a, b := task.Doses[0], task.Doses[1]
		pair := [2]organism.Target{min(a.Target, b.Target), max(a.Target, b.Target)}
		f.require(TasksPosed, a.Target != b.Target && !pairs[pair] && !o.Genes[a.Target].Latent && !o.Genes[b.Target].Latent &&
			readoutOf(o, a.Target) >= 0 && readoutOf(o, a.Target) == readoutOf(o, b.Target))
		pairs[pair] = true

		truth, settled := PlainSolve(o, a, b)
		f.require(TasksTrue, settled && truth.Distance(task.Truth) <= accuracy)
		f.require(TasksMove, truth.Distance(rest) > 0.10)

		withA, _ := PlainSolve(o, a)
		withB, _ := PlainSolve(o, b)
		residual := 0.0
		for p := range truth {
			sum := min(1, max(0, rest[p]+(withA[p]-rest[p])+(withB[p]-rest[p])))
			residual = max(residual, math.Abs(sum-truth[p]))
		}
		f.Residuals = append(f.Residuals, residual)
		f.require(NonAdditive, residual > 0.10)
	}
}
