package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"luca/record"
	"luca/report/analysis"
	"luca/report/document"
	"luca/world"
)

// A Comparison asks how one thing scores against another.
type Comparison struct {
	// First and Second are two agents, or two values of one setting of the world or
	// of an agent, as NAME=VALUE. A value that only one setting has needs no name.
	// With neither, every option in which agents differ is compared.
	First, Second string
	// Scores are any metrics, or design_gap or inference_gap for that gap in every
	// audited score. None stands for the score that ranks the agents.
	Scores []string
	// Detect is the difference for which to count the seeds needed, or 0 for one that suits each score.
	Detect float64
}

// A question asks what some contrasts do to one score, in one world.
type question struct {
	b         *Builder
	contrasts []Contrast
	score     string
	beside    string // a second score, shown and not tested, or empty
}

// Compare pairs the sides under every condition that they share, and pools over those.
func (r *Report) Compare(c Comparison) (document.Document, error) {
	asked, gaps, err := r.questions(c)
	if err != nil {
		return document.Document{}, err
	}
	var compared []*Entry
	for _, q := range asked {
		for _, contrast := range q.contrasts {
			for _, p := range contrast.Pairs {
				compared = append(compared, p.First, p.Second)
			}
		}
	}
	// An agent's audited episodes are an entry apart from its whole.
	d := newDocument("LUCA comparison", collect(groupBy(compared, func(e *Entry) *record.Group { return e.Group }), func(parts []*Entry) *Entry {
		return slices.MaxFunc(parts, func(a, b *Entry) int { return len(a.Episodes) - len(b.Episodes) })
	}))
	if c.First != "" {
		d.Sections = append(d.Sections, byCondition(asked, c.Detect))
		asked = filter(asked, func(q question) bool { return len(q.contrasts[0].Pairs) > 1 })
	}
	d.Sections = filter(append(d.Sections, pooledEffects(asked), interactions(asked), gapEffects(gaps)), func(s document.Section) bool { return !s.Empty() })
	return d, nil
}

// questions works out what is asked, and what can be asked besides of the audit's gaps.
func (r *Report) questions(c Comparison) (asked, gaps []question, err error) {
	if c.First == c.Second && c.First != "" {
		return nil, nil, errors.New("the two sides are the same: to compare two versions of one agent, name the setting, as in version=1 version=2")
	}
	var known []string
	understood := false
	for _, w := range r.worlds {
		b := r.builder(w, nil)
		audited, _ := b.audited()
		contrasts, err := b.contrasts(c)
		if err != nil {
			return nil, nil, err
		}
		understood, known = understood || len(contrasts) > 0, append(known, b.Metrics("")...)
		// Only audits by one version of the reference can be compared. A side with none is no error.
		auditedContrasts, _ := audited.contrasts(c)
		ofGaps := func(kinds ...string) (questions []question) {
			for _, score := range audited.auditedScores() {
				for _, kind := range kinds {
					questions = append(questions, question{audited, auditedContrasts, score + "_" + kind, ""})
				}
			}
			return questions
		}
		for _, score := range distinct(c.Scores) {
			switch {
			case score == analysis.DesignGap || score == analysis.InferenceGap:
				asked = append(asked, ofGaps(score)...)
			case analysis.IsGap(score):
				asked = append(asked, question{audited, auditedContrasts, score, ""})
			default:
				asked = append(asked, question{b, contrasts, score, ""})
			}
		}
		if len(c.Scores) == 0 {
			asked, gaps = append(asked, b.ofRankings(contrasts)...), append(gaps, ofGaps(analysis.DesignGap, analysis.InferenceGap)...)
		}
	}
	for _, score := range c.Scores {
		isKnown := func(metric string) bool {
			return metric == score || analysis.IsGap(score) && strings.HasSuffix(metric, "_"+score)
		}
		if analysis.IsGap(score) && !slices.ContainsFunc(known, analysis.IsGap) {
			return nil, nil, fmt.Errorf("no episode has a %.40s: `luca audit` adds it", Words(score))
		} else if !slices.ContainsFunc(known, isKnown) {
			return nil, nil, fmt.Errorf("no episode has the score %.40q: choose from %s", score, strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
		}
	}
	asked = answerable(asked)
	switch {
	case c.First == "" && len(asked) == 0:
		err = fmt.Errorf("no two agents with a scored seed in common differ in one option alone: name two sides, from %s", r.choices())
	case !understood:
		err = fmt.Errorf("%.80q and %.80q are not two stored agents, nor two stored values of one setting: choose from %s", c.First, c.Second, r.choices())
	case len(asked) == 0:
		err = fmt.Errorf("%.80q and %.80q have no scored seed in common for %s, with all else equal: play both with one `luca run`",
			c.First, c.Second, cmp.Or(strings.Join(c.Scores, " or "), "any score"))
	}
	return asked, answerable(gaps), err
}

func (b *Builder) contrasts(c Comparison) ([]Contrast, error) {
	if c.First == "" {
		return b.everyOption(), nil
	}
	contrast, err := b.resolve(c.First, c.Second)
	if contrast == nil {
		return nil, err
	}
	return []Contrast{*contrast}, nil
}

// ofRankings asks of each pair the score that ranks it, which is the composite if its sides disagree.
func (b *Builder) ofRankings(contrasts []Contrast) (questions []question) {
	for _, score := range distinct(append(collect(b.Conditions, func(c *Condition) string { return c.Ranking }), world.Composite)) {
		beside, same := b.beside(score)
		if same {
			beside = ""
		}
		questions = append(questions, question{b, collect(contrasts, func(c Contrast) Contrast {
			c.Pairs = filter(c.Pairs, func(p Pair) bool {
				if p.First.Condition.Ranking != p.Second.Condition.Ranking {
					return score == world.Composite
				}
				return score == p.First.Condition.Ranking
			})
			return c
		}), score, beside})
	}
	return questions
}

// answerable keeps the questions, and the contrasts in them, that have a pair with a seed in common.
func answerable(questions []question) []question {
	for i, q := range questions {
		questions[i].contrasts = filter(q.contrasts, func(c Contrast) bool { return len(c.sharing(q.score).Pairs) > 0 })
	}
	return filter(questions, func(q question) bool { return len(q.contrasts) > 0 })
}

// answer builds a section from each question's tables, and corrects all their tests together.
func answer(s document.Section, questions []question, note string, tables func(question) []document.Table) document.Section {
	out := &output{Section: s}
	var all []document.Table
	for _, q := range questions {
		q.b = &Builder{results: q.b.results, Conditions: q.b.Conditions, out: out}
		all = append(all, tables(q)...)
	}
	hasTests := func(t document.Table) bool { return slices.Contains(t.Columns, "p") }
	note += Correct(filter(all, hasTests)...)
	for _, t := range all {
		if hasTests(t) {
			t.Notes = append([]string{note}, t.Notes...)
		}
		out.Add(t)
	}
	return out.Section
}

func byCondition(questions []question, detect float64) document.Section {
	tests := 0
	for _, q := range questions {
		tests += len(q.contrasts[0].sharing(q.score).Pairs)
	}
	s := document.Section{ID: "comparison", Title: "Comparison", Intro: "Means with [95% intervals], on the seeds that both sides have scored."}
	return answer(s, questions, PairedNote, func(q question) []document.Table {
		c := q.contrasts[0]
		delta := cmp.Or(detect, worthDetecting(c.sharing(q.score), q.score))
		more := []pairColumn{{"seeds needed", func(p Pair) document.Cell {
			if differences := p.Difference(q.score); len(differences.Values) > 0 {
				return document.Number(analysis.SeedsNeeded(differences, delta, tests), 0)
			}
			return document.Blank
		}}}
		if q.beside != "" {
			more = append(more, pairColumn{q.beside + " difference", func(p Pair) document.Cell { return brief(document.Mean(p.Difference(q.beside), 3)) }})
		}
		t := q.b.contrastTable(c, q.score, more...)
		t.Notes = []string{fmt.Sprintf("Seeds needed is about how many would detect a true difference of %s, %g%% of the time, at a corrected p below %g.",
			world.FormatNumber(delta), 100*analysis.Power, analysis.Alpha)}
		q.b.drawContrast("comparison "+q.score, c, q.score)
		return []document.Table{t}
	})
}

// worthDetecting is 0.05 of a share. Of a count or an amount it is a tenth of the sides' mean, to two figures.
func worthDetecting(c Contrast, score string) float64 {
	mean, shares := 0.0, true
	for _, p := range c.Pairs {
		for _, side := range []analysis.Sample{p.First.Sample(score), p.Second.Sample(score)} {
			mean, shares = mean+side.Mean().Value/float64(2*len(c.Pairs)), shares && side.IsShare()
		}
	}
	if shares || mean <= 0 {
		return 0.05
	}
	tenth, _ := strconv.ParseFloat(strconv.FormatFloat(mean/10, 'g', 2, 64), 64)
	return tenth
}
