package report

import (
	"slices"

	"luca/record"
	"luca/report/analysis"
)

var outcomes = Section{
	ID: "outcomes", Title: "Errors, refusals and limits",
	Intro: "How episodes ended. One in error, skipped or unfinished has no score; every other is scored on what it did. A refused call is one that the world would not carry out.",
	Build: func(b *Builder) {
		columns := append([]Column{CountOf("episodes")}, b.unscored()...)
		for _, ending := range b.each(func(e *Entry) []string {
			return distinct(collect(e.Scored().Episodes, func(e *analysis.Episode) string { return e.Ending }))
		}) {
			columns = append(columns, CountOf(Words(ending)).Only("ending", ending).Only("status", string(record.Scored)))
		}
		columns = append(columns, TotalOf("refused calls", "refused_calls", 0))
		b.Grid(columns...).Totals("In all")
		b.Grid(collect(b.Metrics(analysis.Incident), func(kind string) Column { return TotalOf(Words(kind), analysis.Incident+kind, 0) })...).
			Totals("Replies of models that were repaired, retried or nudged")
		b.With(filter(b.Conditions, func(c *Condition) bool {
			return slices.ContainsFunc(c.Entries, func(e *Entry) bool { return e.Has(analysis.CutShort) || len(e.Scored().Episodes) < len(e.Episodes) })
		})).Grid(columns...).Table("Conditions with an episode that is unscored or was cut short")
	},
}

// unscored counts the episodes that no mean includes. The column of quitters appears only if there are any.
func (b *Builder) unscored() []Column {
	columns := []Column{CountOf("errors").Only("status", string(record.Failed)), CountOf("skipped").Only("status", string(record.Skipped))}
	if slices.ContainsFunc(b.Entries(), hasUnfinished) {
		columns = append(columns, CountOf("unfinished").Only("status", string(record.Unfinished)))
	}
	return columns
}

func hasUnfinished(e *Entry) bool {
	return slices.ContainsFunc(e.Episodes, func(e *analysis.Episode) bool { return e.Status == record.Unfinished })
}
