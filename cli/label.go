package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"luca/internal/filter"
	"luca/internal/plain"
	"luca/internal/store"
	"luca/record"
)

const maxLabel = 100

func newLabel() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "label [AGENT [LABEL]]",
		Short: "List the stored agents' labels, or give an agent another",
		Long: `Give a stored agent the name by which reports, comparisons, filters and pages know it.
No id changes, so nothing is played again. AGENT is its present label or its name, and
the other flags pick among agents of one name. An empty LABEL takes a given one away.
Without LABEL, the command lists the agents.`,
		Example: `  luca label
  luca label anthropic/MODEL thinker --reasoning-effort high
  luca label thinker "MODEL (high)"`,
		Args: cobra.MaximumNArgs(2),
	}
	selected := addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		open := store.Read
		if len(args) == 2 {
			open = store.Open
		}
		db, picked, err := selected.openWith(open)
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, db.Close()) }()
		groups, err := pickGroups(db, picked, args)
		if err != nil {
			return err
		}
		if len(args) == 2 {
			return relabel(cmd, db, groups, strings.TrimSpace(args[1]))
		}
		_, err = fmt.Fprint(cmd.OutOrStdout(), listAgents(groups))
		if len(args) == 1 {
			cmd.PrintErrln("Nothing has changed: to label an agent, give both AGENT and LABEL.")
		}
		return err
	}
	return cmd
}

// pickGroups finds the groups of the picked episodes, and of the agent that args may name.
func pickGroups(db *store.DB, picked store.Filter, args []string) (groups []*record.Group, err error) {
	for s, err := range db.Summaries(picked) {
		if err != nil {
			return nil, err
		}
		if (groups == nil || groups[len(groups)-1] != s.Group) && (len(args) == 0 || filter.HasAgent(s.Group, args[:1])) {
			groups = append(groups, s.Group)
		}
	}
	if groups == nil {
		return nil, errors.New("no stored agent matches: `luca label` lists them")
	}
	if len(args) > 0 && slices.ContainsFunc(groups, func(g *record.Group) bool { return g.Label() == args[0] }) {
		groups = slices.DeleteFunc(groups, func(g *record.Group) bool { return g.Label() != args[0] })
	}
	return groups, nil
}

func listAgents(groups []*record.Group) string {
	lines := map[string]bool{}
	for _, g := range groups {
		words := []string{g.Agent}
		for _, name := range slices.Sorted(maps.Keys(g.AgentSettings)) {
			words = append(words, name+"="+g.AgentSettings[name])
		}
		lines[g.Label()+"\t"+plain.OneLine(strings.Join(words, " "))+"\n"] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(lines)), "")
}

func relabel(cmd *cobra.Command, db *store.DB, groups []*record.Group, label string) error {
	if label != plain.OneLine(label) || utf8.RuneCountInString(label) > maxLabel {
		return fmt.Errorf("a label must be one line of at most %d printable characters", maxLabel)
	}
	labels, agents := map[string]string{}, map[string]string{} // the latter by world
	for _, g := range groups {
		if cmp.Or(agents[g.World], g.AgentKey()) != g.AgentKey() {
			return fmt.Errorf("several agents match: give one's whole label, or pick it with a flag\n%s", strings.TrimSpace(listAgents(groups)))
		}
		labels[g.AgentKey()], agents[g.World] = label, g.AgentKey()
	}
	all, err := db.Groups()
	if err != nil {
		return err
	}
	for _, g := range all {
		if _, own := labels[g.AgentKey()]; !own && agents[g.World] != "" && g.Label() == label {
			return fmt.Errorf("another agent is called %s, and a label cannot pool two agents' episodes", label)
		}
	}
	if err := db.SetLabels(labels); err != nil {
		return err
	}
	if all, err = db.Groups(); err != nil {
		return err
	}
	now := all[slices.IndexFunc(all, func(g *record.Group) bool { return g.Key() == groups[0].Key() })]
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s is now %s\n", groups[0].Label(), now.Label())
	return err
}
