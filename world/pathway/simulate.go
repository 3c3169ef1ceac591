package pathway

// An experiment runs for Steps steps, and a gene is read through the last Window of them.
const (
	Steps  = 512
	Window = 256
)

// A Simulator runs a network on 64 experiments to a machine word. It is safe for concurrent use.
type Simulator struct {
	rules []program
	spare int   // rows that the programs need
	order []int // regulators before their targets; nil if there is a loop
}

// Simulator prepares the network to be run.
func (n Network) Simulator() Simulator {
	s := Simulator{rules: make([]program, len(n.Rules)), order: topologicalOrder(n.Rules)}
	for gene, rule := range n.Rules {
		s.rules[gene] = compile(rule, len(n.Names))
		s.spare = max(s.spare, s.rules[gene].spare)
	}
	return s
}

// HasLoop reports whether some gene is its own regulator, directly or through others.
func (s Simulator) HasLoop() bool { return s.order == nil }

func topologicalOrder(rules []Expr) []int {
	const open, placed = 1, 2
	order, marks := make([]int, 0, len(rules)), make([]uint8, len(rules))
	var place func(e Expr) bool
	place = func(e Expr) bool {
		for _, term := range e.Terms {
			if !place(term) {
				return false
			}
		}
		if e.Op != Node || e.Node >= len(rules) || marks[e.Node] == placed {
			return true
		}
		if marks[e.Node] == open {
			return false
		}
		marks[e.Node] = open
		ok := place(rules[e.Node])
		marks[e.Node], order = placed, append(order, e.Node)
		return ok
	}
	for gene := range rules {
		if !place(Literal(gene, false)) {
			return nil
		}
	}
	return order
}

// Run reads every gene, held or not, in each experiment.
func (s Simulator) Run(b Batch) Readings {
	genes, words := len(s.rules), len(b.On[0])
	state, cycling := b.start(s.spare), newRows(genes, words)
	// Without a loop, every gene has settled by step MaxGenes, at the value that one pass in order gives.
	for _, gene := range s.order {
		b.update(gene, s.rules[gene], state[gene], state)
	}
	if s.HasLoop() {
		state = s.iterate(b, state, cycling)
	}
	for gene, row := range cycling {
		for w, word := range row {
			state[gene][w] &^= word
		}
	}
	return Readings{state[:genes], cycling}
}

// iterate updates all genes together, and returns a state from the window. It marks
// in changed the genes that vary there.
//
// It compares each state with a checkpoint, as in Brent's method. An experiment
// that comes back to its checkpoint has gone round its whole cycle, and that is what the
// window would show. The last checkpoint is the start of the window itself.
func (s Simulator) iterate(b Batch, state, changed []Bits) []Bits {
	const windowStart = Steps - Window + 1
	next, checkpoint := b.start(s.spare), b.start(0)
	open, away := make(Bits, len(b.On[0])), make(Bits, len(b.On[0]))
	open.fill(mask(true))
	for step, due := 1, 4; step <= Steps && open.Count() > 0; step++ {
		clear(away)
		for gene, rule := range s.rules {
			b.update(gene, rule, next[gene], state)
			for w, word := range next[gene] {
				away[w] |= word ^ checkpoint[gene][w]
				changed[gene][w] |= word ^ checkpoint[gene][w]
			}
		}
		state, next = next, state
		for w := range open {
			open[w] &= away[w]
		}
		if step == due && open.Count() > 0 {
			for gene := range s.rules {
				copy(checkpoint[gene], state[gene])
				clear(changed[gene])
			}
			open.fill(mask(true))
			due = min(2*due+1, windowStart)
		}
	}
	return state
}

// start is the state before the first step: a row for each node, and spare rows after them.
func (b Batch) start(spare int) []Bits {
	state := newRows(len(b.On)+spare, len(b.On[0]))
	for node, on := range b.On {
		copy(state[node], on)
	}
	return state
}

// update writes to out a gene's next state.
func (b Batch) update(gene int, rule program, out Bits, state []Bits) {
	value, not := rule.run(state)[:len(out)], uint64(rule.result.not)
	held, on := b.Held[gene][:len(out)], b.On[gene][:len(out)]
	for w := range out {
		out[w] = (value[w]^not)&^held[w] | on[w]
	}
}
