package pathway

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An Index finds a network's nodes by name. It knows nothing of their rules.
type Index struct {
	names   []string
	genes   int
	numbers map[string]int
}

// NewIndex numbers the genes, and then the signals.
func NewIndex(genes, signals []string) Index {
	x := Index{slices.Concat(genes, signals), len(genes), make(map[string]int, len(genes)+len(signals))}
	for node, name := range x.names {
		x.numbers[name] = node
	}
	return x
}

// Find returns a node's number. Letter case matters only where it tells two names apart.
func (x Index) Find(name string) (int, error) {
	if node, ok := x.numbers[name]; ok {
		return node, nil
	}
	alike := slices.DeleteFunc(slices.Clone(x.names), func(other string) bool { return !strings.EqualFold(other, name) })
	switch len(alike) {
	case 0:
		return 0, fmt.Errorf("there is no gene or signal %.40q: choose from %s", name, listed(x.names[x.genes:], x.names[:x.genes]))
	case 1:
		return x.numbers[alike[0]], nil
	}
	return 0, fmt.Errorf("%q could be %s: spell it as one of them", name, strings.Join(alike, " or "))
}

// listed joins lists of names, leaving out the middle of a long one.
func listed(lists ...[]string) string {
	var shown []string
	for _, names := range lists {
		if len(names) > 8 {
			names = append(names[:3:3], "…", names[len(names)-1])
		}
		shown = append(shown, names...)
	}
	return strings.Join(shown, ", ")
}

// Setup numbers an experiment's nodes. A signal that is off is the same as one left out.
func (x Index) Setup(e Experiment) (s Setup, err error) {
	levels := make(map[int]bool, len(e.On)+len(e.Off))
	for i, name := range slices.Concat(e.On, e.Off) {
		node, err := x.Find(name)
		if err != nil {
			return s, err
		}
		if on, given := levels[node]; given && on != (i < len(e.On)) {
			return s, fmt.Errorf("%s is both on and off: keep one", x.names[node])
		}
		levels[node] = i < len(e.On)
	}
	for _, node := range slices.Sorted(maps.Keys(levels)) {
		if levels[node] {
			s.On = append(s.On, node)
		} else if node < x.genes {
			s.Off = append(s.Off, node)
		}
	}
	return s, nil
}

// Experiment names a setup's nodes, the signals first.
func (x Index) Experiment(s Setup) Experiment {
	genes, _ := slices.BinarySearch(s.On, x.genes)
	return Experiment{On: x.spell(slices.Concat(s.On[genes:], s.On[:genes])), Off: x.spell(s.Off)}
}

func (x Index) spell(nodes []int) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = x.names[node]
	}
	return names
}

// Network reads a model's rules. A gene without one is off.
func (x Index) Network(m Model) (Network, error) {
	n, given := Network{x.names, make([]Expr, x.genes)}, make([]bool, len(x.names))
	var size modelSize
	for _, written := range m.Rules {
		node, err := x.Find(written.Gene)
		switch {
		case err != nil:
			return n, err
		case given[node]:
			return n, fmt.Errorf(`%s has two rules: keep one, or join them with "and" or "or"`, x.names[node])
		case node < x.genes:
			n.Rules[node], err = size.parse(written, x.Find)
		case !strings.EqualFold(written.Rule, written.Gene): // which is how a .bnet file marks a signal
			err = fmt.Errorf("%s is a signal, which each experiment sets: remove its rule", x.names[node])
		}
		if err != nil {
			return n, err
		}
		given[node] = true
	}
	return n, nil
}
