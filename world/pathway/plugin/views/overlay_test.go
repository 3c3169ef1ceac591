package views

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"luca/world/pathway"
)

// The networks have loops, self-loops, edges of either sign and genes with no edge at all.
func TestEveryEdgeIsDrawnOnceAndNoBoxesOverlap(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for trial := range 200 {
		truth := pathway.Truth{Signals: []string{"S1", "a_signal_with_a_long_name"}[:trial%3], Submitted: new(pathway.Wiring)}
		for i := range 1 + dice.IntN(30) {
			truth.Genes = append(truth.Genes, fmt.Sprint("G", i))
		}
		names, want := slices.Concat(truth.Genes, truth.Signals), map[edge]int{}
		for range dice.IntN(3 * len(truth.Genes)) {
			e := pathway.Edge{From: names[dice.IntN(len(names))], To: truth.Genes[dice.IntN(len(truth.Genes))], Sign: []string{"+", "-", "±"}[dice.IntN(3)]}
			if slices.Contains(truth.Edges, e) || slices.Contains(truth.Submitted.Edges, e) {
				continue
			}
			verdict := []string{right, wrong, missing}[dice.IntN(3)]
			want[edge{e, verdict}] = 1
			if verdict != wrong {
				truth.Edges = append(truth.Edges, e)
			}
			if verdict != missing {
				truth.Submitted.Edges = append(truth.Submitted.Edges, e)
			}
		}
		o := newOverlay(truth)
		var fans []*graph
		for _, g := range slices.Concat(o.Mistaken, o.Matched) {
			fans = append(fans, g.Graph)
		}
		check(t, want, fans...)
		if len(truth.Genes) <= maxWholeGenes {
			check(t, want, o.Whole)
		}
	}
}

func check(t *testing.T, want map[edge]int, graphs ...*graph) {
	t.Helper()
	got := map[edge]int{}
	for _, g := range graphs {
		for _, a := range g.Arrows {
			got[a.edge]++
			if strings.ContainsAny(a.Path, "N%") {
				t.Fatalf("%v has the path %s", a.edge, a.Path)
			}
		}
		for i, n := range g.Nodes {
			if n.Left() < 0 || n.Top() < 0 || n.Left()+n.Width > g.Width || n.Top()+n.Height > g.Height {
				t.Fatalf("%+v lies outside a drawing of %v by %v", n, g.Width, g.Height)
			}
			for _, m := range g.Nodes[:i] {
				if math.Abs(n.X-m.X) < (n.Width+m.Width)/2 && math.Abs(n.Y-m.Y) < (n.Height+m.Height)/2 {
					t.Fatalf("%+v overlaps %+v", n, m)
				}
			}
		}
	}
	if !maps.Equal(got, want) {
		t.Fatalf("the drawing has %v, not %v", got, want)
	}
}
