package report

import (
	"cmp"
	"slices"
	"strconv"

	"luca/report/figure"
)

// A Series is conditions that differ only in a numeric setting, in its order.
type Series struct {
	*Builder
	Setting string
	Values  []float64 // for each condition
}

// Series finds every run of two or more conditions along a setting.
func (b *Builder) Series(setting string) (all []Series) {
	value := func(c *Condition) float64 {
		n, _ := strconv.ParseFloat(c.Settings[setting], 64)
		return n
	}
	for _, family := range families(filter(b.Conditions, func(c *Condition) bool { return c.Settings[setting] != "" }), setting) {
		for _, run := range groupBy(family, func(c *Condition) string { return c.prompt }) {
			slices.SortFunc(run, func(a, b *Condition) int { return cmp.Compare(value(a), value(b)) })
			if values := collect(run, value); values[0] < slices.Max(values) {
				all = append(all, Series{b.With(run), setting, values})
			}
		}
	}
	return all
}

// Draw shows a panel for each column of the grids, with a line for each agent.
func (s Series) Draw(name, caption string, grids ...Grid) {
	scope, _ := s.Titles(s.Conditions, s.Setting)
	if prompt := s.Conditions[0].prompt; prompt != "" {
		scope += "; " + spell("prompt", prompt)
	}
	if s.seedsDiffer() {
		scope += "; " + differentSeeds
	}
	entries := filter(s.Entries(), func(e *Entry) bool { return e.mean.N > 0 })
	agents := s.labelsOf(entries)
	chart := figure.Lines{Axis: s.Setting, Sizes: s.Values, Series: filter(agents, func(label string) bool {
		return len(filter(entries, func(e *Entry) bool { return e.Label() == label })) > 1 // one point makes no line
	})}
	if len(chart.Series) < len(agents) {
		caption += " Agents with only one point are left out, and are in the table."
	}
	for _, g := range grids {
		for i, title := range g.titles {
			points := collect(chart.Series, func(agent string) []figure.Point {
				return collect(s.Conditions, func(c *Condition) figure.Point { return g.point(c.Entry(agent), i) })
			})
			if slices.ContainsFunc(slices.Concat(points...), func(p figure.Point) bool { return p.N > 0 }) {
				chart.Panels = append(chart.Panels, figure.LinePanel{Axis: title, Points: points})
			}
		}
	}
	if len(chart.Panels) > 0 {
		s.Figure(name, caption, scope, chart)
	}
}
