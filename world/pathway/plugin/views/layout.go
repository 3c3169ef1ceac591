package views

import (
	"cmp"
	"fmt"
	"slices"

	"luca/view"
	"luca/world/pathway"
)

// Sizes, in pixels.
const (
	nodeHeight = 22
	layerPitch = 70
	rowPitch   = 25 // of a fan's regulators
	headLength = 7
	bendWidth  = 2 // of the place that an edge keeps in a layer that it passes
	gap        = 15
)

// A graph is ready to draw.
type graph struct {
	Width, Height float64
	Nodes         []*node
	Arrows        []arrow
}

// A node is a signal or a gene, or else a bend in an edge.
type node struct {
	Name, Label, Kind   string
	X, Y, Width, Height float64 // X and Y are its centre
	layer               int
	above, below        []*link
}

// Left is where its box begins.
func (n *node) Left() float64 { return view.Tenth(n.X - n.Width/2) }

// Top is where its box begins.
func (n *node) Top() float64 { return n.Y - n.Height/2 }

// A link joins neighbouring layers.
type link struct{ upper, lower *node }

type arrow struct {
	edge
	Path string
	// Its head touches a node at X and Y, and points down unless it is turned by so many degrees.
	X, Y, Turn float64
}

// Activates reports whether the head has a point. An edge that can do either has a bar too.
func (a arrow) Activates() bool { return a.Sign != pathway.Inhibits }

// Inhibits reports whether the head has a bar.
func (a arrow) Inhibits() bool { return a.Sign != pathway.Activates }

func newNode(name string, kinds map[string]string) *node {
	label := view.Clip(name, 14)
	return &node{Name: name, Label: label, Kind: cmp.Or(kinds[name], "unreadable"), Height: nodeHeight, Width: max(44, float64(16+8*len([]rune(label))))}
}

// fan draws one gene, with its regulators in a column on its left.
func fan(name string, edges []edge, kinds map[string]string) *graph {
	g, target, column := &graph{Height: float64(rowPitch*max(1, len(edges)) + 2)}, newNode(name, kinds), 0.0
	for i, e := range edges {
		n := newNode(e.From, kinds)
		n.Y, column = 1+rowPitch*(float64(i)+.5), max(column, n.Width)
		g.Nodes = append(g.Nodes, n)
	}
	// The edges arrive apart, so that each head can be told from the next.
	spread := float64(11 * (len(edges) - 1))
	target.X, target.Y, g.Width = column+76+target.Width/2, g.Height/2, column+78+target.Width
	for i, n := range g.Nodes {
		n.X, n.Width = 1+column/2, column
		x, y := target.Left(), target.Y-spread/2+float64(11*i)
		g.Arrows = append(g.Arrows, arrow{edges[i], fmt.Sprintf("M%g %gC%g %[2]g %[3]g %g %g %[4]g", column+1, n.Y, (column+x)/2, y, x-headLength), x, y, -90})
	}
	target.Height = max(nodeHeight, spread+14)
	g.Nodes = append(g.Nodes, target)
	return g
}

// layered draws a network downwards in layers, after Sugiyama. An edge that
// goes against the given order is laid out reversed, and so points up.
func layered(order []string, edges []edge, kinds map[string]string) *graph {
	g, nodes := new(graph), map[string]*node{}
	for _, name := range order {
		nodes[name] = newNode(name, kinds)
		g.Nodes = append(g.Nodes, nodes[name])
	}
	ends := func(e edge) (upper, lower *node) {
		if slices.Index(order, e.From) > slices.Index(order, e.To) {
			return nodes[e.To], nodes[e.From]
		}
		return nodes[e.From], nodes[e.To]
	}
	layers := [][]*node{}
	place := func(n *node) {
		for len(layers) <= n.layer {
			layers = append(layers, nil)
		}
		layers[n.layer], n.Y = append(layers[n.layer], n), float64(nodeHeight+layerPitch*n.layer)
	}
	for _, n := range g.Nodes {
		for _, e := range edges {
			if upper, lower := ends(e); lower == n && upper != n {
				n.layer = max(n.layer, upper.layer+1)
			}
		}
		place(n)
	}
	chains := make([][]*link, len(edges))
	for i, e := range edges {
		for upper, last := ends(e); upper != last; upper = chains[i][len(chains[i])-1].lower {
			l := &link{upper, last}
			if last.layer > upper.layer+1 {
				l.lower = &node{Width: bendWidth, layer: upper.layer + 1}
				place(l.lower)
			}
			upper.below, l.lower.above, chains[i] = append(upper.below, l), append(l.lower.above, l), append(chains[i], l)
		}
	}
	g.Width, g.Height = arrange(layers), float64(2*nodeHeight+layerPitch*(len(layers)-1))
	for i, e := range edges {
		g.Arrows = append(g.Arrows, route(e, chains[i], nodes[e.To]))
	}
	return g
}

// arrange sweeps the layers, moving each node towards its neighbours, and returns the width.
func arrange(layers [][]*node) (width float64) {
	spans := make([]float64, len(layers))
	for i, layer := range layers {
		for _, n := range layer {
			// A box is widened to give each of its edges a port.
			n.Width = max(n.Width, float64(11*max(len(n.above), len(n.below))-11))
			n.X, spans[i] = spans[i], spans[i]+n.Width+gap
		}
	}
	width = max(slices.Max(spans), min(1.4*slices.Max(spans), 330)) + 2*gap
	for sweep := range 24 {
		for i := range layers {
			if sweep%2 == 1 {
				i = len(layers) - 1 - i
			}
			pull(layers[i], spans[i], width)
		}
	}
	return view.Tenth(width)
}

// pull sorts a layer by its nodes' barycentres, and sets them as near those as they fit.
func pull(layer []*node, span, width float64) {
	for _, n := range layer {
		sum := n.X / 2
		for _, l := range slices.Concat(n.above, n.below) {
			sum += l.upper.X + l.lower.X - n.X
		}
		n.X = sum / (float64(len(n.above)+len(n.below)) + .5)
	}
	slices.SortStableFunc(layer, func(a, b *node) int { return cmp.Compare(a.X, b.X) })
	// Each goes midway between where packing from the left and from the right would put it.
	fromRight, edge, before := make([]float64, len(layer)), width-gap, span
	for i, n := range slices.Backward(layer) {
		half := (n.Width + gap) / 2
		fromRight[i] = min(edge-half, max(n.X, gap+before-half))
		edge, before = fromRight[i]-half, before-2*half
	}
	edge = gap
	for i, n := range layer {
		half := (n.Width + gap) / 2
		fromLeft := max(edge+half, min(n.X, width-gap-span+half))
		n.X, edge, span = view.Tenth((fromLeft+fromRight[i])/2), fromLeft+half, span-2*half
	}
}

// port is where a link meets a node: its links on that side leave in the order of their other ends.
func (n *node) port(l *link, side []*link) float64 {
	sorted := slices.SortedStableFunc(slices.Values(side), func(a, b *link) int { return cmp.Compare(a.upper.X+a.lower.X, b.upper.X+b.lower.X) })
	return view.Tenth(n.X + (n.Width-bendWidth)*((float64(slices.Index(sorted, l))+.5)/float64(len(side))-.5))
}

func route(e edge, chain []*link, target *node) arrow {
	if chain == nil { // the gene regulates itself
		x, y := view.Tenth(target.X+target.Width/2), target.Y-nodeHeight/2
		return arrow{e, fmt.Sprintf("M%g %gc16 0 14-30 0-27q-6 1-6 9", x, target.Y), x - 6, y, 0}
	}
	a := arrow{edge: e}
	for i, l := range chain {
		x0, y0, x1, y1 := l.upper.port(l, l.upper.below), l.upper.Y+nodeHeight/2, l.lower.port(l, l.lower.above), l.lower.Y-nodeHeight/2
		switch target {
		case l.upper:
			a.X, a.Y, a.Turn, y0 = x0, y0, 180, y0+headLength
		case l.lower:
			a.X, a.Y, y1 = x1, y1, y1-headLength
		}
		a.Path += fmt.Sprintf("%c%g %gC%[2]g %[4]g %g %[4]g %[5]g %g", "ML"[min(i, 1)], x0, y0, (y0+y1)/2, x1, y1)
	}
	return a
}
