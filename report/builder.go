package report

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"luca/record"
	"luca/report/document"
	"luca/report/figure"
)

// A Builder adds tables and figures to a section, from one world's episodes.
type Builder struct {
	*results
	Conditions []*Condition
	// Fetch reads a transcript. It is nil where transcripts may not be shown.
	Fetch func(id string) (*record.Record, error)
	out   *output
}

type output struct {
	document.Section
	err error
}

func (r *Report) builder(w *results, out *output) *Builder {
	return &Builder{w, w.conditions, r.Fetch, out}
}

// With returns a builder of other conditions, for the same section.
func (b *Builder) With(conditions []*Condition) *Builder {
	return &Builder{b.results, conditions, b.Fetch, b.out}
}

// Having keeps the conditions in which any agent has any of the metrics.
func (b *Builder) Having(metrics ...string) *Builder {
	return b.With(filter(b.Conditions, func(c *Condition) bool {
		return slices.ContainsFunc(c.Entries, func(e *Entry) bool { return slices.ContainsFunc(metrics, e.Has) })
	}))
}

// ByRanking divides the conditions by the score that ranks them.
func (b *Builder) ByRanking() iter.Seq2[string, *Builder] {
	return func(yield func(string, *Builder) bool) {
		for _, alike := range groupBy(b.Conditions, func(c *Condition) string { return c.Ranking }) {
			if !yield(alike[0].Ranking, b.With(alike)) {
				return
			}
		}
	}
}

// Entries lists those of every condition.
func (b *Builder) Entries() []*Entry {
	return slices.Concat(collect(b.Conditions, func(c *Condition) []*Entry { return c.Entries })...)
}

// each gathers some words from every entry, in order and without repeats.
func (b *Builder) each(words func(*Entry) []string) []string {
	return slices.Sorted(slices.Values(distinct(slices.Concat(collect(b.Entries(), words)...))))
}

// Traits lists the values that any episode has of a trait.
func (b *Builder) Traits(name string) []string {
	return b.each(func(e *Entry) []string { return distinct(e.Values(name)) })
}

// Metrics lists, less a prefix, the metrics that start with it.
func (b *Builder) Metrics(prefix string) (names []string) {
	for _, metric := range b.each((*Entry).Metrics) {
		if rest, has := strings.CutPrefix(metric, prefix); has {
			names = append(names, rest)
		}
	}
	return names
}

// labelsOf lists the agents among some entries, the best first.
func (b *Builder) labelsOf(entries []*Entry) []string {
	labels := collect(entries, (*Entry).Label)
	return filter(b.agents, func(label string) bool { return slices.Contains(labels, label) })
}

// Add puts a table in the section if it has rows, less its columns that are all blank.
func (b *Builder) Add(t document.Table) { b.out.Add(t) }

func (o *output) Add(t document.Table) {
	if filled := t.Filled(); len(filled.Columns) > 0 {
		o.Tables = append(o.Tables, filled)
	}
}

func isFilled(c document.Cell) bool { return !c.IsBlank() }

// Figure puts a chart in the section. Its name, with the world's, is that of its file.
func (b *Builder) Figure(name, caption, scope string, chart figure.Chart) {
	stem := strings.Join(strings.FieldsFunc(strings.ToLower(b.Name+" "+name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
	name = stem
	for n := 2; slices.ContainsFunc(b.out.Figures, func(f figure.Figure) bool { return f.Name == name }); n++ {
		name = fmt.Sprint(stem, "-", n)
	}
	b.out.Figures = append(b.out.Figures, figure.Figure{Name: name, Caption: caption, Scope: scope, Chart: chart})
}

// Fail makes the section an error, unless err is nil.
func (b *Builder) Fail(err error) { b.out.err = errors.Join(b.out.err, err) }
