package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"luca/internal/plain"
	"luca/world"
)

// resolve works out what two sides mean in this world. It returns nil if they mean nothing here.
func (b *Builder) resolve(first, second string) (*Contrast, error) {
	both := func(x, y func(*Entry) bool) bool {
		return slices.ContainsFunc(b.Entries(), x) && slices.ContainsFunc(b.Entries(), y)
	}
	named := func(name string) func(*Entry) bool {
		if slices.ContainsFunc(b.Entries(), func(e *Entry) bool { return e.Label() == name }) {
			return func(e *Entry) bool { return e.Label() == name }
		}
		return func(e *Entry) bool { return e.Agent == name }
	}
	if both(named(first), named(second)) {
		return new(b.acrossAgents(first, second, named(first), named(second))), nil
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
	for _, option := range b.options() {
		x, y := b.stored(option, x), b.stored(option, y)
		if (name == "" || name == option) && x != y && !slices.Contains(found, option) && both(withOption(option, x), withOption(option, y)) {
			found, contrast = append(found, option), new(b.acrossOption(option, x, y))
		}
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%.40q and %.40q are values of %s: name the setting, as in %s=%s", x, y, strings.Join(found, " and "), found[0], x)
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

// options names the settings that any agent has.
func (b *Builder) options() []string {
	return b.each(func(e *Entry) []string { return slices.Collect(maps.Keys(e.AgentSettings)) })
}

func (e *Entry) option(name string) string { return cmp.Or(e.AgentSettings[name], unset) }

// stored spells an option's value as agents hold it. A user who asked for none of something has left it unset.
func (b *Builder) stored(option, value string) string {
	if value == "none" && !slices.ContainsFunc(b.Entries(), withOption(option, value)) {
		return unset
	}
	return value
}

func withOption(name, value string) func(*Entry) bool {
	return func(e *Entry) bool { return e.option(name) == value }
}

func valuesOf(entries []*Entry, option string) []string {
	return distinct(collect(entries, func(e *Entry) string { return e.option(option) }))
}

// pairs finds, within each condition, the agents of two sides that are alike enough.
func (b *Builder) pairs(isFirst, isSecond func(*Entry) bool, alike func(x, y *Entry) bool) (pairs []Pair) {
	for _, x := range filter(b.Entries(), isFirst) {
		for _, y := range filter(x.Condition.Entries, isSecond) {
			if x != y && alike(x, y) {
				pairs = append(pairs, Pair{x, y})
			}
		}
	}
	return pairs
}

// acrossAgents holds fixed each option that varies within one side and that the
// other takes too. So two models meet at equal efforts, and each effort meets a baseline.
func (b *Builder) acrossAgents(first, second string, isFirst, isSecond func(*Entry) bool) Contrast {
	fixed := filter(b.options(), func(option string) bool {
		if option == "version" || option == "builtin" { // one agent's versions have nothing to do with another's
			return false
		}
		x, y := valuesOf(filter(b.Entries(), isFirst), option), valuesOf(filter(b.Entries(), isSecond), option)
		shared := slices.ContainsFunc(x, func(value string) bool { return value != unset && slices.Contains(y, value) })
		return shared || len(x) > 1 && len(y) > 1 && slices.Contains(x, unset) && slices.Contains(y, unset)
	})
	return Contrast{First: plain.Shorten(first, maxName), Second: plain.Shorten(second, maxName), Pairs: b.pairs(isFirst, isSecond, func(x, y *Entry) bool {
		return !slices.ContainsFunc(fixed, func(option string) bool { return x.option(option) != y.option(option) })
	})}
}

// acrossOption pairs agents that differ in one option and nothing else.
func (b *Builder) acrossOption(option, first, second string) Contrast {
	return Contrast{
		First: spell(option, plain.Shorten(first, maxValue)), Second: spell(option, plain.Shorten(second, maxValue)), option: option,
		Pairs: b.pairs(withOption(option, first), withOption(option, second), func(x, y *Entry) bool {
			return x.Agent == y.Agent && keyWithout(x.AgentSettings, option) == keyWithout(y.AgentSettings, option)
		}),
	}
}

// degrees puts the usual words for an amount in order, so that more is set against less.
var degrees = world.Setting{Choices: []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}}

// everyOption contrasts every two values of each option, where some agents differ in it alone.
func (b *Builder) everyOption() (contrasts []Contrast) {
	for _, option := range b.options() {
		values := slices.SortedFunc(slices.Values(valuesOf(b.Entries(), option)), func(x, y string) int { return CompareValues(degrees, x, y) })
		for i, less := range values {
			for _, more := range values[i+1:] {
				contrasts = append(contrasts, b.acrossOption(option, more, less))
			}
		}
	}
	return filter(contrasts, func(c Contrast) bool { return len(c.Pairs) > 0 })
}

// choices lists what could be compared.
func (r *Report) choices() string {
	var choices []string
	for _, s := range r.worlds {
		b := r.builder(s, nil)
		choices = append(choices, distinct(collect(b.Entries(), func(e *Entry) string { return plain.OneLine(cmp.Or(e.GivenLabel, e.Agent)) }))...)
		for _, c := range b.everyOption() {
			choices = append(choices, spell(c.option, strings.Join(valuesOf(b.Entries(), c.option), "|")))
		}
		for _, f := range s.name(s.conditions, "").varying {
			values := distinct(collect(s.conditions, func(c *Condition) string { return c.values[f.Name] }))
			choices = append(choices, spell(f.Name, strings.Join(values, "|")))
		}
	}
	slices.Sort(choices)
	return strings.Join(slices.Compact(choices), ", ")
}
