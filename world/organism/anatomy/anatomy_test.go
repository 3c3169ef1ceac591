package anatomy_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"luca/world"
	"luca/world/organism"
	"luca/world/organism/anatomy"
)

func instance(t *testing.T, seed int64, settings world.Settings) *organism.Instance {
	t.Helper()
	condition, err := organism.World{}.Configure(settings, nil)
	if err != nil {
		t.Fatal(err)
	}
	in, err := condition.(*organism.Condition).Draw(t.Context(), world.Key{}.For("seed", seed))
	if err != nil {
		t.Fatal(err)
	}
	return in
}

// picture is a drawing, read back as strict XML.
type picture struct {
	size   int
	nodes  map[string]string // their text, by id
	places [][2]float64      // of the genes
	edges  []string          // such as "g1 g2 bar dotted"
	text   string
}

func draw(t *testing.T, a *anatomy.Anatomy) picture {
	t.Helper()
	var svg bytes.Buffer
	if err := a.Draw(&svg); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(svg.String(), "NaN") || strings.Contains(svg.String(), "Inf ") {
		t.Fatal("the drawing has a coordinate that is no number")
	}
	p, node, depth := picture{size: svg.Len(), nodes: map[string]string{}}, "", 0
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return p
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			attr := map[string]string{}
			for _, a := range token.Attr {
				attr[a.Name.Local] = a.Value
			}
			depth++
			if attr["data-id"] != "" {
				node, depth = attr["data-id"], 1
			}
			if strings.Contains(attr["class"], "gene") {
				var place [2]float64
				if _, err := fmt.Sscanf(attr["transform"], "translate(%g %g)", &place[0], &place[1]); err != nil {
					t.Fatal(err)
				}
				p.places = append(p.places, place)
			}
			if attr["data-from"] != "" {
				p.edges = append(p.edges, edge(attr["data-from"], attr["data-to"], strings.Contains(attr["marker-end"], "bar"), attr["stroke-dasharray"] != ""))
			}
		case xml.EndElement:
			depth--
			if depth == 0 {
				node = ""
			}
		case xml.CharData:
			p.text += string(token)
			if node != "" {
				p.nodes[node] += " " + string(token)
			}
		}
	}
}

func edge(from, to string, inhibits, hidden bool) string {
	return fmt.Sprint(from, " ", to, " inhibits=", inhibits, " hidden=", hidden)
}

func id(o *organism.Organism, target int) string {
	if target >= len(o.Genes) {
		return fmt.Sprint("s", target-len(o.Genes))
	}
	return fmt.Sprint("g", target)
}

// trueEdges lists an organism's edges between the nodes that are drawn.
func trueEdges(o *organism.Organism, p picture) (edges []string) {
	add := func(from, to string, inhibits, hidden bool) {
		if p.nodes[from] != "" && p.nodes[to] != "" {
			edges = append(edges, edge(from, to, inhibits, hidden))
		}
	}
	for i, gene := range o.Genes {
		for _, t := range gene.Inputs {
			add(id(o, t.Gene), id(o, i), t.Weight < 0, gene.Latent || o.Genes[t.Gene].Latent)
		}
	}
	for s, signal := range o.Signals {
		for _, gene := range signal.Targets {
			add(fmt.Sprint("s", s), id(o, gene), signal.Inhibits, o.Genes[gene].Latent)
		}
	}
	for i, phenotype := range o.Phenotypes {
		for _, t := range phenotype.Terms {
			add(id(o, t.Gene), fmt.Sprint("p", i), t.Weight < 0, o.Genes[t.Gene].Latent)
		}
	}
	return edges
}

func TestDrawingIsTrueAndLegible(t *testing.T) {
	for i, genes := range []int{10, 13, 20, 20, 20, 27, 50, 53, 160, 1280} {
		in := instance(t, int64(i), world.Settings{"genes": fmt.Sprint(genes), "mode": "disease", "tier": []string{"medium", "hard", "easy"}[i%3]})
		p := draw(t, anatomy.Of(in))
		if whole := len(p.nodes) == genes+len(in.Signals)+organism.NumPhenotypes; whole != (genes <= 50) || whole == strings.Contains(p.text, "In detail") {
			t.Errorf("%d genes: drew %d nodes", genes, len(p.nodes))
		}
		if got, want := slices.Sorted(slices.Values(p.edges)), slices.Sorted(slices.Values(trueEdges(in.Organism, p))); !slices.Equal(got, want) {
			t.Errorf("%d genes: drew the edges\n%v\nnot\n%v", genes, got, want)
		}
		for node, text := range p.nodes {
			if strings.Contains(text, string(in.Fault.Type)) != (node == id(in.Organism, int(in.Fault.Target))) {
				t.Errorf("%d genes: the fault is %v, and %s reads %q", genes, in.Fault, node, text)
			}
		}
		for _, target := range []organism.Target{in.Fault.Target, in.Tasks[0].Doses[0].Target, in.Tasks[0].Doses[1].Target, in.Tasks[1].Doses[0].Target, in.Tasks[1].Doses[1].Target} {
			if !strings.Contains(p.nodes[id(in.Organism, int(target))], in.Name(target)) {
				t.Errorf("%d genes: %s is the fault or in a task, and is not among %v", genes, in.Name(target), slices.Collect(maps.Keys(p.nodes)))
			}
		}
		for j, a := range p.places {
			for _, b := range p.places[:j] {
				if math.Hypot(a[0]-b[0], a[1]-b[1]) < 60 {
					t.Errorf("%d genes: those at %v and %v leave no room for an edge", genes, a, b)
				}
			}
		}
		if p.size > 250_000 {
			t.Errorf("%d genes: the drawing takes %d bytes", genes, p.size)
		}
	}
}

func TestOddFilesStayText(t *testing.T) {
	o := instance(t, 1, world.Settings{}).Organism
	o.Modules[0], o.Genes[0].Name, o.Signals[0].Label = "\x1b[2J\x00</svg>\tx", `<b>&"`, "<script>"
	o.Genes[0].Inputs = append(o.Genes[0].Inputs, organism.Term{Gene: 0, Weight: 1})
	for i := range o.Genes {
		o.Genes[i].Module = 0 // which leaves the other modules empty
	}
	a := anatomy.New(o, nil)
	if p := draw(t, a); !strings.Contains(p.text, "</svg>") || !strings.Contains(p.text, "<script>") || len(p.places) != 8 {
		t.Errorf("drew %d genes and the text %q", len(p.places), p.text)
	}
	if text := a.Describe(); strings.ContainsAny(text, "\x1b\x00") || !strings.Contains(text, `\x1b[2J`) {
		t.Errorf("described as %q", text)
	}
}
