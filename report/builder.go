package report

import (
	"fmt"
	"slices"

	"luca/record"
	"luca/report/analysis"
	"luca/report/figure"
)

// A builder adds tables and figures from one world's sheet to a section.
type builder struct {
	*sheet
	section Section
	fetch   func(id string) (*record.Record, error)
	err     error
}

// A column gives a cell for each entry.
type column struct {
	title string
	cell  func(*entry) Cell
}

// meanOf is a metric's mean, to so many decimals.
func meanOf(title, metric string, digits int) column {
	return column{title, func(e *entry) Cell { return meanCell(e.pool, metric, digits) }}
}

func meanCell(p *analysis.Pool, metric string, digits int) Cell {
	cell := estimateCell(p.Mean(metric), digits)
	cell.Metric = metric
	return cell
}

// means are those of metrics that are their own headings.
func means(metrics ...string) (columns []column) {
	for _, metric := range metrics {
		columns = append(columns, meanOf(words(metric), metric, 3))
	}
	return columns
}

// gapOf is the paired difference between two metrics of one entry.
func gapOf(title, metric, less string) column {
	return column{title, func(e *entry) Cell {
		return signedCell(analysis.Difference(e.pool.Sample(metric).Minus(e.pool.Sample(less)).Values))
	}}
}

// A grid is columns worked out for every entry of some conditions, to be shown as a table, a figure or both.
type grid struct {
	*builder
	conditions []*condition // those with anything to show
	titles     []string
	cells      map[*entry][]Cell
}

func (b *builder) grid(conditions []*condition, columns ...column) grid {
	g := grid{builder: b, cells: map[*entry][]Cell{}}
	for _, col := range columns {
		g.titles = append(g.titles, col.title)
	}
	for _, c := range conditions {
		before := len(g.cells)
		for _, e := range c.entries {
			row := make([]Cell, len(columns))
			for i, col := range columns {
				row[i] = col.cell(e)
				row[i].Group = e.Group
			}
			if slices.ContainsFunc(row, isFilled) {
				g.cells[e] = row
			}
		}
		if len(g.cells) > before {
			g.conditions = append(g.conditions, c)
		}
	}
	return g
}

func isFilled(c Cell) bool { return !c.isBlank() }

func agentCell(e *entry) Cell { return Cell{Text: e.label, Label: true, Group: e.Group} }

// table shows the grid with a part for each condition and a row for each agent.
func (g grid) table(title string, notes ...string) grid {
	names := g.name(g.conditions, "")
	t := Table{Title: title, Scope: names.scope, Columns: append([]string{"agent"}, g.titles...), Notes: notes}
	for _, c := range g.conditions {
		part := Part{Title: names.title(c), Warning: c.warning()}
		for _, e := range c.entries {
			if row := g.cells[e]; row != nil {
				part.Rows = append(part.Rows, append([]Cell{agentCell(e)}, row...))
			}
		}
		t.Parts = append(t.Parts, part)
	}
	g.add(withN(t))
	return g
}

// add puts a table in the section if it has rows, less its columns that are all blank.
func (b *builder) add(t Table) {
	if t.Parts = filter(t.Parts, func(p Part) bool { return len(p.Rows) > 0 }); len(t.Parts) == 0 {
		return
	}
	for i := len(t.Columns) - 1; i >= 0; i-- {
		if t.anyIn(i, isFilled) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
		for _, part := range t.Parts {
			for r, row := range part.Rows {
				part.Rows[r] = slices.Delete(row, i, i+1)
			}
		}
	}
	b.section.Tables = append(b.section.Tables, t)
}

func (t Table) anyIn(column int, test func(Cell) bool) bool {
	return slices.ContainsFunc(t.Parts, func(p Part) bool {
		return slices.ContainsFunc(p.Rows, func(row []Cell) bool { return test(row[column]) })
	})
}

// withN adds a second column, of each row's n. An estimate from fewer seeds states its own.
func withN(t Table) Table {
	t.Columns = slices.Insert(t.Columns, 1, "n")
	for _, part := range t.Parts {
		for r, row := range part.Rows {
			n, cell := 0, blank
			for _, c := range row {
				if c.Estimate != nil && c.Estimate.N > n {
					n, cell = c.Estimate.N, countCell(c.Estimate.N)
				}
			}
			for i, c := range row {
				if c.Estimate != nil && c.Estimate.N < n {
					row[i].Interval += fmt.Sprintf(" n=%d", c.Estimate.N)
				}
			}
			cell.Group = row[0].Group
			part.Rows[r] = slices.Insert(row, 1, cell)
		}
	}
	return t
}

// maxPanels is what fits on a page.
const maxPanels = 12

// studied lists the settings that have sections of their own.
var studied = []string{"genes", "variant", "vocabulary", "stance"}

// featured picks the conditions that a figure has room for, and says if it left any out.
func (s *sheet) featured(conditions []*condition) (some []*condition, remark string) {
	some = filter(conditions, func(c *condition) bool {
		return !slices.ContainsFunc(studied, func(name string) bool { return c.values[name] != "" && !isDefault(s.facet(name), c.values[name]) })
	})
	if len(conditions) <= maxPanels/2 || len(some) == 0 {
		some = conditions
	}
	if some = some[:min(len(some), maxPanels)]; len(some) < len(conditions) {
		remark = fmt.Sprintf(" It shows %d of %d conditions: filter the report to draw others.", len(some), len(conditions))
	}
	return some, remark
}

// A plot says how to draw some columns of a grid.
type plot struct {
	name, caption, axis string
	columns             []int
	signed              bool
	bars                func(*entry) []float64 // nil for no histograms
}

// draw shows the grid with a panel for each condition, a row for each agent and a series for each column.
func (g grid) draw(p plot) {
	has := func(e *entry, column int) bool { return g.cells[e] != nil && g.cells[e][column].Estimate != nil }
	drawn := func(e *entry) bool { return slices.ContainsFunc(p.columns, func(i int) bool { return has(e, i) }) }
	conditions, remark := g.featured(filter(g.conditions, func(c *condition) bool { return slices.ContainsFunc(c.entries, drawn) }))
	if len(conditions) == 0 {
		return
	}
	var entries []*entry
	for _, c := range conditions {
		entries = append(entries, filter(c.entries, drawn)...)
	}
	columns := filter(p.columns, func(i int) bool { return slices.ContainsFunc(entries, func(e *entry) bool { return has(e, i) }) })
	chart, names := figure.Dots{Axis: p.axis, Signed: p.signed, Rows: g.labelsOf(entries)}, g.name(conditions, "")
	if len(p.columns) > 1 {
		for _, i := range columns {
			chart.Series = append(chart.Series, g.titles[i])
		}
	}
	for _, c := range conditions {
		panel := figure.DotPanel{Title: Part{Title: names.title(c), Warning: c.warning()}.Heading(), Points: make([][]figure.Point, len(chart.Rows))}
		if p.bars != nil {
			panel.Bars = make([][]float64, len(chart.Rows))
		}
		for _, e := range filter(c.entries, drawn) {
			r := slices.Index(chart.Rows, e.label)
			for _, i := range columns {
				panel.Points[r] = append(panel.Points[r], g.cells[e][i].point())
			}
			if p.bars != nil {
				panel.Bars[r] = p.bars(e)
			}
		}
		chart.Panels = append(chart.Panels, panel)
	}
	g.figure(p.name, p.caption+remark, names.scope, chart)
}

// labelsOf lists the agents among some entries, in the sheet's order.
func (s *sheet) labelsOf(entries []*entry) []string {
	return filter(s.agents, func(label string) bool {
		return slices.ContainsFunc(entries, func(e *entry) bool { return e.label == label })
	})
}

func (c Cell) point() figure.Point {
	if c.Estimate == nil {
		return figure.Point{}
	}
	return figure.Point(*c.Estimate)
}

func (b *builder) figure(name, caption, scope string, chart figure.Chart) {
	b.section.Figures = append(b.section.Figures, figure.Figure{Name: slug(b.Name+" "+name, "-"), Caption: caption, Scope: scope, Chart: chart})
}
