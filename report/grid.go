package report

import (
	"fmt"
	"slices"

	"luca/internal/plain"
	"luca/report/document"
	"luca/report/figure"
	"luca/world"
)

// A Grid is some columns, worked out for every entry, to be shown as a table, a figure or both.
type Grid struct {
	b      *Builder // of the conditions with anything to show
	titles []string
	cells  map[*Entry][]document.Cell
}

// Grid works out columns under the builder's conditions.
func (b *Builder) Grid(columns ...Column) Grid {
	g := Grid{titles: collect(columns, func(c Column) string { return plain.OneLine(c.Title) }), cells: map[*Entry][]document.Cell{}}
	var shown []*Condition
	for _, e := range b.Entries() {
		row := collect(columns, func(c Column) document.Cell {
			cell := c.Cell(e)
			cell.Group = e.Group
			return cell
		})
		if slices.ContainsFunc(row, isFilled) {
			g.cells[e], shown = row, append(shown, e.Condition)
		}
	}
	g.b = b.With(distinct(shown))
	return g
}

func (g Grid) shown(c *Condition) []*Entry {
	return filter(c.Entries, func(e *Entry) bool { return g.cells[e] != nil })
}

// part starts a condition's part of a table, or gives the heading of its panel.
func (g Grid) part(c *Condition, title string) document.Part {
	return document.Part{Title: title, Warning: seedsWarning(g.shown(c))}
}

// Table shows the grid with a part for each condition and a row for each agent.
func (g Grid) Table(title string, notes ...string) Grid {
	scope, titles := g.b.Titles(g.b.Conditions, "")
	t := document.Table{Title: title, Scope: scope, Columns: append([]string{"agent", "n"}, g.titles...), Notes: notes}
	for i, c := range g.b.Conditions {
		part := g.part(c, titles[i])
		for _, e := range g.shown(c) {
			row := slices.Clone(g.cells[e])
			part.Rows = append(part.Rows, append([]document.Cell{AgentCell(e), seedsOf(row)}, row...))
		}
		t.Parts = append(t.Parts, part)
	}
	g.b.Add(t)
	return g
}

// seedsOf returns a row's n, and makes each estimate from fewer seeds state its own.
func seedsOf(row []document.Cell) document.Cell {
	n, cell := 0, document.Blank
	for _, c := range row {
		if c.Estimate != nil && c.Estimate.N > n {
			n, cell = c.Estimate.N, c.N()
		}
	}
	for i, c := range row {
		if c.Estimate != nil && c.Estimate.N < n {
			row[i].Interval += fmt.Sprintf(" n=%d", c.Estimate.N)
		}
	}
	return cell
}

// maxPanels is what fits on a page.
const maxPanels = 12

// featured picks the conditions that a figure has room for, those nearest the
// world's defaults, and says if it left any out.
func (b *Builder) featured(conditions []*Condition) (some []*Condition, remark string) {
	if len(conditions) <= maxPanels {
		return conditions, ""
	}
	departures := func(c *Condition) int {
		return len(filter(b.facets, func(f world.Setting) bool { return f.Sweep == nil && !isDefault(f, c.values[f.Name]) }))
	}
	fewest := slices.Min(collect(conditions, departures))
	some = filter(conditions, func(c *Condition) bool { return departures(c) == fewest })
	some = some[:min(len(some), maxPanels)]
	return some, fmt.Sprintf(" It shows %d of %d conditions: filter the report to draw others.", len(some), len(conditions))
}

// A Plot says how to draw a grid.
type Plot struct {
	Name, Caption, Axis string
	// Columns picks some by position. None stands for all.
	Columns []int
	// Signed fits the axis to the data and marks zero. Otherwise it runs from 0 to 1.
	Signed bool

	bars func(*Entry) []float64 // nil for no histograms
}

// point is an entry's estimate in a column, if it has one.
func (g Grid) point(e *Entry, column int) figure.Point {
	if g.cells[e] == nil || g.cells[e][column].Estimate == nil {
		return figure.Point{}
	}
	return figure.Point(*g.cells[e][column].Estimate)
}

// Draw shows the grid with a panel for each condition, a row for each agent and a series for each column.
func (g Grid) Draw(p Plot) {
	if p.Columns == nil {
		for i := range g.titles {
			p.Columns = append(p.Columns, i)
		}
	}
	drawn := func(e *Entry) bool {
		return slices.ContainsFunc(p.Columns, func(i int) bool { return g.point(e, i).N > 0 })
	}
	conditions, remark := g.b.featured(filter(g.b.Conditions, func(c *Condition) bool { return slices.ContainsFunc(c.Entries, drawn) }))
	if len(conditions) == 0 {
		return
	}
	entries := filter(g.b.With(conditions).Entries(), drawn)
	columns := filter(p.Columns, func(i int) bool {
		return slices.ContainsFunc(entries, func(e *Entry) bool { return g.point(e, i).N > 0 })
	})
	chart := figure.Dots{Axis: p.Axis, Signed: p.Signed, Rows: g.b.labelsOf(entries)}
	if len(p.Columns) > 1 {
		chart.Series = collect(columns, func(i int) string { return g.titles[i] })
	}
	scope, titles := g.b.Titles(conditions, "")
	for i, c := range conditions {
		panel := figure.DotPanel{Title: g.part(c, titles[i]).Heading()}
		for _, e := range collect(chart.Rows, c.Entry) {
			panel.Points = append(panel.Points, collect(columns, func(i int) figure.Point { return g.point(e, i) }))
			if p.bars != nil {
				panel.Bars = append(panel.Bars, p.bars(e))
			}
		}
		chart.Panels = append(chart.Panels, panel)
	}
	g.b.Figure(p.Name, p.Caption+remark, scope, chart)
}

// Totals shows a grid of counts, summed over conditions for each agent.
func (g Grid) Totals(title string, notes ...string) {
	var part document.Part
	for _, agent := range g.b.agents {
		row := slices.Repeat([]document.Cell{document.Blank}, len(g.titles))
		for _, c := range g.b.Conditions {
			for i, cell := range g.cells[c.Entry(agent)] {
				row[i] = row[i].Plus(cell)
			}
		}
		if slices.ContainsFunc(row, isFilled) {
			part.Rows = append(part.Rows, append([]document.Cell{document.Label(agent)}, row...))
		}
	}
	scope, _ := g.b.Titles(g.b.Conditions, "")
	if n := len(g.b.Conditions); n > 1 {
		scope += fmt.Sprintf("; summed over %d conditions", n)
	}
	g.b.Add(document.Table{Title: title, Scope: scope, Columns: append([]string{"agent"}, g.titles...), Parts: []document.Part{part}, Notes: notes})
}
