package organism

import "slices"

// rippleShare is the part of a network past which it is quicker to update all of it.
const rippleShare = 16

// A ripple follows a change outwards from a steady state, an edge at a step.
// Until it is wide, the genes that it has not reached need no update.
type ripple struct {
	outputs  []uint32 // the genes that each gene regulates, end to end
	start    []int32  // by gene, into outputs
	limit    int
	reached  []uint32
	spreadTo int // how many of reached have had their outputs added

	hasGene, hasBlock []bool
	blocks            []block // copies of those that hold a reached gene
}

// newRipple returns nil for a network that any change crosses at once.
func newRipple(o *Organism, net *network) *ripple {
	n := len(o.Genes)
	if inputs := len(net.edges) * lanes / n; inputs*inputs >= n/rippleShare {
		return nil
	}
	r := &ripple{start: make([]int32, n+2), limit: n / rippleShare, hasGene: make([]bool, n), hasBlock: make([]bool, len(net.blocks))}
	for i := range o.Genes {
		for _, input := range o.Genes[i].Inputs {
			r.start[input.Gene+2]++
		}
	}
	for i := range n + 1 {
		r.start[i+1] += r.start[i]
	}
	r.outputs = make([]uint32, r.start[n+1])
	for i := range o.Genes {
		for _, input := range o.Genes[i].Inputs {
			r.outputs[r.start[input.Gene+1]] = uint32(i)
			r.start[input.Gene+1]++
		}
	}
	r.reached, r.blocks = slices.Grow(r.reached, r.limit+1), slices.Grow(r.blocks, r.limit+1)
	return r
}

func (r *ripple) reset() {
	clear(r.hasGene)
	clear(r.hasBlock)
	r.reached, r.blocks, r.spreadTo = r.reached[:0], r.blocks[:0], 0
}

func (r *ripple) reach(net *network, gene uint32) {
	if r.hasGene[gene] || len(r.reached) > r.limit {
		return
	}
	r.hasGene[gene], r.reached = true, append(r.reached, gene)
	if b := net.slot[gene] / lanes; !r.hasBlock[b] {
		r.hasBlock[b], r.blocks = true, append(r.blocks, net.blocks[b])
	}
}

// spread goes one edge further, and reports whether the ripple is still worth following.
func (r *ripple) spread(net *network) bool {
	front := r.reached[r.spreadTo:]
	r.spreadTo = len(r.reached)
	for _, gene := range front {
		for _, output := range r.outputs[r.start[gene]:r.start[gene+1]] {
			r.reach(net, output)
		}
	}
	return len(front) > 0 && len(r.reached) <= r.limit
}
