package report

import (
	"fmt"
	"slices"
	"strconv"

	"luca/report/analysis"
	"luca/report/figure"
)

// A contrast sets some entries against others that differ from them in one respect.
type contrast struct {
	first, second string // the two sides, in words
	facet         string // in which they differ, or empty if they differ in agent
	score         string
	matches       []match
}

// A match is the pairs of a contrast under one condition, or one couple of conditions.
type match struct {
	first, second *condition
	pairs         []pair
}

// A pair is two entries, on the instances that both have scored.
type pair struct {
	label         string
	first, second *entry
	shared        []analysis.Sample
	differences   analysis.Sample
	estimate      analysis.Estimate
	uneven        bool // one side has instances that the other lacks
}

// pair adds two entries to a match, if both have the score.
func (m *match) pair(label string, first, second *entry, score string) {
	a, b := first.pool.Sample(score), second.pool.Sample(score)
	if len(a.Values) > 0 && len(b.Values) > 0 {
		differences := a.Minus(b)
		m.pairs = append(m.pairs, pair{label, first, second, analysis.Shared(a, b), differences, analysis.Difference(differences.Values),
			len(differences.Values) < max(len(a.Values), len(b.Values))})
	}
}

// acrossSetting pairs each agent with itself, under two values of a facet and all else equal.
func (s *sheet) acrossSetting(facet, first, second, score string) contrast {
	c := contrast{first: oneLine(first), second: oneLine(second), facet: facet, score: score}
	for _, family := range groupBy(s.conditions, func(c *condition) string { return c.keyWithout(facet) }) {
		for _, a := range filter(family, func(c *condition) bool { return c.has(facet, first) }) {
			for _, b := range filter(family, func(c *condition) bool { return c != a && c.has(facet, second) }) {
				m := match{first: a, second: b}
				for _, e := range a.entries {
					if other := b.entry(e.label); other != nil {
						m.pair(e.label, e, other, score)
					}
				}
				c.keep(m)
			}
		}
	}
	return c
}

// has reports whether a facet has a value, as titles show it or as the record holds it.
func (c *condition) has(facet, value string) bool {
	return c.values[facet] == value || c.exact[facet] == value || facet == "budget" && strconv.Itoa(c.entries[0].Budget) == value
}

func (c *contrast) keep(m match) {
	if len(m.pairs) > 0 {
		c.matches = append(c.matches, m)
	}
}

// tests counts the pairs that share any seed.
func (c contrast) tests() (n int) {
	for _, m := range c.matches {
		n += len(filter(m.pairs, func(p pair) bool { return p.estimate.N > 0 }))
	}
	return n
}

// titles names each match, and says what all of them share.
func (s *sheet) titles(c contrast) (titles []string, scope string) {
	var conditions []*condition
	for _, m := range c.matches {
		conditions = append(conditions, m.first)
	}
	names := s.name(conditions, c.facet)
	for _, m := range c.matches {
		title := names.title(m.first)
		if m.second.prompt != "" && m.second != m.first {
			title += " against " + spell("prompt", m.second.prompt)
		}
		titles = append(titles, oneLine(title))
	}
	return titles, names.scope
}

const tiesNote = "Where every seed ties, the interval still allows for a difference that these seeds missed."

// A family is signed-rank tests that are corrected together.
type family struct {
	ps       []float64
	adjusted []*Cell
}

// test returns the cells of a difference: its estimate, its p, and a place for its corrected p.
func (f *family) test(row []Cell, estimate analysis.Estimate, differences analysis.Sample, more ...Cell) []Cell {
	at := len(row)
	row = slices.Concat(row, []Cell{signedCell(estimate), blank, blank}, more)
	if estimate.N > 0 {
		p := analysis.Wilcoxon(differences.Values)
		row[at+1], f.ps, f.adjusted = pCell(p), append(f.ps, p), append(f.adjusted, &row[at+2])
	}
	return row
}

// correct fills in the corrected p of every test, and returns the note that explains it.
func (f *family) correct() string {
	for i, p := range analysis.Holm(f.ps) {
		cell := pCell(p)
		cell.Group, cell.Against = f.adjusted[i].Group, f.adjusted[i].Against
		*f.adjusted[i] = cell
	}
	note := "Differences are paired on the n shared seeds, with bootstrap intervals. p is from Wilcoxon's signed-rank test"
	if len(f.ps) > 1 {
		note += fmt.Sprintf("; Holm p corrects it for %d tests, and the intervals are not corrected", len(f.ps))
	}
	return note + ". " + tiesNote
}

// contrastTable lays out a contrast, with its tests added to a family that is yet
// to be corrected. The columns of more follow, for each pair that shares a seed.
func (b *builder) contrastTable(c contrast, tests *family, more []string, cells func(pair) []Cell) Table {
	titles, scope := b.titles(c)
	t := Table{
		Title: fmt.Sprintf("%s: %s minus %s", words(c.score), c.first, c.second), Scope: scope,
		Columns: append([]string{"agent", "n", c.first, c.second, "difference", "p", "Holm p"}, more...),
	}
	if c.facet == "" { // each row names its two agents, whose names could be those of other columns
		t.Columns[2], t.Columns[3] = "first", "second"
	}
	for i, m := range c.matches {
		part := Part{Title: titles[i]}
		for _, p := range m.pairs {
			if p.uneven {
				part.Warning = "seeds that only one side has scored are left out"
			}
			extra := slices.Repeat([]Cell{blank}, len(more))
			if p.estimate.N > 0 && cells != nil {
				extra = cells(p)
			}
			row := []Cell{labelCell(p.label), countCell(p.estimate.N), estimateCell(p.shared[0].Mean(), 3), estimateCell(p.shared[1].Mean(), 3)}
			row = tests.test(row, p.estimate, p.differences, extra...)
			for j := range row {
				row[j].Group, row[j].Against = p.first.Group, p.second.Group
			}
			row[2].Against, row[3].Group, row[3].Against = nil, p.second.Group, nil
			part.Rows = append(part.Rows, row)
		}
		t.Parts = append(t.Parts, part)
	}
	return t
}

// drawContrast shows a panel for each match, and a row for each pair.
func (b *builder) drawContrast(name string, c contrast) {
	if c.tests() == 0 {
		return
	}
	caption := fmt.Sprintf("Paired differences in %s, %s minus %s.", words(c.score), c.first, c.second)
	if len(c.matches) > maxPanels {
		caption += fmt.Sprintf(" It shows %d of %d conditions.", maxPanels, len(c.matches))
		c.matches = c.matches[:maxPanels]
	}
	chart := figure.Dots{Axis: fmt.Sprintf("%s: %s − %s", words(c.score), c.first, c.second), Signed: true}
	for _, m := range c.matches {
		for _, p := range m.pairs {
			if !slices.Contains(chart.Rows, p.label) {
				chart.Rows = append(chart.Rows, p.label)
			}
		}
	}
	titles, scope := b.titles(c)
	for i, m := range c.matches {
		panel := figure.DotPanel{Title: titles[i], Points: make([][]figure.Point, len(chart.Rows))}
		for _, p := range m.pairs {
			panel.Points[slices.Index(chart.Rows, p.label)] = []figure.Point{figure.Point(p.estimate)}
		}
		chart.Panels = append(chart.Panels, panel)
	}
	b.figure(name, caption, scope, chart)
}
