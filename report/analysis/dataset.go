package analysis

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"luca/record"
)

// The metrics that a dataset adds to an episode's own scores and measures.
const (
	Tokens          = "tokens" // input and output together
	InputTokens     = "input_tokens"
	CachedTokens    = "cache_read_tokens"
	OutputTokens    = "output_tokens"
	ReasoningTokens = "reasoning_tokens"
	Cost            = "cost"
	Unpriced        = "unpriced"  // 1 if an episode's tokens are known and their cost is not
	Uncounted       = "uncounted" // 1 if its provider left out any count of tokens
	CutShort        = "cut_short" // 1 if a crash, a refusal or a limit ended a scored episode
	AuditVersion    = "audit_version"
	GainedBits      = "gained_bits"
	BestBits        = "best_bits"

	// These go before a score's name, for its three values in the audit.
	AuditAgent     = "audit_agent_"
	AuditReader    = "audit_reader_"
	AuditReference = "audit_reference_"
	// These go after a score's name and an underscore.
	DesignGap    = "design_gap"
	InferenceGap = "inference_gap"
	// These go before the name of a verdict or a failure mode, for 1 if it applies and 0 if not.
	Verdict = "verdict_"
	Failure = "failure_"
	// Incident goes before a kind of incident, for their number.
	Incident = "incident_"
)

// Verdicts lists the audit's verdicts on a diagnosis, from the best.
var Verdicts = record.VerdictNames()

// A Dataset holds the numbers of many episodes, in about half a kilobyte each.
// The zero Dataset is empty. Any number of goroutines may read it and its
// pools, but none while Add runs.
type Dataset struct {
	Pools []*Pool // in the order first seen
	byKey map[string]*Pool
	last  *Pool
	words map[string]string
}

// Collect reads summaries into a new dataset.
func Collect(summaries iter.Seq2[*record.Summary, error]) (*Dataset, error) {
	d := new(Dataset)
	for s, err := range summaries {
		if err != nil {
			return nil, err
		}
		d.Add(s)
	}
	return d, nil
}

// Add takes summaries in any order. One that it has seen replaces its earlier self.
func (d *Dataset) Add(s *record.Summary) {
	p := d.pool(s.Group)
	e := &Episode{ID: s.ID, Instance: s.Instance, Repeat: s.Repeat, Status: s.Status, Ending: s.Ending, Started: s.Meta.Started}
	e.Status, e.Ending = record.Status(d.word(string(e.Status))), d.word(e.Ending)
	known := len(p.metrics)
	e.values = slices.Repeat([]float64{math.NaN()}, known)
	visitMetrics(s, func(name string, value float64) { e.values = place(e.values, p.metrics, name, value, math.NaN()) })
	if len(p.metrics) > known {
		for name := range s.Measures {
			p.measures[name] = true
		}
	}
	for name, value := range s.Traits {
		e.traits = place(e.traits, p.traits, name, d.word(value), "")
	}
	if n := len(p.Episodes); n == 0 || compareEpisodes(p.Episodes[n-1], e) < 0 { // as the store yields them
		p.Episodes = append(p.Episodes, e)
	} else if at, found := slices.BinarySearchFunc(p.Episodes, e, compareEpisodes); found {
		p.Episodes[at] = e
	} else {
		p.Episodes = slices.Insert(p.Episodes, at, e)
	}
}

// word returns the one copy of a text that many episodes have.
func (d *Dataset) word(text string) string {
	if kept, known := d.words[text]; known {
		return kept
	}
	d.words[text] = text
	return text
}

func (d *Dataset) pool(g *record.Group) *Pool {
	if d.last != nil && d.last.Group == g {
		return d.last
	}
	if d.byKey == nil {
		d.byKey, d.words = map[string]*Pool{}, map[string]string{}
	}
	key := g.Key()
	if d.byKey[key] == nil {
		d.byKey[key] = &Pool{Group: g, key: key, metrics: map[string]int{}, traits: map[string]int{}, measures: map[string]bool{}}
		d.Pools = append(d.Pools, d.byKey[key])
	}
	d.last = d.byKey[key]
	return d.last
}

// place puts a value in its name's column of a row, adding the column if it is new.
func place[V any](row []V, columns map[string]int, name string, value, absent V) []V {
	column, known := columns[name]
	if !known {
		column = len(columns)
		columns[name] = column
	}
	for len(row) <= column {
		row = append(row, absent)
	}
	row[column] = value
	return row
}

func visitMetrics(s *record.Summary, visit func(name string, value float64)) {
	for _, numbers := range []map[string]float64{s.Measures, s.Scores} {
		for name, value := range numbers {
			visit(name, value)
		}
	}
	if s.Status == record.Scored && s.Ending != record.EndingFinished && s.Ending != record.EndingStopped {
		visit(CutShort, 1)
	}
	if usage := s.Meta.Usage; usage != nil {
		visit(Tokens, float64(usage.Tokens()))
		visit(InputTokens, float64(usage.Input))
		visit(CachedTokens, float64(usage.CacheRead))
		visit(OutputTokens, float64(usage.Output))
		visit(ReasoningTokens, float64(usage.Reasoning))
		if usage.Cost != nil {
			visit(Cost, *usage.Cost)
		}
		visit(Unpriced, indicator(usage.Cost == nil && usage.Tokens() > 0))
	} else if s.Meta.Estimate != nil {
		visit(Uncounted, 1)
	}
	for kind, count := range s.Meta.Incidents {
		visit(Incident+kind, float64(count))
	}
	if s.Audit != nil {
		visitAudit(s.Audit, visit)
	}
}

func visitAudit(audit *record.Audit, visit func(name string, value float64)) {
	visit(AuditVersion, float64(audit.Version))
	if audit.Gain != nil && audit.Best != nil {
		visit(GainedBits, *audit.Gain)
		visit(BestBits, *audit.Best)
	}
	for score, gap := range audit.Gaps {
		visit(score+"_"+DesignGap, gap.Design())
		visit(score+"_"+InferenceGap, gap.Inference())
		visit(AuditAgent+score, gap.Agent)
		visit(AuditReader+score, gap.Reader)
		visit(AuditReference+score, gap.Reference)
	}
	for _, given := range audit.Verdicts {
		for _, verdict := range Verdicts {
			visit(Verdict+verdict, indicator(verdict == given.Name))
		}
	}
	for mode, occurred := range audit.Failures {
		visit(Failure+mode, indicator(occurred))
	}
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func compareInstances(a, b record.Instance) int {
	return cmp.Or(cmp.Compare(a.Seed, b.Seed), strings.Compare(a.File, b.File))
}

func compareEpisodes(a, b *Episode) int {
	return cmp.Or(compareInstances(a.Instance, b.Instance), cmp.Compare(a.Repeat, b.Repeat), strings.Compare(a.ID, b.ID))
}
