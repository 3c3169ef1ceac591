package pathway

// The signs of an Edge.
const (
	Activates = "+"
	Inhibits  = "-"
	Both      = "±" // as in an exclusive or
)

// An Edge joins a regulator to a gene whose rule really depends on it.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	Sign string `json:"sign"`
}

// Edges lists the network's edges, gene by gene. It reads them from each rule's
// truth table, so that "A or not A" has none.
func (n Network) Edges() []Edge {
	edges := make([]Edge, 0, 2*len(n.Rules))
	inputs := make([]Bits, len(n.Names))
	for gene, rule := range n.Rules {
		regulators := rule.Regulators()
		table := truthTable(rule, regulators, inputs)
		for i, regulator := range regulators {
			if sign := signOf(table, i); sign != "" {
				edges = append(edges, Edge{n.Names[regulator], n.Names[gene], sign})
			}
		}
	}
	return edges
}

// columns holds the first six inputs of a truth table, which vary within a word.
var columns = [...]uint64{0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000}

// truthTable has a bit for each setting of the regulators, of which the first
// varies fastest. It is made in pieces that fit the processor's cache.
func truthTable(rule Expr, regulators []int, inputs []Bits) Bits {
	table := make(Bits, 1<<max(len(regulators)-len(columns), 0))
	piece := min(len(table), 128)
	rows := newRows(len(regulators), piece)
	var scratch stack
	for start := 0; start < len(table); start += piece {
		for i, row := range rows {
			inputs[regulators[i]] = row
			for w := range row {
				if i < len(columns) {
					row[w] = columns[i]
				} else {
					row[w] = -uint64((start + w) >> (i - len(columns)) & 1)
				}
			}
		}
		rule.evaluate(table[start:start+piece], inputs, &scratch)
	}
	return table
}

// signOf says what turning on a truth table's input can do. It is empty if nothing.
func signOf(table Bits, input int) string {
	var rises, falls uint64
	for w, word := range table {
		off, on := word, table[w|1<<max(input-len(columns), 0)&(len(table)-1)]
		if input < len(columns) {
			off, on = word&^columns[input], word&columns[input]>>(1<<input)
		}
		rises |= on &^ off
		falls |= off &^ on
	}
	switch {
	case rises != 0 && falls != 0:
		return Both
	case rises != 0:
		return Activates
	case falls != 0:
		return Inhibits
	}
	return ""
}
