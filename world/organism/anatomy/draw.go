package anatomy

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"luca/view"
	"luca/world/organism"
)

//go:embed drawing.svg.tmpl
var drawingTemplate string

var svg = template.Must(template.New("").Parse(drawingTemplate))

// Sizes, in the drawing's own units. The template has the same ones.
const (
	geneRadius  = 19
	signalsEdge = 168 // the right side of the signals' column
	cardWidth   = 196 // of a phenotype
	gaugeWidth  = 168
	stretch     = 1.25 // rings are wider than tall
	minWidth    = 1120
	headerDepth = 86
)

// drawing is what the template lays on the page.
type drawing struct {
	Width, Height, LegendY float64
	NetworkX, PhenotypesX  float64
	Counts                 [2]string
	Scope                  string
	Modules                []oval
	Genes, Signals         []node
	Phenotypes             []card
	Edges                  []edge
	Overview               *overview
	Disease                bool
}

type oval struct {
	point
	RX, RY, LabelY float64
	Label          string
}

type node struct {
	point
	ID, Label, Title, Role, Tasks string
	FontSize                      float64
	Fault                         organism.FaultType
}

type card struct {
	node
	Value             string
	Mark, Low, Extent float64 // on its gauge
	Aberrant          bool
}

type edge struct {
	Path, From, To   string
	Kind             string // within, between, signal or readout
	Inhibits, Hidden bool
	Width            float64
}

// Draw writes the anatomy as SVG. It has no style sheet or script, so it is the
// same in a file and in a page; its ink is the CSS color of its root.
func (a *Anatomy) Draw(w io.Writer) error {
	f := a.focus()
	d := &drawing{Counts: a.Counts(), Disease: a.Fault != nil}
	places := a.placeModules(d, f)
	a.addGenes(d, f, places)
	a.addSignals(d, f, places)
	a.addPhenotypes(d, f, places)
	d.Height = d.LegendY + 64
	if !f.whole {
		d.Scope, d.Overview = a.scope(f)+" Edges to the rest are left out.", a.overview(f, d.Width, d.Height)
		d.Height += d.Overview.Height
	}
	return svg.Execute(w, d)
}

// placeModules sets the modules in a grid, each with a ring of genes, and sizes the drawing to fit.
func (a *Anatomy) placeModules(d *drawing, f focus) map[int]point {
	n, largest := len(f.modules), len(slices.MaxFunc(f.genes, func(x, y []int) int { return len(x) - len(y) }))
	inner, columns := ringRadius(largest, geneRadius+20), int(math.Ceil(math.Sqrt(float64(n))))
	outer, rows := inner+geneRadius+13, (n+columns-1)/columns
	pitchX, pitchY := 2*outer*stretch+34, 2*outer+32
	depth := max(pitchY*float64(rows)+12, 44*float64(len(f.signals)), 330)
	d.Width, d.LegendY = math.Round(max(minWidth, pitchX*float64(columns)+signalsEdge+cardWidth+170)), math.Round(headerDepth+depth+26)
	d.PhenotypesX = d.Width - cardWidth - 20
	centre := at((signalsEdge+d.PhenotypesX-30)/2, headerDepth+depth/2)
	d.NetworkX = centre.X()

	places := map[int]point{}
	for i, m := range f.modules {
		row, inRow := i/columns, min(columns, n-i/columns*columns)
		offset := at(pitchX*(float64(i%columns)-float64(inRow-1)/2), pitchY*(float64(row)-float64(rows-1)/2))
		module := oval{centre + offset, view.Tenth(outer * stretch), view.Tenth(outer), view.Tenth(-outer - 7), view.Clip(oneLine(a.Modules[m]), 28)}
		if row == rows-1 {
			module.LabelY = view.Tenth(outer + 16)
		}
		d.Modules = append(d.Modules, module)
		for j, gene := range f.genes[i] {
			places[gene] = module.point + onRing(j, len(f.genes[i]), inner*stretch, inner)
		}
	}
	a.untangle(f, places)
	return places
}

// untangle swaps genes within their modules while that shortens the edges.
func (a *Anatomy) untangle(f focus, places map[int]point) {
	genes, neighbours, pull := slices.Concat(f.genes...), map[int][]int{}, map[int]float64{}
	for _, gene := range genes {
		for _, input := range f.among(a.Genes[gene].Inputs) {
			neighbours[gene], neighbours[input.Gene] = append(neighbours[gene], input.Gene), append(neighbours[input.Gene], gene)
		}
		if _, read := a.readBy[gene]; read {
			pull[gene] = -2
		}
	}
	for _, s := range f.signals {
		for _, gene := range a.Signals[s].Targets {
			pull[gene] += 2
		}
	}
	length := func(gene int) float64 {
		sum := pull[gene] * real(places[gene])
		for _, other := range neighbours[gene] {
			sum += places[gene].distance(places[other])
		}
		return sum
	}
	for range 4 {
		for _, module := range f.genes {
			for i, g := range module {
				for _, h := range module[:i] {
					before := length(g) + length(h)
					places[g], places[h] = places[h], places[g]
					if length(g)+length(h) > before-1 {
						places[g], places[h] = places[h], places[g]
					}
				}
			}
		}
	}
}

func geneID(gene int) string { return fmt.Sprint("g", gene) }

// connect adds an edge, as wide as it is strong.
func (d *drawing) connect(kind string, from, to node, weight float64, hidden bool) {
	obstacles := make([]point, len(d.Genes))
	for i, gene := range d.Genes {
		obstacles[i] = gene.point
	}
	fromMargin, toMargin := float64(geneRadius), float64(geneRadius+4)
	switch kind {
	case "signal":
		fromMargin = 0
	case "readout":
		toMargin = 4
	}
	path := curve(from.point, to.point, fromMargin, toMargin, obstacles)
	d.Edges = append(d.Edges, edge{path, from.ID, to.ID, kind, weight < 0, hidden, view.Tenth(.5 + .8*min(2, math.Abs(weight)))})
}

func (a *Anatomy) addGenes(d *drawing, f focus, places map[int]point) {
	genes := slices.Concat(f.genes...)
	for _, i := range genes {
		gene := a.Genes[i]
		label := view.Clip(gene.Name, 9)
		title := fmt.Sprintf("%s: %s gene, resting at %.3f. Inputs: %s", gene.Name, a.role(i), a.Rest[i], listed(gene.Inputs, a.term))
		size := min(11.5, view.Tenth(54/float64(utf8.RuneCountInString(label))))
		d.Genes = append(d.Genes, node{places[i], geneID(i), label, title, a.role(i), view.Clip(strings.Join(a.askedIn[i], ","), 3), size, a.faultOn(i)})
	}
	for _, kind := range []string{"between", "within"} { // the fainter ones lie beneath
		for j, i := range genes {
			for _, input := range f.among(a.Genes[i].Inputs) {
				if source := a.Genes[input.Gene]; (source.Module == a.Genes[i].Module) == (kind == "within") {
					d.connect(kind, node{point: places[input.Gene], ID: geneID(input.Gene)}, d.Genes[j], input.Weight, source.Latent || a.Genes[i].Latent)
				}
			}
		}
	}
}

// rowY spreads n rows down the network's depth.
func (d *drawing) rowY(i, n int) float64 {
	return headerDepth + (d.LegendY-26-headerDepth)*(float64(i)+.5)/float64(n)
}

func (a *Anatomy) addSignals(d *drawing, f focus, places map[int]point) {
	targets, level := map[int][]int{}, map[int]float64{}
	for _, s := range f.signals {
		targets[s] = slices.DeleteFunc(slices.Clone(a.Signals[s].Targets), func(gene int) bool { return !f.shown[gene] })
		for _, gene := range targets[s] {
			level[s] += imag(places[gene]) / float64(len(targets[s]))
		}
	}
	for i, s := range slices.SortedStableFunc(slices.Values(f.signals), func(s, t int) int { return cmp.Compare(level[s], level[t]) }) {
		signal := a.Signals[s]
		n := node{
			point: at(signalsEdge, d.rowY(i, len(f.signals))), ID: fmt.Sprint("s", s), Label: view.Clip(signal.Label, 19), Fault: a.faultOn(len(a.Genes) + s),
			Title: fmt.Sprintf("%s %s %s, with strength %.2f", signal.Label, signal.Mode(), a.targets(signal), signal.Strength),
		}
		d.Signals = append(d.Signals, n)
		weight := 1 + signal.Strength
		if signal.Inhibits {
			weight = -weight
		}
		for _, gene := range targets[s] {
			d.connect("signal", n, node{point: places[gene], ID: geneID(gene)}, weight, a.Genes[gene].Latent)
		}
	}
}

func (a *Anatomy) addPhenotypes(d *drawing, f focus, places map[int]point) {
	gauge := func(value float64) float64 { return view.Tenth(gaugeWidth * min(1, max(0, value))) }
	for p, value := range a.Express(a.Rest) {
		phenotype := a.Phenotypes[p]
		terms, healthy := f.among(phenotype.Terms), phenotype.Healthy
		n := node{
			point: at(d.PhenotypesX, d.rowY(p, organism.NumPhenotypes)), ID: fmt.Sprint("p", p), Label: view.Clip(phenotype.Label, 19),
			Title: phenotype.Label + " reads " + listed(phenotype.Terms, a.term), Role: grouped("reads %d genes", len(phenotype.Terms)),
		}
		if len(terms) < len(phenotype.Terms) {
			n.Role += grouped(", %d shown", len(terms))
		}
		d.Phenotypes = append(d.Phenotypes, card{n, fmt.Sprintf("%.2f", value), gauge(value), gauge(healthy[0]), view.Tenth(gauge(healthy[1]) - gauge(healthy[0])), !healthy.Contains(value)})
		// Edges arrive in the order of their bearing, so that they do not cross at the card.
		slope := func(t organism.Term) float64 { return imag(places[t.Gene]-n.point) / real(n.point-places[t.Gene]) }
		slices.SortStableFunc(terms, func(t, u organism.Term) int { return cmp.Compare(slope(t), slope(u)) })
		for i, t := range terms {
			port := node{point: n.point + at(0, 72*((float64(i)+.5)/float64(len(terms))-.5)), ID: n.ID}
			d.connect("readout", node{point: places[t.Gene], ID: geneID(t.Gene)}, port, t.Weight, a.Genes[t.Gene].Latent)
		}
	}
}
