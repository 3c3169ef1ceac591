package bayes

import "slices"

// maxNodes is a power of two above any network's size, so that an index needs no bounds check.
const maxNodes = 512

// A state holds a word for each node, with one bit for each of 64 experiments.
type state [maxNodes]uint64

// A block is up to 64 experiments, with their readings if they have been run.
type block struct {
	on, held                  state // as in a pathway.Batch
	read, readOn, readCycling state
}

// A response is a model's outcome in a block. Where a gene is cycling, its value is one of those that it takes.
type response struct{ value, cycling state }

// wrong marks the readings of a gene that a response contradicts.
func (b *block) wrong(r *response, gene uint16) uint64 {
	gene %= maxNodes
	return (r.value[gene]&^r.cycling[gene] ^ b.readOn[gene] | (r.cycling[gene] ^ b.readCycling[gene])) & b.read[gene]
}

// A model is a hypothesis about the network, and about the generator's hidden order.
// A regulator that comes later than its target is feedback.
type model struct {
	rules    []rule
	place    []int32  // of each node, from 0 to places; -1 for a signal
	order    []uint16 // the genes, by place
	feedback int      // literals
}

func (m *model) copyFrom(other *model) {
	m.rules, m.place, m.order = append(m.rules[:0], other.rules...), append(m.place[:0], other.place...), append(m.order[:0], other.order...)
	m.feedback = other.feedback
}

func (m *model) clone() *model {
	return &model{slices.Clone(m.rules), slices.Clone(m.place), slices.Clone(m.order), m.feedback}
}

// run simulates a block.
func (m *model) run(b *block, r *response) {
	genes, nodes := len(m.rules), len(m.place)
	copy(r.value[:nodes], b.on[:nodes])
	clear(r.cycling[:genes])
	if m.feedback > 0 {
		m.iterate(b, r)
		return
	}
	for _, gene := range m.order {
		r.value[gene%maxNodes] |= m.rules[gene].value(&r.value) &^ b.held[gene%maxNodes]
	}
}

// iterate updates all genes together, as the world does, but gives up sooner on
// an experiment that neither settles nor repeats.
func (m *model) iterate(b *block, r *response) {
	const firstCheckpoint, lastCheckpoint, lastStep = 12, 48, 96
	var next, checkpoint state
	genes := len(m.rules)
	open, due := ^uint64(0), firstCheckpoint
	for step := 1; step <= lastStep && open != 0; step++ {
		for gene := range m.rules {
			next[gene%maxNodes] = m.rules[gene].value(&r.value)&^b.held[gene%maxNodes] | b.on[gene%maxNodes]
		}
		var moved, away uint64
		for gene, word := range next[:genes] {
			moved |= word ^ r.value[gene]
			away |= word ^ checkpoint[gene]
			r.cycling[gene] |= word ^ checkpoint[gene]
			r.value[gene] = word
		}
		if step > firstCheckpoint {
			open &= away
		}
		if open&moved == 0 { // what is still open has just settled
			for gene := range genes {
				r.cycling[gene] &^= open
			}
			return
		}
		if step == due {
			copy(checkpoint[:genes], next[:genes])
			clear(r.cycling[:genes])
			open, due = ^uint64(0), min(2*due, lastCheckpoint)
		}
	}
}
