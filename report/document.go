package report

import (
	"fmt"
	"math"
	"strconv"

	"luca/record"
	"luca/report/analysis"
	"luca/report/figure"
)

// A Document is what every format writes. All its text is plain, and on one line.
type Document struct {
	Title    string
	Sections []Section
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

	// Group holds the episodes behind the cell, and Against those subtracted from them.
	Group, Against    *record.Group
	Metric            string // the score or measure of which it is a mean, if it is one
	Trait, TraitValue string // which of the group's episodes count, if not all
	Episode           string // the id of the one episode that the cell names
}

// String is the whole of the cell as a reader sees it.
func (c Cell) String() string {
	if c.Interval == "" {
		return c.Text
	}
	return c.Text + " " + c.Interval
}

// blank stands where there is no value, which is never the same as 0.
var blank = Cell{Text: "–"}

func (c Cell) isBlank() bool { return !c.Label && c.Number == nil && c.Estimate == nil }

func labelCell(text string) Cell { return Cell{Text: oneLine(text), Label: true} }

func numberCell(value float64, digits int) Cell {
	return Cell{Text: decimal(value, digits), Number: &value}
}

func countCell(n int) Cell { return numberCell(float64(n), 0) }

func pCell(p float64) Cell {
	cell := numberCell(p, 3)
	if p < 0.001 {
		cell.Text = "<0.001"
	}
	return cell
}

// estimateCell rounds the interval outwards, so that it never looks surer than it is.
func estimateCell(e analysis.Estimate, digits int) Cell {
	if e.N == 0 {
		return blank
	}
	unit := math.Pow10(digits)
	low, high := math.Floor(analysis.Snap(e.Low*unit))/unit, math.Ceil(analysis.Snap(e.High*unit))/unit
	return Cell{Text: decimal(e.Value, digits), Interval: fmt.Sprintf("[%s, %s]", decimal(low, digits), decimal(high, digits)), Estimate: &e}
}

// signedCell is an estimate that can fall on either side of zero.
func signedCell(e analysis.Estimate) Cell {
	cell := estimateCell(e, 3)
	if e.N > 0 && cell.Text[0] != '-' {
		cell.Text = "+" + cell.Text
	}
	return cell
}

func decimal(value float64, digits int) string {
	unit := math.Pow10(digits)
	if value = math.Round(analysis.Snap(value*unit)) / unit; value == 0 {
		value = 0 // and never −0
	}
	return strconv.FormatFloat(value, 'f', digits, 64)
}
