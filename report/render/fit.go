package render

import (
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"luca/report/document"
)

// A piece is as many of a table's columns as fit side by side. Widths are in characters.
type piece struct {
	document.Table
	widths, intervals []int
	labels            []bool
}

func intervalWidth(c document.Cell) int { return len(c.String()) - len(c.Text) }

func total(widths []int) (sum int) {
	for _, width := range widths {
		sum += width + gap
	}
	return sum
}

// measure makes each column as wide as its cells, and as its heading on up to three lines if it must be tight.
func measure(t document.Table, tight bool) piece {
	p := piece{t, make([]int, len(t.Columns)), make([]int, len(t.Columns)), make([]bool, len(t.Columns))}
	for i, title := range t.Columns {
		for _, part := range t.Parts {
			for _, row := range part.Rows {
				p.widths[i], p.intervals[i] = max(p.widths[i], widthOf(row[i].Text)), max(p.intervals[i], intervalWidth(row[i]))
			}
		}
		heading := widthOf(title)
		if tight {
			heading = min(max(text.LongestLineLen(strings.ReplaceAll(title, " ", "\n")), heading/3+2), heading, narrowestLabel)
		}
		p.widths[i], p.labels[i] = max(p.widths[i]+p.intervals[i], heading), t.IsLabel(i)
	}
	return p
}

// narrowed wraps the widest columns of words, as far as it takes to fit a width, and to no more than about three lines.
func (p piece) narrowed(width int) piece {
	p.widths = slices.Clone(p.widths)
	least := min(max(narrowestLabel, slices.Max(p.widths)/3+4), 2*narrowestLabel)
	for limit := slices.Max(p.widths); total(p.widths) > width && limit >= least; limit-- {
		for i := range p.widths {
			if p.labels[i] {
				p.widths[i] = min(p.widths[i], limit)
			}
		}
	}
	return p
}

// fit lays a table out within a width, and returns its notes. As far as it must, it wraps headings,
// moves to a note columns of zeros, wraps words, moves a constant n if that is enough, and goes on below with further columns.
func fit(t document.Table, width int) (pieces []piece, notes []string) {
	if p := measure(t, false); total(p.widths) <= width {
		return []piece{p}, t.Notes
	}
	var constants []string
	tight := measure(t, true)
	for i := len(t.Columns) - 1; i > 0; i-- {
		first, over := t.Parts[0].Rows[0][i], total(tight.narrowed(width).widths)-width
		spare := first.String() == "0" && !first.Label && total(tight.widths) > width || t.Columns[i] == "n" && over > 0 && over <= tight.widths[i]+gap
		if spare && !t.Any(i, func(c document.Cell) bool { return c.String() != first.String() }) {
			constants = slices.Insert(constants, 0, t.Columns[i]+" = "+first.Text)
			t = t.Select(slices.Delete(positions(len(t.Columns)), i, i+1))
			tight = measure(t, true)
		}
	}
	if constants != nil {
		notes = []string{"In every row: " + strings.Join(constants, ", ") + "."}
	}

	// Every piece repeats the columns up to the first of words, which name the row.
	all := tight.narrowed(0)
	naming, rest := slices.Index(all.labels, true)+1, positions(len(t.Columns))
	for next := naming; next < len(rest) || pieces == nil; {
		end := min(next+1, len(rest))
		for end < len(rest) && total(all.widths[:naming])+total(all.widths[next:end+1]) <= width {
			end++
		}
		pieces, next = append(pieces, measure(t.Select(slices.Concat(rest[:naming], rest[next:end])), true).narrowed(width)), end
	}
	return pieces, append(notes, t.Notes...)
}

func positions(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
