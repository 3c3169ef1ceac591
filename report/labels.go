package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"luca/record"
	"luca/world"
)

const (
	maxName  = 44
	maxValue = 16
	// maxSpelt is the most settings that may vary before titles leave out their defaults.
	maxSpelt = 3
)

// A naming tells some conditions apart in as few words as it can.
type naming struct {
	scope   string // what they share
	varying []world.Setting
}

// name prepares titles for conditions, leaving out a facet that a table or figure itself spans.
func (s *sheet) name(conditions []*condition, without string) (n naming) {
	var shared, defaults []string
	n.scope = oneLine(s.Name) + " world"
	for i, f := range s.facets {
		if f.Name == without || len(conditions) == 0 {
			continue
		}
		value := conditions[0].values[f.Name]
		if slices.ContainsFunc(conditions, func(c *condition) bool { return c.values[f.Name] != value }) {
			if n.varying = append(n.varying, f); f.Sweep == nil && f.Default != "" {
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

func (n naming) title(c *condition) string {
	var words []string
	for _, f := range n.varying {
		switch value := c.values[f.Name]; {
		case f.Sweep != nil && slices.Contains(f.Choices, value):
			words = append(words, value)
		case f.Sweep != nil || len(n.varying) <= maxSpelt || !isDefault(f, value):
			words = append(words, spell(f.Name, value))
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

func spell(name, value string) string { return oneLine(name + "=" + value) }

// identity is all that sets an agent apart.
func identity(g *record.Group) string {
	if len(g.AgentSettings) == 0 {
		return key(g.Agent)
	}
	return key(g.Agent) + key(g.AgentSettings)
}

// labelAgents gives each distinct agent a label of its own: its name, with the
// settings in which it differs from others of that name.
func labelAgents(entries []*entry) {
	for _, namesakes := range groupBy(entries, func(e *entry) string { return e.Agent }) {
		differing := map[string]bool{}
		for _, e := range namesakes {
			for _, settings := range []map[string]string{e.AgentSettings, namesakes[0].AgentSettings} {
				for name := range settings {
					if e.AgentSettings[name] != namesakes[0].AgentSettings[name] {
						differing[name] = true
					}
				}
			}
		}
		for _, e := range namesakes {
			var words []string
			for _, name := range slices.Sorted(maps.Keys(differing)) {
				words = append(words, spell(name, shorten(cmp.Or(e.AgentSettings[name], unset), maxValue)))
			}
			if e.label = shorten(e.Agent, maxName); words != nil {
				e.label += " (" + shorten(strings.Join(words, ", "), maxName) + ")"
			}
		}
	}
	// Shortening and escaping can make two agents look alike.
	for _, alike := range groupBy(entries, func(e *entry) string { return e.label }) {
		if slices.ContainsFunc(alike, func(e *entry) bool { return identity(e.Group) != identity(alike[0].Group) }) {
			for _, e := range alike {
				e.label += " #" + record.Digest([]byte(identity(e.Group)))[:6]
			}
		}
	}
}

// shorten makes text fit for a label, and cuts out its middle if it is long.
func shorten(text string, limit int) string {
	runes := []rune(oneLine(text))
	if len(runes) > limit {
		runes = slices.Concat(runes[:limit/2], []rune{'…'}, runes[len(runes)-limit/2+1:])
	}
	return string(runes)
}

func oneLine(text string) string { return strings.Join(strings.Fields(Printable(text)), " ") }

// words turns a metric's name into a heading.
func words(name string) string { return oneLine(strings.ReplaceAll(name, "_", " ")) }
