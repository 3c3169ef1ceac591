package views

import (
	"cmp"
	"slices"

	"luca/world/pathway"
)

// A network is drawn whole up to these sizes. Any is also drawn gene by gene.
const (
	maxWholeGenes = 24
	maxWholeEdges = 80
)

// What a model has made of an edge. One of the other sign is both wrong and missing.
const (
	right   = "right"
	wrong   = "wrong"
	missing = "missing"
)

// An overlay is a submitted model, drawn over the truth.
type overlay struct {
	Submitted bool
	Edges     map[string]int // how many are right, wrong and missing
	Whole     *graph         // nil if it would be too tangled to read
	// Mistaken has the genes with a wrong or missing edge, and Matched the rest. Regulators come first.
	Mistaken, Matched []gene
}

// A gene is drawn with its regulators.
type gene struct {
	Name, FileName   string
	Truth, Submitted string // its rules
	Graph            *graph
}

type edge struct {
	pathway.Edge
	Verdict string
}

func newOverlay(truth pathway.Truth) *overlay {
	model := cmp.Or(truth.Submitted, new(pathway.Wiring))
	o := &overlay{Submitted: truth.Submitted != nil, Edges: map[string]int{}}
	into := map[string][]edge{}
	add := func(e pathway.Edge, verdict string) {
		into[e.To] = append(into[e.To], edge{e, verdict})
		o.Edges[verdict]++
	}
	for _, e := range truth.Edges {
		if slices.Contains(model.Edges, e) {
			add(e, right)
		} else {
			add(e, missing)
		}
	}
	order := regulatorsFirst(truth, into)
	for _, e := range model.Edges {
		if !slices.Contains(truth.Edges, e) {
			add(e, wrong)
		}
	}
	kinds := map[string]string{}
	for kind, names := range map[string][]string{"signal": truth.Signals, "readable": truth.Readable} {
		for _, name := range names {
			kinds[name] = kind
		}
	}
	var all []edge
	for _, name := range order[len(truth.Signals):] {
		all = append(all, into[name]...)
		g := gene{name, truth.FileNames[name], ruleOf(truth.Rules, name), ruleOf(model.Rules, name), fan(name, into[name], kinds)}
		if slices.ContainsFunc(into[name], func(e edge) bool { return e.Verdict != right }) {
			o.Mistaken = append(o.Mistaken, g)
		} else {
			o.Matched = append(o.Matched, g)
		}
	}
	if len(truth.Genes) <= maxWholeGenes && len(all) <= maxWholeEdges {
		o.Whole = layered(order, all, kinds)
	}
	return o
}

// regulatorsFirst lists the signals, and then each gene after its regulators, as far as loops allow.
func regulatorsFirst(truth pathway.Truth, into map[string][]edge) (order []string) {
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if !seen[name] {
			seen[name] = true
			for _, e := range into[name] {
				visit(e.From)
			}
			order = append(order, name)
		}
	}
	for _, name := range slices.Concat(truth.Signals, truth.Genes) {
		visit(name)
	}
	return order
}

func ruleOf(rules []pathway.Rule, gene string) string {
	if i := slices.IndexFunc(rules, func(r pathway.Rule) bool { return r.Gene == gene }); i >= 0 {
		return rules[i].Rule
	}
	return ""
}
