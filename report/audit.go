package report

import (
	"fmt"
	"maps"
	"slices"

	"luca/audit"
	"luca/record"
	"luca/report/analysis"
	"luca/report/document"
	"luca/world"
)

var audits = Section{
	ID: "audit", Title: "Audit", Command: "luca audit",
	Intro: "Where score was lost. The design gap is the reference's score less its score from the agent's experiments; " +
		"the inference gap is that second score less the agent's own.",
	Build: func(all *Builder) {
		b, notes := all.audited()
		for _, score := range b.auditedScores() {
			agent, reader, reference := analysis.AuditAgent+score, analysis.AuditReader+score, analysis.AuditReference+score
			b.Grid(MeanOf("design gap", score+"_"+analysis.DesignGap, 3), MeanOf("inference gap", score+"_"+analysis.InferenceGap, 3),
				briefMean("own score", agent), briefMean("reader", reader), briefMean("reference", reference)).
				Table("Gaps in "+Words(score), append([]string{"Gaps are paired by seed. Reader is the reference's score from the agent's experiments.", audit.Caveat(b.Name)}, notes...)...).
				Draw(Plot{Name: "audit " + score, Caption: "Score lost in " + Words(score) + ", by the choice of experiments and in reading them.",
					Axis: Words(score) + " score lost", Columns: []int{0, 1}, Signed: true})
		}
		b.Grid(MeanOf("bits gained", analysis.GainedBits, 2), MeanOf("most bits expected", analysis.BestBits, 2)).
			Table("Information from each measurement", "The second is the most that the reference's planner expected from any experiment at that point. "+
				"Early measurements teach most, so both means are higher for an agent that stops early.")

		verdicts, meanings := []Column{ChancesOf("answers", analysis.Verdict+record.Supported)}, "Counts of episodes."
		for _, name := range analysis.Verdicts {
			verdicts = append(verdicts, TotalOf(Words(name), analysis.Verdict+name, 0))
			meanings += fmt.Sprintf(" “%s”: %s", Words(name), record.Verdict{Name: name}.Meaning())
		}
		b.Grid(verdicts...).Table("Verdicts", meanings)
		var failures []Column
		for _, mode := range b.Metrics(analysis.Failure) {
			failures = append(failures, TotalOf(Words(mode), analysis.Failure+mode, 0), ChancesOf("chances of "+Words(mode), analysis.Failure+mode))
		}
		b.Grid(failures...).Table("Failure modes", "Counts of episodes, each beside the number in which it could have occurred.")
	},
}

func briefMean(title, metric string) Column {
	return Column{title, func(e *Entry) document.Cell { return brief(document.Mean(e.Sample(metric), 3)) }}
}

func (b *Builder) auditedScores() []string {
	return slices.SortedStableFunc(slices.Values(b.Metrics(analysis.AuditAgent)), func(x, y string) int {
		return slices.Index(b.ScoreNames(), x) - slices.Index(b.ScoreNames(), y)
	})
}

// audited keeps the episodes that the latest reference has audited, with notes if any are out of date.
func (b *Builder) audited() (_ *Builder, notes []string) {
	versions := map[float64]bool{}
	for _, e := range b.Entries() {
		read := e.Reader(analysis.AuditVersion)
		for _, episode := range e.Episodes {
			if version, has := read(episode); has {
				versions[version] = true
			}
		}
	}
	if len(versions) == 0 {
		return b.With(nil), nil
	}
	latest := slices.Max(slices.Collect(maps.Keys(versions)))
	if reference, _ := audit.ReferenceOf(b.Name); len(versions) > 1 {
		notes = []string{"Audits by an earlier version of the reference are left out: `luca audit` renews them."}
	} else if latest < float64(reference.Version()) {
		notes = []string{"These audits are by an earlier version of the reference: `luca audit` renews them."}
	}
	parts := collect(b.Conditions, func(c *Condition) *Condition {
		part := *c
		part.Entries = nil
		for _, e := range c.Entries {
			if pool := e.Only(analysis.AuditVersion, world.FormatNumber(latest)); len(pool.Episodes) > 0 {
				part.add(pool)
			}
		}
		return &part
	})
	return b.With(filter(parts, func(c *Condition) bool { return len(c.Entries) > 0 })), notes
}
