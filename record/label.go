package record

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"luca/internal/plain"
)

// The most characters that a label takes from an agent's name, and from one of its settings.
const (
	maxName  = 44
	maxValue = 20
)

// AgentKey identifies the group's agent, whatever it played.
func (g *Group) AgentKey() string {
	if len(g.AgentSettings) == 0 {
		return Digest(Encode(g.Agent))
	}
	return Digest(Encode([]any{g.Agent, g.AgentSettings}))
}

// Label is what every table, page and filter calls the group's agent. It is
// printable, on one line, and after LabelAgents no other agent of the world has it.
func (g *Group) Label() string {
	switch {
	case g.label != "":
		return g.label
	case g.GivenLabel != "":
		return plain.OneLine(g.GivenLabel)
	}
	return plain.Shorten(g.Agent, maxName)
}

// LabelAgents tells apart the agents of each world that would share a label, by
// adding the settings in which they differ. The store does so for all its groups.
func LabelAgents(groups []*Group) {
	for _, g := range groups {
		g.label = ""
	}
	for _, namesakes := range sharingLabels(groups) {
		differing := map[string]bool{}
		first := namesakes[0].agentTraits()
		for _, g := range namesakes {
			own := g.agentTraits()
			for _, name := range slices.Concat(slices.Collect(maps.Keys(own)), slices.Collect(maps.Keys(first))) {
				differing[name] = differing[name] || own[name] != first[name]
			}
		}
		for _, g := range namesakes {
			var words []string
			for _, name := range slices.Sorted(maps.Keys(differing)) {
				if differing[name] {
					words = append(words, plain.OneLine(name)+"="+plain.Shorten(cmp.Or(g.agentTraits()[name], "default"), maxValue))
				}
			}
			if words != nil {
				g.label = g.Label() + " (" + strings.Join(words, ", ") + ")"
			}
		}
	}
	for _, alike := range sharingLabels(groups) { // as shortening can leave them
		for _, g := range alike {
			g.label = g.Label() + " #" + g.AgentKey()[:6]
		}
	}
}

// agentTraits are the agent's settings, with its name if a given label hides that.
func (g *Group) agentTraits() map[string]string {
	traits := map[string]string{}
	if g.GivenLabel != "" {
		traits["agent"] = g.Agent
	}
	maps.Copy(traits, g.AgentSettings)
	return traits
}

// sharingLabels finds the sets of a world's groups that have one label and several agents.
func sharingLabels(groups []*Group) (sets [][]*Group) {
	byLabel := map[[2]string][]*Group{}
	for _, g := range groups {
		key := [2]string{g.World, g.Label()}
		byLabel[key] = append(byLabel[key], g)
	}
	for _, set := range byLabel {
		if slices.ContainsFunc(set, func(g *Group) bool {
			return g.Agent != set[0].Agent || !maps.Equal(g.AgentSettings, set[0].AgentSettings)
		}) {
			sets = append(sets, set)
		}
	}
	return sets
}
