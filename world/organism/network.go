package organism

import "slices"

// lanes is how many genes are updated side by side, which lets the CPU overlap
// their sums and spreads the cost of the loop.
const lanes = 4

// A network is an organism's equations laid out for speed, with every number
// scaled to positions on the sigmoid's grid. Genes are sorted by their number
// of inputs into blocks, so little is padded and loops end predictably.
type network struct {
	blocks []block
	edges  []edgeRow
	slot   []int32 // by gene: its block times lanes, plus its lane
}

// A block is a gene for each lane. A lane with none has the spare gene that
// follows the last.
type block struct {
	drive      [lanes]float64 // bias and signals; infinite for a gene that is held
	ceiling    [lanes]float64
	gene       [lanes]uint32
	first, end int32 // of its edges
}

// An edgeRow is one input for each lane, with a weight of 0 where there is none.
type edgeRow struct {
	weight [lanes]float64
	source [lanes]uint32
}

func newNetwork(o *Organism) network {
	n, scale := len(o.Genes), float64(o.Steepness*cellsPerUnit)
	order := make([]int32, n)
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return len(o.Genes[b].Inputs) - len(o.Genes[a].Inputs) })

	net := network{blocks: make([]block, (n+lanes-1)/lanes), slot: make([]int32, n)}
	rows := int32(0)
	for i := range net.blocks {
		b := &net.blocks[i]
		b.first, b.end = rows, rows+int32(len(o.Genes[order[i*lanes]].Inputs))
		b.gene, rows = [lanes]uint32{uint32(n), uint32(n), uint32(n), uint32(n)}, b.end
	}
	net.edges = make([]edgeRow, rows)
	for slot, gene := range order {
		b, lane := &net.blocks[slot/lanes], slot%lanes
		net.slot[gene] = int32(slot)
		b.gene[lane], b.ceiling[lane] = uint32(gene), topPosition
		b.drive[lane] = position(float64(o.Steepness * o.Genes[gene].Bias))
		for i, input := range o.Genes[gene].Inputs {
			row := &net.edges[int(b.first)+i]
			row.source[lane], row.weight[lane] = uint32(input.Gene), float64(scale*input.Weight)
		}
	}
	return net
}

// update applies the gene equation to some blocks, from state into next, and
// returns the sum of the squared changes.
func (net *network) update(blocks []block, state, next []float64) (change float64) {
	next = next[:len(state)]
	for i := range blocks {
		b := &blocks[i]
		s0, s1, s2, s3 := b.drive[0], b.drive[1], b.drive[2], b.drive[3]
		rows := net.edges[b.first:b.end]
		for j := range rows {
			row := &rows[j]
			s0 += float64(row.weight[0] * state[row.source[0]])
			s1 += float64(row.weight[1] * state[row.source[1]])
			s2 += float64(row.weight[2] * state[row.source[2]])
			s3 += float64(row.weight[3] * state[row.source[3]])
		}
		change += (advance(b.gene[0], gridSigmoid(s0, b.ceiling[0]), state, next) +
			advance(b.gene[1], gridSigmoid(s1, b.ceiling[1]), state, next)) +
			(advance(b.gene[2], gridSigmoid(s2, b.ceiling[2]), state, next) +
				advance(b.gene[3], gridSigmoid(s3, b.ceiling[3]), state, next))
	}
	return change
}

func advance(gene uint32, level float64, state, next []float64) (squaredChange float64) {
	change := level - state[gene]
	next[gene] = level
	return float64(change * change)
}
