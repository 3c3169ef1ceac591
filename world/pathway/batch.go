package pathway

import (
	"math/bits"
	"slices"

	"luca/world/portable"
)

// Bits holds one bit for each experiment of a Batch.
type Bits []uint64

// Has reports whether bit i is set.
func (b Bits) Has(i int) bool { return b[i>>6]>>(i&63)&1 != 0 }

// Add sets bit i.
func (b Bits) Add(i int) { b[i>>6] |= 1 << (i & 63) }

// Count counts the bits that are set.
func (b Bits) Count() (n int) {
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}

func (b Bits) fill(word uint64) {
	for w := range b {
		b[w] = word
	}
}

// mask has every bit set, or none.
func mask(set bool) uint64 {
	if set {
		return ^uint64(0)
	}
	return 0
}

func newRows(rows, words int) []Bits {
	flat, all := make(Bits, rows*words), make([]Bits, rows)
	for i := range all {
		all[i] = flat[i*words : (i+1)*words : (i+1)*words]
	}
	return all
}

// A Setup is an experiment by node number: the signals that are on and the
// genes held on, and the genes held off. Both lists are in ascending order.
type Setup struct{ On, Off []int }

// Held lists the genes that are held, in a network that has the given number of them.
func (s Setup) Held(genes int) []int {
	n, _ := slices.BinarySearch(s.On, genes)
	return slices.Concat(s.On[:n], s.Off)
}

// numbers spells the setup for a key.
func (s Setup) numbers() []int64 {
	numbers := append(make([]int64, 0, 1+len(s.On)+len(s.Off)), int64(len(s.On)))
	for _, node := range slices.Concat(s.On, s.Off) {
		numbers = append(numbers, int64(node))
	}
	return numbers
}

// A Batch is a list of experiments, which are simulated together.
type Batch struct {
	On   []Bits // for each node: a signal that is on, or a gene held on
	Held []Bits // for each gene
}

// NewBatch makes room for n experiments, each with nothing on and nothing held.
func NewBatch(genes, signals, n int) Batch {
	words := max((n+63)/64, 1)
	return Batch{newRows(genes+signals, words), newRows(genes, words)}
}

// RandomBatch draws experiments as the tests are drawn: random signals, and 1
// to holds random genes, each held on or off at random.
func RandomBatch(stream *portable.Stream, genes, signals, holds, n int) Batch {
	b := NewBatch(genes, signals, n)
	for i := range n {
		for held := 1 + stream.Below(holds); held > 0; {
			if gene := stream.Below(genes); !b.Held[gene].Has(i) {
				b.Held[gene].Add(i)
				held--
			}
		}
	}
	for node, on := range b.On {
		for w := range on {
			on[w] = stream.Uint64()
			if node < genes {
				on[w] &= b.Held[node][w]
			}
		}
	}
	return b
}

// Set fills in experiment i, which must be empty.
func (b Batch) Set(i int, s Setup) {
	for _, node := range s.On {
		b.On[node].Add(i)
		if node < len(b.Held) {
			b.Held[node].Add(i)
		}
	}
	for _, gene := range s.Off {
		b.Held[gene].Add(i)
	}
}

// Setup returns experiment i.
func (b Batch) Setup(i int) (s Setup) {
	for node, on := range b.On {
		if on.Has(i) {
			s.On = append(s.On, node)
		} else if node < len(b.Held) && b.Held[node].Has(i) {
			s.Off = append(s.Off, node)
		}
	}
	return s
}

// Controls returns the same experiments with no gene held.
func (b Batch) Controls() Batch {
	genes := len(b.Held)
	controls := NewBatch(genes, len(b.On)-genes, 64*len(b.On[0]))
	copy(controls.On[genes:], b.On[genes:])
	return controls
}

// A Level is what a gene reads.
type Level uint8

// The levels.
const (
	Off Level = iota
	On
	Cycling
)

// Readings holds each gene's noiseless reading in each experiment of a Batch.
// A gene that is neither on nor cycling is off.
type Readings struct{ On, Cycling []Bits }

// Level returns a gene's reading in experiment i.
func (r Readings) Level(gene, i int) Level {
	switch {
	case r.On[gene].Has(i):
		return On
	case r.Cycling[gene].Has(i):
		return Cycling
	}
	return Off
}

// differ marks the experiments of word w in which a gene's two readings differ.
func (r Readings) differ(other Readings, gene, w int) uint64 {
	return r.On[gene][w] ^ other.On[gene][w] | (r.Cycling[gene][w] ^ other.Cycling[gene][w])
}
