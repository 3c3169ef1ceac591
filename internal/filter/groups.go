package filter

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"luca/agent/llm"
	"luca/episode"
	"luca/record"
	"luca/world"
)

// The fields that any group has.
const (
	World = "world"
	Agent = "agent" // its label, or the name that it was stored under
)

// Unset is the value of an agent's setting that was left alone.
const Unset = llm.Unset

// Options lists the options of a model that a record keeps.
func Options() []llm.Option {
	return slices.DeleteFunc(slices.Clone(llm.Options), func(o llm.Option) bool { return !o.Play })
}

// Names lists the fields that pick groups, in the order in which to offer them.
func Names() []string {
	names := []string{World, Agent}
	for _, w := range world.All() {
		for _, s := range w.About().Settings {
			if !slices.Contains(names, s.Name) {
				names = append(names, s.Name)
			}
		}
	}
	names = append(names, episode.Split.Name)
	for _, option := range Options() {
		names = append(names, option.Name)
	}
	return names
}

// Values gives, for each of Names that a group has, a value that picks it.
func Values(g *record.Group) map[string]string {
	values := g.AllSettings()
	for _, option := range Options() {
		if value, given := g.AgentSettings[option.Name]; given {
			values[option.Name] = value
		}
	}
	values[World], values[Agent], values[episode.Split.Name], values["budget"] = g.World, g.Label(), g.Split, strconv.Itoa(g.Budget)
	return values
}

func (f *Filter) parseGroups(query url.Values) error {
	anyOf := func(values []string, of func(*record.Group) string) {
		if values != nil {
			f.groups = append(f.groups, func(g *record.Group) bool { return slices.Contains(values, of(g)) })
		}
	}
	worlds, errWorld := canonical(world.Setting{Name: World, Choices: world.Names()}, query[World])
	splits, errSplit := canonical(episode.Split, query[episode.Split.Name])
	if err := cmp.Or(errWorld, errSplit); err != nil {
		return err
	}
	anyOf(worlds, func(g *record.Group) string { return g.World })
	anyOf(splits, func(g *record.Group) string { return g.Split })
	anyOf(query[GroupKey], (*record.Group).Key)
	if query[Agent] != nil {
		f.groups = append(f.groups, func(g *record.Group) bool { return HasAgent(g, query[Agent]) })
	}
	for field, values := range query {
		if name, ok := strings.CutPrefix(field, AgentPrefix); ok {
			anyOf(values, func(g *record.Group) string { return cmp.Or(g.AgentSettings[name], Unset) })
		}
	}
	for _, option := range Options() {
		values, err := optionValues(option, query[option.Name])
		if err != nil {
			return err
		}
		anyOf(values, func(g *record.Group) string { return g.AgentSettings[option.Name] })
	}
	for _, name := range Names() {
		if err := f.parseSetting(name, query[name], worlds); err != nil {
			return err
		}
	}
	return nil
}

// HasAgent reports whether any of the names is that of a group's agent. A name
// may hold commas, so each is tried both whole and as a list.
func HasAgent(g *record.Group, names []string) bool {
	return slices.ContainsFunc(slices.Concat(names, split(names)), func(name string) bool {
		return name != "" && (name == g.Label() || name == g.Agent || name == g.GivenLabel)
	})
}

// optionValues spells values as a record keeps them, where one left alone is empty.
func optionValues(option llm.Option, given []string) (values []string, err error) {
	if option.Choices != nil || option.Max > 0 {
		given = split(given)
	}
	for _, value := range given {
		spelt, err := option.Canonical(value)
		if err != nil {
			return nil, err
		}
		if spelt == option.Default || spelt == Unset {
			spelt = ""
		}
		// A page's menu offers a long prompt as a record has it, which must pick that record too.
		values = append(values, option.InIdentity(spelt), value)
	}
	return values, nil
}

// parseSetting lets each world read the values by its own setting of that name.
// A value is bad only if none of the chosen worlds that have the setting can take it.
func (f *Filter) parseSetting(name string, values, chosen []string) error {
	var worlds []world.About
	for _, w := range world.All() {
		if _, err := w.About().Setting(name); err == nil {
			worlds = append(worlds, w.About())
		}
	}
	if values == nil || worlds == nil {
		return nil
	}
	var wanted []string
	for _, value := range values {
		var refusal error
		taken := false
		for _, about := range worlds {
			if chosen != nil && !slices.Contains(chosen, about.Name) {
				continue
			}
			setting, _ := about.Setting(name)
			spelt, err := canonical(setting, []string{value})
			if err == nil {
				wanted, taken = append(wanted, spelt...), true
			}
			refusal = cmp.Or(refusal, err)
		}
		if !taken && refusal != nil {
			return refusal
		}
	}
	f.groups = append(f.groups, func(g *record.Group) bool { return slices.Contains(wanted, Values(g)[name]) })
	return nil
}

// canonical checks values of a setting, which may be comma lists of them.
func canonical(s world.Setting, values []string) (spelt []string, err error) {
	spelt = slices.Clone(values)
	if !s.Set {
		spelt = split(values)
	}
	for i := 0; i < len(spelt) && err == nil; i++ {
		spelt[i], err = s.Canonical(spelt[i])
	}
	return spelt, err
}
