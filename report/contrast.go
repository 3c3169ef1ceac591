package report

import (
	"fmt"
	"slices"
	"strings"

	"luca/internal/plain"
	"luca/report/analysis"
	"luca/report/document"
	"luca/report/figure"
)

// A Contrast sets some entries against others that differ from them in one respect.
type Contrast struct {
	First, Second string // the two sides, in words
	Pairs         []Pair
	facet, option string // of the condition or of the agent, in which they differ; neither for two agents
}

// A Pair is two entries, to be compared on the instances that both have scored.
type Pair struct{ First, Second *Entry }

// Difference is the first's score less the second's.
func (p Pair) Difference(score string) analysis.Sample {
	return p.First.Sample(score).Minus(p.Second.Sample(score))
}

// label names both sides, and gives only once the settings that their labels share in full.
func (p Pair) label() string {
	first, second := p.First.Label(), p.Second.Label()
	if first == second {
		return first
	}
	if name, settings, has := strings.Cut(first, " ("); has && strings.HasSuffix(second, " ("+settings) {
		first = name
	}
	return first + " − " + second
}

// Across pairs each agent with itself, under two values of a setting and all else equal.
func (b *Builder) Across(setting, first, second string) Contrast {
	c := Contrast{First: plain.OneLine(first), Second: plain.OneLine(second), facet: setting}
	for _, family := range families(b.Conditions, setting) {
		for _, x := range filter(family, func(c *Condition) bool { return c.has(setting, first) }) {
			for _, y := range filter(family, func(c *Condition) bool { return c != x && c.has(setting, second) }) {
				for _, e := range x.Entries {
					if other := y.Entry(e.Label()); other != nil {
						c.Pairs = append(c.Pairs, Pair{e, other})
					}
				}
			}
		}
	}
	return c
}

// having keeps the pairs of which both sides have a score.
func (c Contrast) having(score string) Contrast {
	c.Pairs = filter(c.Pairs, func(p Pair) bool { return p.First.Has(score) && p.Second.Has(score) })
	return c
}

// sharing keeps the pairs that have a score on any seed in common.
func (c Contrast) sharing(score string) Contrast {
	c.Pairs = filter(c.Pairs, func(p Pair) bool { return len(p.Difference(score).Values) > 0 })
	return c
}

// byCondition divides a contrast's pairs by their conditions, and names each part.
func (b *Builder) byCondition(c Contrast) (scope string, titles []string, parts [][]Pair) {
	parts = groupBy(c.Pairs, func(p Pair) [2]*Condition { return [2]*Condition{p.First.Condition, p.Second.Condition} })
	scope, titles = b.Titles(collect(parts, func(pairs []Pair) *Condition { return pairs[0].First.Condition }), c.facet)
	for i, pairs := range parts {
		if other := pairs[0].Second.Condition; other.prompt != "" && other != pairs[0].First.Condition {
			titles[i] = plain.OneLine(titles[i] + " against " + spell("prompt", other.prompt))
		}
	}
	return scope, titles, parts
}

// PairTable has a part for each of a contrast's conditions, with the rows that its pairs give.
func (b *Builder) PairTable(c Contrast, title string, columns []string, rows func([]Pair) [][]document.Cell) document.Table {
	scope, titles, parts := b.byCondition(c)
	t := document.Table{Title: title, Scope: scope, Columns: columns}
	for i, pairs := range parts {
		part := document.Part{Title: titles[i], Rows: rows(pairs)}
		if slices.ContainsFunc(pairs, func(p Pair) bool { return !slices.Equal(p.First.ranked.Instances, p.Second.ranked.Instances) }) {
			part.Warning = "seeds that only one side has scored are left out"
		}
		t.Parts = append(t.Parts, part)
	}
	return t
}

// Test gives the cells "difference", "p" and "Holm p" of some paired differences, by Wilcoxon's test. Correct fills in the last.
func Test(differences analysis.Sample, digits int) []document.Cell {
	return tested(document.Mean(differences, digits), analysis.Wilcoxon(differences.Values))
}

func tested(difference document.Cell, p float64) []document.Cell {
	if difference.IsBlank() {
		return []document.Cell{difference, document.Blank, document.Blank}
	}
	return []document.Cell{difference, document.P(p), document.Blank}
}

// Correct fills the tables' columns "Holm p" from the columns "p" before them, and
// returns the note that explains it.
func Correct(tables ...document.Table) (note string) {
	var tests [][]document.Cell
	for _, t := range tables {
		at := slices.Index(t.Columns, "p")
		for _, part := range t.Parts {
			for _, row := range filter(part.Rows, func(row []document.Cell) bool { return row[at].Number != nil }) {
				tests = append(tests, row[at:])
			}
		}
	}
	for i, p := range analysis.Holm(collect(tests, func(cells []document.Cell) float64 { return *cells[0].Number })) {
		tests[i][1] = document.P(p)
	}
	if len(tests) > 1 {
		note = fmt.Sprintf(" Holm p corrects it for %d tests, and the intervals are not corrected.", len(tests))
	}
	return note
}

// PairedNote explains the cells of Test.
const PairedNote = "Differences are paired on the n shared seeds. p is from Wilcoxon's signed-rank test."

// ShowContrast adds a contrast's table and figure.
func (b *Builder) ShowContrast(name string, c Contrast, score string) {
	t := b.contrastTable(c, score)
	note := Correct(t)
	t.Notes = []string{PairedNote + note}
	b.Add(t)
	b.drawContrast(name, c, score)
}

// A pairColumn gives a cell for each pair.
type pairColumn struct {
	title string
	cell  func(Pair) document.Cell
}

// contrastTable lays out a contrast, with its tests yet to be corrected.
func (b *Builder) contrastTable(c Contrast, score string, more ...pairColumn) document.Table {
	columns := []string{"agent", "n", c.First, c.Second, "difference", "p", "Holm p"}
	if c.facet == "" { // each row names its two agents, whose names could be those of other columns
		columns[2], columns[3] = "first", "second"
	}
	columns = append(columns, collect(more, func(c pairColumn) string { return c.title })...)
	return b.PairTable(c.having(score), fmt.Sprintf("%s: %s minus %s", Words(score), c.First, c.Second), columns, func(pairs []Pair) [][]document.Cell {
		return collect(pairs, func(p Pair) []document.Cell {
			sides, digits := analysis.Shared(p.First.Sample(score), p.Second.Sample(score)), Decimals(score)
			test := Test(sides[0].Minus(sides[1]), digits)
			row := slices.Concat([]document.Cell{document.Label(p.label()), test[0].N(), brief(document.Mean(sides[0], digits)), brief(document.Mean(sides[1], digits))},
				test, collect(more, func(c pairColumn) document.Cell { return c.cell(p) }))
			for i := range row {
				row[i].Group, row[i].Against = p.First.Group, p.Second.Group
			}
			row[2].Against, row[3].Group, row[3].Against = nil, p.Second.Group, nil
			return row
		})
	})
}

// drawContrast shows a panel for each condition, and a row for each pair.
func (b *Builder) drawContrast(name string, c Contrast, score string) {
	scope, titles, parts := b.byCondition(c.sharing(score))
	caption := fmt.Sprintf("Paired differences in %s, %s minus %s.", Words(score), c.First, c.Second)
	if len(parts) == 0 {
		return
	} else if len(parts) > maxPanels {
		caption += fmt.Sprintf(" It shows %d of %d conditions.", maxPanels, len(parts))
		parts = parts[:maxPanels]
	}
	chart := figure.Dots{Axis: fmt.Sprintf("%s: %s − %s", Words(score), c.First, c.Second), Signed: true, Rows: distinct(collect(slices.Concat(parts...), Pair.label))}
	for i, pairs := range parts {
		panel := figure.DotPanel{Title: titles[i], Points: make([][]figure.Point, len(chart.Rows))}
		for _, p := range pairs {
			panel.Points[slices.Index(chart.Rows, p.label())] = []figure.Point{figure.Point(p.Difference(score).Mean())}
		}
		chart.Panels = append(chart.Panels, panel)
	}
	b.Figure(name, caption, scope, chart)
}
