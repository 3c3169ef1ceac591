package report

import (
	"maps"
	"slices"

	audits "luca/audit"
	"luca/record"
	"luca/report/analysis"
)

var audit = analyser{"audit", "Audit",
	"Where score was lost. The design gap is the Bayesian reference's score less its score from the agent's experiments; " +
		"the inference gap is that second score less the agent's own. " + audits.Caveat("") + " It knows the equations and the prior, which an agent is told of an organism only under --disclose.",
	func(b *builder) {
		conditions, notes := b.audited()
		for _, score := range b.auditedScores() {
			agent, reader, reference := analysis.AuditAgent+score, analysis.AuditReader+score, analysis.AuditReference+score
			b.grid(conditions, gapOf("design gap", reference, reader), gapOf("inference gap", reader, agent),
				meanOf("own score", agent, 3), meanOf("reread", reader, 3), meanOf("reference", reference, 3)).
				table("Gaps in "+words(score), append([]string{"Gaps are paired by seed, with bootstrap intervals. Reread is the reference's score from the agent's experiments. " + tiesNote}, notes...)...).
				draw(plot{name: "audit " + score, caption: "Score lost in " + words(score) + ", by the choice of experiments and in reading them.",
					axis: words(score) + " score lost", columns: []int{0, 1}, signed: true})
		}
		b.grid(conditions, meanOf("bits gained", analysis.GainedBits, 2), meanOf("most bits expected", analysis.BestBits, 2)).
			table("Information from each measurement", "The second is the most that the reference's planner expected from any experiment at that point.")
		verdicts := []column{chancesOf("diagnoses", analysis.Verdict+record.Supported)}
		for _, verdict := range analysis.Verdicts {
			verdicts = append(verdicts, totalOf(words(verdict), analysis.Verdict+verdict, 0))
		}
		b.grid(conditions, verdicts...).table("Verdicts on diagnoses",
			"Counts of episodes. A right diagnosis is supported if the evidence gave the true fault "+decimal(record.Sufficient, 1)+
				" or more, and otherwise lucky; a wrong one ignored such evidence, underused weaker evidence that favoured a better answer, or lacked any.")
		rescue, signal := analysis.Failure+"rescue_without_diagnosis", analysis.Failure+"signal_test_unused"
		b.grid(conditions, totalOf(words("rescue_without_diagnosis"), rescue, 0), chancesOf("of possible", rescue),
			totalOf(words("signal_test_unused"), signal, 0), chancesOf("of tested", signal)).
			table("Failure modes", "Counts of episodes, each beside the number in which it could have occurred.")
	}}

// chancesOf counts the episodes that have a metric at all.
func chancesOf(title, metric string) column {
	return column{title, func(e *entry) Cell {
		if _, episodes := e.pool.Total(metric); episodes > 0 {
			return countCell(episodes)
		}
		return blank
	}}
}

func (s *sheet) auditedScores() []string {
	return slices.SortedStableFunc(slices.Values(s.metricsAfter(analysis.AuditAgent)), func(a, b string) int {
		return slices.Index(s.ScoreNames(), a) - slices.Index(s.ScoreNames(), b)
	})
}

// audited cuts the conditions down to the episodes that the latest reference has audited.
func (s *sheet) audited() (conditions []*condition, notes []string) {
	versions := map[float64]bool{}
	for _, e := range s.entries() {
		read := e.pool.Reader(analysis.AuditVersion)
		for _, episode := range e.pool.Episodes {
			if version, has := read(episode); has {
				versions[version] = true
			}
		}
	}
	if len(versions) == 0 {
		return nil, nil
	} else if len(versions) > 1 {
		notes = []string{"Audits by an earlier version of the reference are left out: `luca audit` renews them."}
	}
	latest := slices.Max(slices.Collect(maps.Keys(versions)))
	for _, c := range s.having(analysis.AuditVersion) {
		part := &condition{values: c.values, prompt: c.prompt}
		for _, e := range c.entries {
			read := e.pool.Reader(analysis.AuditVersion)
			pool := e.pool.Where(func(episode *analysis.Episode) bool {
				version, has := read(episode)
				return has && version == latest
			})
			if len(pool.Episodes) > 0 {
				part.entries = append(part.entries, &entry{pool.Standing(analysis.AuditVersion), pool, e.label})
			}
		}
		conditions = append(conditions, part)
	}
	return conditions, notes
}
