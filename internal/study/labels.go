package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"luca/agent/llm"
	"luca/episode"
	"luca/internal/store"
	"luca/record"
)

// A label is no part of an agent's identity, unless it is all that tells two agents
// apart. Such an agent is stored under an alias: the label stands for its name,
// and its name is among its settings. Format 1 stored every labelled agent so.
const aliasedName = "agent"

// giveAliases finds the labelled players that only their labels tell from others:
// from a twin in the study, or from the same model at any other endpoint.
func giveAliases(players []Player) error {
	for i := range players {
		p := &players[i]
		twinned := p.twinned || slices.ContainsFunc(players, func(other Player) bool { return p.resembles(other) && other.Label != p.Label })
		if p.Label != "" && (twinned || p.model() != nil && p.model().Settings["endpoint"] != "") {
			p.alias = p.Label
		}
		if slices.ContainsFunc(players[:i], func(other Player) bool {
			return p.resembles(other) && other.Label == p.Label && p.model() != nil && other.model().Endpoint.Name != p.model().Endpoint.Name
		}) {
			return fmt.Errorf("%s is given at two endpoints, whose episodes could not be told apart: give each a label", p.Name)
		}
	}
	return nil
}

func (p *Player) resembles(other Player) bool {
	return other.Name == p.Name && maps.Equal(other.Settings, p.Settings)
}

// group is that of the player's episodes on an environment, under an alias if that is not empty.
func (p *Player) group(env *episode.Env, alias string) *record.Group {
	settings := map[string]string{}
	maps.Copy(settings, p.Settings)
	if p.model() != nil {
		settings["harness"] = llm.Harness(env.Condition.Brief().Tools)
	}
	if alias != "" {
		settings[aliasedName] = p.Name
	}
	return env.Group(cmp.Or(alias, p.Name), settings)
}

// Bind fits the study to a database, before it is run, forecast or looked for
// there. Each labelled agent takes over the episodes that the database has of it,
// and every agent is called what the database will call it.
func (s *Study) Bind(db *store.DB) error {
	stored, err := db.Groups()
	if err != nil {
		return err
	}
	labels, err := db.Labels()
	if err != nil {
		return err
	}
	begun := map[string]bool{} // the groups with paid turns, which may have no record yet
	if err := db.EachTurn(func(at store.Place, _ record.Usage) { begun[at.GroupKey] = true }); err != nil {
		return err
	}
	for i := range s.players {
		if p := &s.players[i]; p.Label != "" {
			if p.alias, err = s.storedAlias(p, stored, begun); err != nil {
				return err
			}
		}
	}
	s.expand()
	s.label(stored, labels)
	return s.prune(db)
}

// storedAlias finds the alias under which a labelled player's episodes are, or are to be, stored.
func (s *Study) storedAlias(p *Player, stored []*record.Group, begun map[string]bool) (string, error) {
	labels := map[string]string{} // of the player's stored selves, by alias
	for _, g := range stored {
		alias := ""
		if g.AgentSettings[aliasedName] == p.Name {
			alias = g.Agent
		}
		if g.AgentKey() == p.group(s.envs[0], alias).AgentKey() {
			labels[alias] = cmp.Or(g.GivenLabel, alias)
		}
	}
	_, known := labels[p.Label]
	if known || slices.ContainsFunc(s.envs, func(env *episode.Env) bool { return begun[p.group(env, p.Label).Key()] }) {
		return p.Label, nil
	}
	unlabelledTwin := slices.ContainsFunc(s.players, func(other Player) bool { return p.resembles(other) && other.Label == "" })
	aliases := slices.Sorted(maps.Keys(labels))
	for _, alias := range aliases {
		if labels[alias] == p.Label && (alias != "" || !unlabelledTwin) {
			return alias, nil
		}
	}
	// An alias may stand for a difference that no record shows. To take it over
	// could give one model another's scores, and to pass it by could pay twice.
	if p.alias == "" && len(aliases) > 0 && aliases[0] != "" {
		was := labels[aliases[0]]
		return "", fmt.Errorf("the database has episodes of %s that only their label, %q, tells from %q. "+
			"If they are one agent, rename it with: luca label %[2]q %[3]q. If they are two, give this one a version", p.Name, was, p.Label)
	}
	return p.alias, nil
}

// label names the study's groups, among the stored ones with their labels.
func (s *Study) label(stored []*record.Group, labels map[string]string) {
	s.relabelled = map[string]relabelling{}
	var all []*record.Group
	for _, c := range s.cells {
		key := c.group.AgentKey()
		if was := cmp.Or(labels[key], c.player.alias); c.player.Label != "" && c.player.Label != was {
			s.relabelled[key] = relabelling{c.player.Name, was, c.player.Label}
		}
		all = append(all, c.group)
	}
	for _, g := range stored {
		all = append(all, new(*g))
	}
	for _, g := range all {
		g.GivenLabel = cmp.Or(s.relabelled[g.AgentKey()].now, labels[g.AgentKey()])
	}
	record.LabelAgents(all)
}

type relabelling struct{ name, was, now string }

// saveLabels stores the labels that the study gives anew.
func (s *Study) saveLabels(db *store.DB, observer Observer) error {
	labels := map[string]string{}
	for key, change := range s.relabelled {
		labels[key] = change.now
		if change.was != "" {
			observer.Warn(change.now, "label", fmt.Sprintf("this is %s, whose episodes were labelled %s and are not played again. "+
				"If it is another agent, put that label back, and give this one a version", change.name, change.was))
		}
	}
	if len(labels) == 0 {
		return nil
	}
	return db.SetLabels(labels)
}
