// Package anatomy describes and draws the inside of an organism, which gives
// away every answer about it.
package anatomy

import (
	"fmt"
	"math"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"luca/world/organism"
)

// Anatomy is an organism with the tasks that are asked of it.
type Anatomy struct {
	*organism.Organism
	tasks   []organism.TrueTask
	members [][]int          // the genes of each module
	readBy  map[int]readout  // by gene
	askedIn map[int][]string // the numbers of a gene's tasks
}

type readout struct {
	phenotype int
	weight    float64
}

// Of is the anatomy of an instance as it was drawn.
func Of(in *organism.Instance) *Anatomy {
	tasks := make([]organism.TrueTask, len(in.Tasks))
	for i, task := range in.Tasks {
		tasks[i] = organism.TrueTask{Interventions: in.Spell(task.Doses[:]), Phenotypes: in.Label(task.Truth)}
	}
	return New(in.Organism, tasks)
}

// New is the anatomy of an organism with an episode's own tasks, which may be spares.
func New(o *organism.Organism, tasks []organism.TrueTask) *Anatomy {
	a := &Anatomy{Organism: o, tasks: tasks, members: make([][]int, len(o.Modules)), readBy: map[int]readout{}, askedIn: map[int][]string{}}
	asked := map[string][]string{}
	for i, task := range tasks {
		for name := range task.Interventions {
			asked[name] = append(asked[name], strconv.Itoa(i+1))
		}
	}
	for i, gene := range o.Genes {
		a.members[gene.Module] = append(a.members[gene.Module], i)
		if numbers := asked[gene.Name]; numbers != nil {
			a.askedIn[i] = numbers
		}
	}
	for p := range o.Phenotypes {
		for _, t := range o.Phenotypes[p].Terms {
			a.readBy[t.Gene] = readout{p, t.Weight}
		}
	}
	return a
}

// role is latent, readout or interior. A latent gene may be read too.
func (a *Anatomy) role(gene int) string {
	if a.Genes[gene].Latent {
		return "latent"
	} else if _, read := a.readBy[gene]; read {
		return "readout"
	}
	return "interior"
}

// shift is how far the fault has moved a gene from its healthy level.
func (a *Anatomy) shift(gene int) float64 {
	if a.HealthyRest == nil {
		return 0
	}
	return math.Abs(a.Rest[gene] - a.HealthyRest[gene])
}

// faultOn is the type of the fault on a target, or empty.
func (a *Anatomy) faultOn(target int) organism.FaultType {
	if a.Fault == nil || int(a.Fault.Target) != target {
		return ""
	}
	return a.Fault.Type
}

// Counts counts the parts, a line for genes and a line for edges.
func (a *Anatomy) Counts() [2]string {
	roles := map[string]int{}
	var edges, within, inhibiting int
	for i, gene := range a.Genes {
		roles[a.role(i)]++
		for _, input := range gene.Inputs {
			edges++
			if a.Genes[input.Gene].Module == gene.Module {
				within++
			}
			if input.Weight < 0 {
				inhibiting++
			}
		}
	}
	return [2]string{
		grouped("%d genes (%d readout, %d interior, %d latent) in %d modules", len(a.Genes), roles["readout"], roles["interior"], roles["latent"], len(a.Modules)),
		grouped("%d edges (%d within a module, %d inhibiting) and %d signals", edges, within, inhibiting, len(a.Signals)),
	}
}

// grouped is fmt.Sprintf with commas in large numbers.
func grouped(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

// term spells a gene's weighted contribution, such as "-0.82 G004".
func (a *Anatomy) term(t organism.Term) string {
	return fmt.Sprintf("%+.2f %s", t.Weight, a.Genes[t.Gene].Name)
}
