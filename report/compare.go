package report

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"luca/report/analysis"
)

// A Comparison asks how one thing scores against another.
type Comparison struct {
	// First and Second are two agents, or two values of one setting of the world or
	// of an agent, as NAME=VALUE. A value that only one setting has needs no name.
	First, Second string
	Scores        []string // any scores or measures
	Detect        float64  // the difference for which to count the seeds needed
}

// Compare pairs the two sides under every condition that they share, and corrects for all its tests together.
func (r *Report) Compare(c Comparison) (Document, error) {
	if c.First == c.Second {
		return Document{}, errors.New("the two sides are the same: to compare two versions of one agent, name the setting, as in version=1 version=2")
	}
	if err := r.checkMetrics(c.Scores); err != nil {
		return Document{}, err
	}
	contrasts, total, understood := map[*sheet][]contrast{}, 0, false
	for _, s := range r.sheets {
		contrastOn, err := s.resolve(c.First, c.Second)
		if err != nil {
			return Document{}, err
		} else if contrastOn == nil {
			continue
		}
		understood = true
		for _, score := range c.Scores {
			next := contrastOn(score)
			contrasts[s], total = append(contrasts[s], next), total+next.tests()
		}
	}
	if !understood {
		return Document{}, fmt.Errorf("%.80q and %.80q are not two stored agents, nor two stored values of one setting: choose from %s", c.First, c.Second, r.choices())
	} else if total == 0 {
		return Document{}, fmt.Errorf("%.80q and %.80q have no scored seed in common for %s, with all else equal: play both with one `luca run`",
			c.First, c.Second, strings.Join(c.Scores, " or "))
	}

	var tests family
	tables := map[*sheet][]Table{}
	for _, s := range r.sheets {
		for _, next := range contrasts[s] {
			tables[s] = append(tables[s], (&builder{sheet: s}).contrastTable(next, &tests, []string{"seeds needed"}, func(p pair) []Cell {
				return []Cell{numberCell(analysis.SeedsNeeded(p.differences.Values, c.Detect, total), 0)}
			}))
		}
	}
	notes := []string{tests.correct(), fmt.Sprintf("Seeds needed is about how many would detect a true difference of %g, %g%% of the time, at a corrected p below %g.",
		c.Detect, 100*analysis.Power, analysis.Alpha)}
	section, err := r.build(analyser{"comparison", "Comparison", "Means with [95% intervals], on the seeds that both sides have scored.", func(b *builder) {
		for i, t := range tables[b.sheet] {
			t.Notes = notes
			b.add(t)
			b.drawContrast("comparison "+contrasts[b.sheet][i].score, contrasts[b.sheet][i])
		}
	}})
	return Document{Title: "LUCA comparison", Sections: []Section{section}}, err
}

func (r *Report) checkMetrics(metrics []string) error {
	var known []string
	for _, s := range r.sheets {
		known = append(known, s.metricsAfter("")...)
	}
	slices.Sort(known)
	for _, metric := range metrics {
		if !slices.Contains(known, metric) {
			return fmt.Errorf("no episode has the score %.40q: choose from %s", metric, strings.Join(slices.Compact(known), ", "))
		}
	}
	return nil
}

// resolve works out what two sides mean in this world. It returns nil if they mean nothing here.
func (s *sheet) resolve(first, second string) (func(score string) contrast, error) {
	entries := s.entries()
	both := func(a, b func(*entry) bool) bool {
		return slices.ContainsFunc(entries, a) && slices.ContainsFunc(entries, b)
	}
	named := func(name string) func(*entry) bool {
		return func(e *entry) bool { return e.label == name || e.Agent == name }
	}
	if both(named(first), named(second)) {
		return func(score string) contrast {
			return s.acrossAgents(first, second, score, named(first), named(second), "")
		}, nil
	}

	name, a := cutSetting(first)
	otherName, b := cutSetting(second)
	if name = cmp.Or(name, otherName); otherName != "" && otherName != name {
		return nil, nil
	}
	var found []string
	var contrastOn func(string) contrast
	for _, f := range s.facets {
		x, y := s.canonical(f.Name, a), s.canonical(f.Name, b)
		has := func(value string) bool {
			return slices.ContainsFunc(s.conditions, func(c *condition) bool { return c.has(f.Name, value) })
		}
		if (name == "" || name == f.Name) && x != y && has(x) && has(y) {
			found = append(found, f.Name)
			contrastOn = func(score string) contrast {
				c := s.acrossSetting(f.Name, x, y, score)
				c.first, c.second = spell(f.Name, x), spell(f.Name, y)
				return c
			}
		}
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%.40q and %.40q are values of %s: name the setting, as in %s=%s", a, b, strings.Join(found, " and "), found[0], a)
	}
	set := func(value string) func(*entry) bool {
		return func(e *entry) bool { return cmp.Or(e.AgentSettings[name], unset) == value }
	}
	if found == nil && name != "" && both(set(a), set(b)) {
		return func(score string) contrast {
			return s.acrossAgents(name+"="+a, name+"="+b, score, set(a), set(b), name)
		}, nil
	}
	return contrastOn, nil
}

func cutSetting(side string) (name, value string) {
	if name, value, named := strings.Cut(side, "="); named {
		return strings.ReplaceAll(strings.TrimLeft(name, "-"), "-", "_"), value
	}
	return "", side
}

// canonical spells a value as the world does, if the world knows it.
func (s *sheet) canonical(facet, value string) string {
	if spelt, err := s.facet(facet).Canonical(value); err == nil {
		return spelt
	}
	return value
}

// acrossAgents pairs agents within each condition. If a setting of theirs is
// named, it pairs only those that differ in nothing else.
func (s *sheet) acrossAgents(first, second, score string, isFirst, isSecond func(*entry) bool, setting string) contrast {
	rest := func(e *entry) string {
		settings := map[string]string{}
		maps.Copy(settings, e.AgentSettings)
		delete(settings, setting)
		return e.Agent + key(settings)
	}
	c := contrast{first: shorten(first, maxName), second: shorten(second, maxName), score: score}
	for _, in := range s.conditions {
		m := match{first: in, second: in}
		for _, a := range filter(in.entries, isFirst) {
			for _, b := range filter(in.entries, isSecond) {
				if a != b && (setting == "" || rest(a) == rest(b)) {
					m.pair(a.label+" − "+b.label, a, b, score)
				}
			}
		}
		c.keep(m)
	}
	return c
}

// choices lists what could be compared.
func (r *Report) choices() string {
	var choices []string
	for _, s := range r.sheets {
		choices = append(choices, s.agents...)
		for _, f := range s.name(s.conditions, "").varying {
			var values []string
			for _, alike := range groupBy(s.conditions, func(c *condition) string { return c.values[f.Name] }) {
				values = append(values, alike[0].values[f.Name])
			}
			choices = append(choices, spell(f.Name, strings.Join(values, "|")))
		}
	}
	slices.Sort(choices)
	return strings.Join(slices.Compact(choices), ", ")
}
