package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"luca/internal/plain"
	"luca/report/analysis"
	"luca/report/document"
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
func (r *Report) Compare(c Comparison) (document.Document, error) {
	d := document.Document{Title: "LUCA comparison"}
	if c.First == c.Second {
		return d, errors.New("the two sides are the same: to compare two versions of one agent, name the setting, as in version=1 version=2")
	}
	out := &output{Section: document.Section{ID: "comparison", Title: "Comparison", Intro: "Means with [95% intervals], on the seeds that both sides have scored."}}
	builders := collect(r.worlds, func(w *results) *Builder { return r.builder(w, out) })
	known := slices.Compact(slices.Sorted(slices.Values(slices.Concat(collect(builders, func(b *Builder) []string { return b.Metrics("") })...))))
	for _, score := range c.Scores {
		if !slices.Contains(known, score) {
			return d, fmt.Errorf("no episode has the score %.40q: choose from %s", score, strings.Join(known, ", "))
		}
	}
	contrasts, total := map[*Builder]*Contrast{}, 0
	for _, b := range builders {
		contrast, err := b.resolve(c.First, c.Second)
		if err != nil {
			return d, err
		} else if contrast == nil {
			continue
		}
		contrasts[b] = contrast
		for _, score := range c.Scores {
			total += len(filter(contrast.Pairs, func(p Pair) bool { return len(p.Difference(score).Values) > 0 }))
		}
	}
	if len(contrasts) == 0 {
		return d, fmt.Errorf("%.80q and %.80q are not two stored agents, nor two stored values of one setting: choose from %s", c.First, c.Second, r.choices())
	} else if total == 0 {
		return d, fmt.Errorf("%.80q and %.80q have no scored seed in common for %s, with all else equal: play both with one `luca run`",
			c.First, c.Second, strings.Join(c.Scores, " or "))
	}
	var tables []document.Table
	for _, b := range filter(builders, func(b *Builder) bool { return contrasts[b] != nil }) {
		for _, score := range c.Scores {
			tables = append(tables, b.contrastTable(*contrasts[b], score, pairColumn{"seeds needed", func(p Pair) document.Cell {
				if differences := p.Difference(score); len(differences.Values) > 0 {
					return document.Number(analysis.SeedsNeeded(differences, c.Detect, total), 0)
				}
				return document.Blank
			}}))
			b.drawContrast("comparison "+score, *contrasts[b], score)
		}
	}
	note, _ := Correct(tables...)
	for _, t := range tables {
		t.Notes = []string{PairedNote + note, fmt.Sprintf("Seeds needed is about how many would detect a true difference of %g, %g%% of the time, at a corrected p below %g.",
			c.Detect, 100*analysis.Power, analysis.Alpha)}
		builders[0].Add(t)
	}
	d.Sections = append(d.Sections, out.Section)
	return d, nil
}

// resolve works out what two sides mean in this world. It returns nil if they mean nothing here.
func (b *Builder) resolve(first, second string) (*Contrast, error) {
	both := func(x, y func(*Entry) bool) bool {
		return slices.ContainsFunc(b.Entries(), x) && slices.ContainsFunc(b.Entries(), y)
	}
	named := func(name string) func(*Entry) bool {
		return func(e *Entry) bool { return e.Label() == name || e.Agent == name }
	}
	if both(named(first), named(second)) {
		return b.acrossAgents(first, second, named(first), named(second), ""), nil
	}

	name, x := cutSetting(first)
	otherName, y := cutSetting(second)
	name = cmp.Or(name, otherName)
	if otherName != "" && otherName != name {
		return nil, nil
	}
	var found []string
	var contrast *Contrast
	for _, f := range b.facets {
		x, y := b.canonical(f.Name, x), b.canonical(f.Name, y)
		has := func(value string) bool {
			return slices.ContainsFunc(b.Conditions, func(c *Condition) bool { return c.has(f.Name, value) })
		}
		if (name == "" || name == f.Name) && x != y && has(x) && has(y) {
			found, contrast = append(found, f.Name), new(b.Across(f.Name, x, y))
			contrast.First, contrast.Second = spell(f.Name, x), spell(f.Name, y)
		}
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%.40q and %.40q are values of %s: name the setting, as in %s=%s", x, y, strings.Join(found, " and "), found[0], x)
	}
	set := func(value string) func(*Entry) bool {
		return func(e *Entry) bool { return cmp.Or(e.AgentSettings[name], unset) == value }
	}
	if found == nil && name != "" && both(set(x), set(y)) {
		return b.acrossAgents(name+"="+x, name+"="+y, set(x), set(y), name), nil
	}
	return contrast, nil
}

func cutSetting(side string) (name, value string) {
	if name, value, named := strings.Cut(side, "="); named {
		return strings.ReplaceAll(strings.TrimLeft(name, "-"), "-", "_"), value
	}
	return "", side
}

// canonical spells a value as the world does, if the world knows it.
func (s *results) canonical(facet, value string) string {
	if spelt, err := s.facet(facet).Canonical(value); err == nil {
		return spelt
	}
	return value
}

// acrossAgents pairs agents within each condition. If a setting of theirs is
// named, it pairs only those that differ in nothing else.
func (b *Builder) acrossAgents(first, second string, isFirst, isSecond func(*Entry) bool, setting string) *Contrast {
	rest := func(e *Entry) string { return e.Agent + keyWithout(e.AgentSettings, setting) }
	c := &Contrast{First: plain.Shorten(first, maxName), Second: plain.Shorten(second, maxName)}
	for _, x := range filter(b.Entries(), isFirst) {
		for _, y := range filter(x.Condition.Entries, isSecond) {
			if x != y && (setting == "" || rest(x) == rest(y)) {
				c.Pairs = append(c.Pairs, Pair{x, y})
			}
		}
	}
	return c
}

// choices lists what could be compared.
func (r *Report) choices() string {
	var choices []string
	for _, s := range r.worlds {
		choices = append(choices, s.agents...)
		for _, f := range s.name(s.conditions, "").varying {
			values := distinct(collect(s.conditions, func(c *Condition) string { return c.values[f.Name] }))
			choices = append(choices, spell(f.Name, strings.Join(values, "|")))
		}
	}
	slices.Sort(choices)
	return strings.Join(slices.Compact(choices), ", ")
}
