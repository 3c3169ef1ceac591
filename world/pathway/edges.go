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
	inputs := make([]int, len(n.Names))
	for gene, rule := range n.Rules {
		regulators := rule.Regulators()
		for i, regulator := range regulators {
			inputs[regulator] = i
		}
		table := truthTable(rule.renumber(inputs), len(regulators))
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

// truthTable has a bit for each setting of a rule's n inputs, of which the first
// varies fastest. It is made in pieces that fit the processor's cache.
func truthTable(rule Expr, n int) Bits {
	p, table := compile(rule, n), make(Bits, 1<<max(n-len(columns), 0))
	piece := min(len(table), 128)
	state := newRows(n+p.spare, piece)
	for start := 0; start < len(table); start += piece {
		for i, row := range state[:n] {
			switch bit := 1 << max(i-len(columns), 0); {
			case i >= len(columns) && bit >= piece:
				row.fill(mask(start&bit != 0))
			case start > 0: // the row is the same in every piece
			case i < len(columns):
				row.fill(columns[i])
			default:
				for w := range row {
					row[w] = mask(w&bit != 0)
				}
			}
		}
		for w, word := range p.run(state) {
			table[start+w] = word ^ uint64(p.result.not)
		}
	}
	return table
}

// signOf says what turning on a truth table's input can do. It is empty if nothing.
func signOf(table Bits, input int) string {
	var rises, falls uint64
	if input < len(columns) {
		column, shift := columns[input], uint(1)<<input%64
		for _, word := range table {
			off, on := word&^column, word&column>>shift
			rises, falls = rises|on&^off, falls|off&^on
		}
	} else {
		for half := 1 << (input - len(columns)); len(table) > 0; table = table[2*half:] {
			for w, on := range table[half : 2*half] {
				rises, falls = rises|on&^table[w], falls|table[w]&^on
			}
		}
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
