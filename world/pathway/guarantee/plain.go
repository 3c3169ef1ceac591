package guarantee

import (
	"slices"

	"luca/world/pathway"
)

// Simulate runs one experiment just as the prompt describes it, with none of
// the world's own simulator. It returns each gene's reading.
func Simulate(n pathway.Network, s pathway.Setup) []pathway.Level {
	state, held := make([]bool, len(n.Names)), make([]bool, len(n.Names))
	for _, node := range s.On {
		state[node], held[node] = true, true
	}
	for _, gene := range s.Off {
		held[gene] = true
	}
	next, changed := slices.Clone(state), make([]bool, len(n.Rules))
	for step := 1; step <= pathway.Steps; step++ {
		for gene, rule := range n.Rules {
			if !held[gene] {
				next[gene] = value(rule, state)
			}
			// The window's first state has nothing in the window to differ from.
			changed[gene] = changed[gene] || step > pathway.Steps-pathway.Window+1 && next[gene] != state[gene]
		}
		if slices.Equal(next, state) {
			break
		}
		copy(state, next)
	}
	levels := make([]pathway.Level, len(n.Rules))
	for gene := range levels {
		if changed[gene] {
			levels[gene] = pathway.Cycling
		} else if state[gene] {
			levels[gene] = pathway.On
		}
	}
	return levels
}

func value(e pathway.Expr, state []bool) bool {
	if e.Op == pathway.Node {
		return state[e.Node] != e.Not
	}
	decisive := e.Op == pathway.Or
	for _, term := range e.Terms {
		if value(term, state) == decisive {
			return decisive != e.Not
		}
	}
	return decisive == e.Not
}
