package bayes

import "luca/world/pathway"

// maxLiterals is the most regulators that any prior gives a rule.
const maxLiterals = 6

// A literal is a node, perhaps negated, with the operation that joins it to the
// literals after it. Its flags are 0 or -1, which widen to masks.
type literal struct {
	node    uint16
	not, or int8
}

func (l literal) value(state *state) uint64 { return state[l.node%maxNodes] ^ uint64(l.not) }

// join combines the literal's value with that of the literals after it.
func (l literal) join(value, rest uint64) uint64 { return value&rest | (value|rest)&uint64(l.or) }

// A rule is "a op (b op (c ...))": a nested canalizing function. All generated
// rules have this form, and so do most published ones.
//
// The last literal is repeated to the end of the array. That changes no value,
// and lets the first three be evaluated without a branch.
type rule struct {
	literals [maxLiterals]literal
	n        uint8
}

func newRule(literals ...literal) (r rule) {
	r.n = uint8(copy(r.literals[:], literals))
	for i := len(literals) - 1; i < maxLiterals && i >= 0; i++ {
		r.literals[i] = literals[len(literals)-1]
		r.literals[i].or = 0
	}
	return r
}

func (r *rule) list() []literal { return r.literals[:r.n] }

func (r *rule) without(i int) rule {
	var kept [maxLiterals]literal
	return newRule(append(append(kept[:0], r.literals[:i]...), r.literals[i+1:r.n]...)...)
}

func (r *rule) with(i int, l literal) rule {
	var all [maxLiterals]literal
	return newRule(append(append(append(all[:0], r.literals[:i]...), l), r.literals[i:r.n]...)...)
}

// negatedIf returns the rule's negation, by De Morgan's law, if not is -1.
func (r rule) negatedIf(not int8) rule {
	for i := range r.list() {
		r.literals[i].not ^= not
		r.literals[i].or ^= not
	}
	return newRule(r.list()...)
}

func (r *rule) reads(node uint16) bool {
	for _, l := range r.list() {
		if l.node == node {
			return true
		}
	}
	return false
}

func (r *rule) value(s *state) uint64 {
	rest := r.literals[max(r.n, 3)-1].value(s)
	for i := int(r.n) - 2; i >= 2; i-- {
		rest = r.literals[i].join(r.literals[i].value(s), rest)
	}
	a, b := r.literals[0], r.literals[1]
	return a.join(a.value(s), b.join(b.value(s), rest))
}

func (r *rule) expr() pathway.Expr {
	var e pathway.Expr
	for i := int(r.n) - 1; i >= 0; i-- {
		l := r.literals[i]
		term := pathway.Literal(int(l.node), l.not != 0)
		switch {
		case i == int(r.n)-1:
			e = term
		case l.or != 0:
			e = pathway.Join(pathway.Or, term, e)
		default:
			e = pathway.Join(pathway.And, term, e)
		}
	}
	return e
}

// canonical sorts each run of literals that one operation joins, so that equal functions are equal rules.
func (r rule) canonical() rule {
	list := r.list()
	if len(list) < 2 {
		return r
	}
	list[len(list)-1].or = list[len(list)-2].or
	for i := 1; i < len(list); i++ {
		for j := i; j > 0 && list[j-1].or == list[j].or && list[j-1].node > list[j].node; j-- {
			list[j-1], list[j] = list[j], list[j-1]
		}
	}
	return newRule(list...)
}
