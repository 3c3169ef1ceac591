package pathway

// A program is a rule as a list of two-input And gates, with negation on the
// wires. It works on a state's rows: the nodes, a row that is always off, and
// then rows for the gates' results.
type program struct {
	gates  []gate
	result wire
	spare  int // rows after the nodes
}

// A wire reads a row. Its not is 0 or -1, which widens to a mask.
type wire struct{ row, not int16 }

type gate struct {
	a, b wire
	out  int16
}

func compile(rule Expr, nodes int) program {
	p := program{spare: 1}
	p.result = p.add(rule, int16(nodes), int16(nodes)+1)
	return p
}

// add appends the gates of e, which may write to any row from free on.
func (p *program) add(e Expr, off, free int16) wire {
	if e.Op == Node {
		return wire{int16(e.Node), int16(mask(e.Not))}
	}
	// By De Morgan's law, an Or is an And with its terms and its result negated.
	or, all := int16(mask(e.Op == Or)), wire{off, -1}
	for i, term := range e.Terms {
		next := p.add(term, off, free+int16(min(i, 1)))
		next.not ^= or
		if i > 0 {
			p.gates, p.spare = append(p.gates, gate{all, next, free}), max(p.spare, int(free-off)+1)
			next = wire{row: free}
		}
		all = next
	}
	all.not ^= or ^ int16(mask(e.Not))
	return all
}

// run returns the row that the result reads.
func (p program) run(state []Bits) Bits {
	for _, g := range p.gates {
		out := state[g.out]
		a, b, notA, notB := state[g.a.row][:len(out)], state[g.b.row][:len(out)], uint64(g.a.not), uint64(g.b.not)
		for w := range out {
			out[w] = (a[w] ^ notA) & (b[w] ^ notB)
		}
	}
	return state[p.result.row]
}
