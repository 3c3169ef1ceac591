package report

import (
	"slices"
	"strings"

	"luca/internal/plain"
	"luca/world"
)

const (
	maxValue = 32
	maxName  = 44
	// maxSpelt is the most settings that may vary before titles leave out their defaults.
	maxSpelt = 3
)

// A naming tells some conditions apart in as few words as it can.
type naming struct {
	scope   string // what they share
	varying []world.Setting
}

// name prepares titles for conditions, leaving out a facet that a table or figure itself spans.
func (s *results) name(conditions []*Condition, without string) (n naming) {
	var shared, defaults []string
	n.scope = plain.OneLine(s.Name) + " world"
	for i, f := range s.facets {
		if len(conditions) == 0 || slices.Contains(conditions[0].tiedTo(without), f.Name) {
			continue
		}
		value := conditions[0].values[f.Name]
		if slices.ContainsFunc(conditions, func(c *Condition) bool { return c.values[f.Name] != value }) {
			n.varying = append(n.varying, f)
			if f.Sweep == nil && f.Default != "" {
				defaults = append(defaults, spell(f.Name, f.Default))
			}
		} else if f.Name == "world_version" {
			n.scope += " v" + value
		} else if f.Sweep != nil || !isDefault(f, value) || i == 0 && slices.Contains(f.Choices, value) { // a world's first setting is its weightiest
			shared = append(shared, spell(f.Name, value))
		}
	}
	if shared != nil {
		n.scope += ": " + strings.Join(shared, ", ")
	}
	if len(n.varying) > maxSpelt && defaults != nil {
		n.scope += "; unless stated, " + strings.Join(defaults, ", ")
	}
	return n
}

func (n naming) title(c *Condition) string {
	var words []string
	for _, f := range n.varying {
		switch value := c.values[f.Name]; {
		case f.Sweep != nil && slices.Contains(f.Choices, value):
			words = append(words, value)
		case value == unset && len(n.varying) > 1:
		case f.Sweep != nil || len(n.varying) <= maxSpelt || !isDefault(f, value):
			words = append(words, spell(f.Name, c.value(f.Name)))
		}
	}
	if c.prompt != "" {
		words = append(words, spell("prompt", c.prompt))
	}
	if words == nil && n.varying != nil {
		return "defaults"
	}
	return strings.Join(words, ", ")
}

// Titles says what some conditions share, and gives each a title that sets it
// apart. It leaves out a setting that a table or figure itself spans, if one is named.
func (b *Builder) Titles(conditions []*Condition, without string) (scope string, titles []string) {
	names := b.name(conditions, without)
	return names.scope, collect(conditions, names.title)
}

func spell(name, value string) string { return plain.OneLine(name + "=" + value) }

// Words turns a metric's name into a heading.
func Words(name string) string { return plain.OneLine(world.Words(name)) }
