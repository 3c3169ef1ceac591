// Package document is the model of a report: sections of tables and figures, in no format.
package document

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"luca/internal/plain"
	"luca/record"
	"luca/report/analysis"
	"luca/report/figure"
)

// A Document is what every format writes. All its text is plain and on one
// line, except that an intro or a note may put a command between backticks.
type Document struct {
	Title string
	// Program made it on Date, from Seeds as --seeds takes them. Data says in words what it is of.
	Program, Date, Seeds, Data string
	Methods                    string
	Sections                   []Section
}

// Byline says in a sentence where the document came from.
func (d Document) Byline() string {
	return fmt.Sprintf("Made by %s on %s, from %s.", d.Program, d.Date, d.Data)
}

// A Section is one analysis.
type Section struct {
	ID, Title, Intro string
	Figures          []figure.Figure
	Tables           []Table
}

// Empty reports whether the episodes gave the section nothing to show.
func (s Section) Empty() bool { return len(s.Tables) == 0 }

// A Table has one set of columns, and a part for each condition.
type Table struct {
	Title   string
	Scope   string // what all of its rows have in common
	Columns []string
	Parts   []Part
	Notes   []string
	// Aliases gives a column a second name, under which formats for programs repeat it.
	Aliases map[string]string
}

// WithAliases returns a copy of the table in which each alias is a column, after the one that it repeats.
func (t Table) WithAliases() Table {
	var positions []int
	var titles []string
	for i, title := range t.Columns {
		positions, titles = append(positions, i), append(titles, title)
		if alias, has := t.Aliases[title]; has {
			positions, titles = append(positions, i), append(titles, alias)
		}
	}
	t = t.Select(positions)
	t.Columns = titles
	return t
}

// Heading is the table's title with its scope.
func (t Table) Heading() string {
	if t.Title == "" {
		return t.Scope
	}
	return t.Title + " (" + t.Scope + ")"
}

// Any reports whether any cell of a column passes a test.
func (t Table) Any(column int, test func(Cell) bool) bool {
	return slices.ContainsFunc(t.Parts, func(p Part) bool {
		return slices.ContainsFunc(p.Rows, func(row []Cell) bool { return test(row[column]) })
	})
}

// IsLabel reports whether a column holds words, which align left, and not numbers.
func (t Table) IsLabel(column int) bool { return t.Any(column, func(c Cell) bool { return c.Label }) }

// Filled returns the table without its parts that have no rows, and its columns that are all blank.
func (t Table) Filled() Table {
	t.Parts = slices.DeleteFunc(slices.Clone(t.Parts), func(p Part) bool { return len(p.Rows) == 0 })
	var filled []int
	for i := range t.Columns {
		if t.Any(i, func(c Cell) bool { return !c.IsBlank() }) {
			filled = append(filled, i)
		}
	}
	return t.Select(filled)
}

// Select returns a copy of the table with some of its columns.
func (t Table) Select(columns []int) Table {
	t.Columns, t.Parts = pick(t.Columns, columns), slices.Clone(t.Parts)
	for i, part := range t.Parts {
		t.Parts[i].Rows = nil
		for _, row := range part.Rows {
			t.Parts[i].Rows = append(t.Parts[i].Rows, pick(row, columns))
		}
	}
	return t
}

func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, at := range positions {
		picked[i] = items[at]
	}
	return picked
}

// A Part is a run of rows that may be compared with each other.
type Part struct {
	Title   string // the settings that set it apart, if any
	Warning string // why its rows are less alike than they look
	Rows    [][]Cell
}

// Heading is the part's title with its warning.
func (p Part) Heading() string {
	if p.Title == "" || p.Warning == "" {
		return p.Title + p.Warning
	}
	return p.Title + " (" + p.Warning + ")"
}

// A Cell is a label, a number, an estimate, or blank.
type Cell struct {
	Text     string
	Interval string // follows the text of an estimate

	Label    bool // it is words, and not a result
	Number   *float64
	Estimate *analysis.Estimate

	// Group is whose cell it is, and Against who is subtracted from them.
	Group, Against *record.Group
	// Episodes are exactly those that the cell counts or averages. It is nil if there are none to show.
	Episodes *analysis.Selection
	Metric   string // the score or measure that it averages or sums, if it is one
	Episode  string // the id of the one episode that the cell names
}

// String is the whole of the cell as a reader sees it.
func (c Cell) String() string {
	if c.Interval == "" {
		return c.Text
	}
	return c.Text + " " + c.Interval
}

// Blank stands where there is no value, which is never the same as 0.
var Blank = Cell{Text: "–"}

// IsBlank reports whether the cell holds nothing.
func (c Cell) IsBlank() bool { return !c.Label && c.Number == nil && c.Estimate == nil }

// Label is a cell of words.
func Label(text string) Cell { return Cell{Text: plain.OneLine(text), Label: true} }

// Number is a cell that shows so many decimals.
func Number(value float64, digits int) Cell {
	return Cell{Text: Decimal(value, digits), Number: &value}
}

// Count is a cell of a whole number.
func Count(n int) Cell { return Number(float64(n), 0) }

// Flag is a cell that reads yes or no, and is 1 or 0 in data.
func Flag(yes bool) Cell {
	if yes {
		return Cell{Text: "yes", Number: new(1.0)}
	}
	return Cell{Text: "no", Number: new(0.0)}
}

// P is a cell of a p-value.
func P(p float64) Cell {
	cell := Number(p, 3)
	if p < 0.001 {
		cell.Text = "<0.001"
	}
	return cell
}

// Estimate rounds the interval outwards, so that it never looks surer than it is.
func Estimate(e analysis.Estimate, digits int) Cell {
	if e.N == 0 {
		return Blank
	}
	unit := math.Pow10(digits)
	low, high := math.Floor(analysis.Snap(e.Low*unit))/unit, math.Ceil(analysis.Snap(e.High*unit))/unit
	return Cell{Text: Decimal(e.Value, digits), Interval: fmt.Sprintf("[%s, %s]", Decimal(low, digits), Decimal(high, digits)), Estimate: &e}
}

// Mean is a cell of a sample's mean.
func Mean(s analysis.Sample, digits int) Cell {
	cell := Estimate(s.Mean(), digits)
	if cell.IsBlank() {
		return cell
	} else if s.Signed {
		cell.Text = Plus(cell.Estimate.Value, digits)
	}
	cell.Metric, cell.Episodes = s.Metric, new(s.Episodes)
	return cell
}

// N is a cell of the number of seeds behind an estimate.
func (c Cell) N() Cell {
	n := Count(0)
	if c.Estimate != nil {
		n = Count(c.Estimate.N)
	}
	n.Group, n.Episodes = c.Group, c.Episodes
	return n
}

// Plus adds two cells of one column, either of which may be blank.
func (c Cell) Plus(other Cell) Cell {
	if other.Number == nil {
		return c
	}
	sum := *other.Number
	if c.Number != nil {
		sum += *c.Number
	}
	_, fraction, _ := strings.Cut(other.Text, ".")
	cell := Number(sum, len(fraction))
	cell.Metric, cell.Episodes = other.Metric, cmp.Or(c.Episodes, other.Episodes)
	if c.Episodes != nil && other.Episodes != nil {
		cell.Episodes = new(c.Episodes.Join(*other.Episodes))
	}
	return cell
}

// Signed is an estimate that can fall on either side of zero.
func Signed(e analysis.Estimate, digits int) Cell {
	cell := Estimate(e, digits)
	if e.N > 0 {
		cell.Text = Plus(e.Value, digits)
	}
	return cell
}

// Plus is Decimal, with a plus sign unless the number is negative.
func Plus(value float64, digits int) string {
	return strings.Replace("+"+Decimal(value, digits), "+-", "-", 1)
}

// Decimal rounds a number, and never gives it the sign of −0.
func Decimal(value float64, digits int) string {
	if math.IsInf(value, 1) {
		return "∞"
	}
	unit := math.Pow10(digits)
	value = math.Round(analysis.Snap(value*unit)) / unit
	if value == 0 {
		value = 0
	}
	return strconv.FormatFloat(value, 'f', digits, 64)
}
