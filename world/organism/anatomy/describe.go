package anatomy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"luca/view"
	"luca/world/organism"
)

// maxListed bounds a list within one line.
const maxListed = 12

// Describe is the anatomy in words, safe to print. Like the drawing, it lists
// only a large organism's focus.
func (a *Anatomy) Describe() string {
	var text strings.Builder
	w, f, counts := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), a.focus(), a.Counts()
	fmt.Fprintf(w, "Organism of the %s tier\n  %s\n  %s\n", a.Tier, counts[0], counts[1])
	if a.Fault != nil {
		fmt.Fprintf(w, "\nFault\n  %s on %s\n", a.Fault.Type, a.Name(a.Fault.Target))
	}
	fmt.Fprint(w, "\nPhenotypes\n")
	for p, value := range a.Express(a.Rest) {
		phenotype, state := a.Phenotypes[p], "healthy"
		if !phenotype.Healthy.Contains(value) {
			state = "aberrant"
		}
		fmt.Fprintf(w, "  %s\trests at %.3f\t%s\treads %s\n", phenotype.Label, value, state, listed(phenotype.Terms, a.term))
	}
	if len(a.tasks) > 0 {
		fmt.Fprint(w, "\nTasks\n")
	}
	for i, task := range a.tasks {
		fmt.Fprintf(w, "  %d\t%s", i+1, Spell(task.Interventions))
		for _, p := range a.Phenotypes {
			fmt.Fprintf(w, "\t%s %.3f", p.Label, task.Phenotypes[p.Label])
		}
		fmt.Fprintln(w)
	}
	if !f.whole {
		fmt.Fprintf(w, "\n%s `luca organism export` prints all of it.\n", a.scope(f))
	}
	if len(f.signals) > 0 {
		fmt.Fprint(w, "\nSignals\n")
	}
	for _, s := range f.signals {
		signal := a.Signals[s]
		fmt.Fprintf(w, "  %s\tstrength %.2f\t%s %s\n", signal.Label, signal.Strength, signal.Mode(), a.targets(signal))
	}
	for i, m := range f.modules {
		fmt.Fprintf(w, "\nModule %s\n", oneLine(a.Modules[m]))
		for _, gene := range f.genes[i] {
			fmt.Fprintf(w, "  %s\t%-8s\trests at %.3f\tinputs: %s\n", a.Genes[gene].Name, a.role(gene), a.Rest[gene], listed(a.Genes[gene].Inputs, a.term))
		}
	}
	_ = w.Flush() // a Builder cannot fail
	return text.String()
}

// Spell writes interventions in the order of their targets, such as "BLOCK G001 + BOOST G004".
func Spell(doses organism.Interventions) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(doses)) {
		parts = append(parts, string(doses[name])+" "+name)
	}
	return strings.Join(parts, " + ")
}

// scope says what a focus leaves out.
func (a *Anatomy) scope(f focus) string {
	around := "the tasks"
	if a.Fault != nil {
		around = "the fault and the tasks"
	}
	scope := grouped("In detail: %d of %d genes and %d of %d signals, around %s.", len(f.shown), len(a.Genes), len(f.signals), len(a.Signals), around)
	missing := 0
	for gene := range a.askedIn {
		if !f.shown[gene] {
			missing++
		}
	}
	if missing > 0 {
		scope += grouped(" There is no room for %d of the tasks' %d genes.", missing, len(a.askedIn))
	}
	return scope
}

func (a *Anatomy) targets(signal organism.Signal) string {
	return listed(signal.Targets, func(gene int) string { return a.Genes[gene].Name })
}

func listed[T any](items []T, spell func(T) string) string {
	if len(items) == 0 {
		return "none"
	}
	var parts []string
	for _, item := range items[:min(len(items), maxListed)] {
		parts = append(parts, spell(item))
	}
	if len(items) > maxListed {
		parts = append(parts, grouped("and %d more", len(items)-maxListed))
	}
	return strings.Join(parts, ", ")
}

// oneLine makes a module's label, which a file may fill with anything, fit for a terminal or XML.
func oneLine(label string) string {
	return view.Clip(view.Text(strings.Join(strings.Fields(label), " ")), 60)
}
