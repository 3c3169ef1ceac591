package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/episode"
	"luca/internal/store"
	"luca/record"
	"luca/world"
)

// selection holds the flags that pick stored episodes.
type selection struct {
	db, seeds      *string
	worlds, agents *[]string
	splits, files  *[]string
	settings       *flags.Settings
}

var errNoEpisodes = errors.New("no stored episode matches: play some with `luca run`, or widen the filter")

func addSelectionFlags(cmd *cobra.Command) *selection {
	return &selection{
		db:       addDBFlag(cmd),
		agents:   cmd.Flags().StringArray("agent", nil, "only this agent; can repeat"),
		seeds:    flags.AddSeeds(cmd, "only these seeds, such as 0-19,42"),
		files:    cmd.Flags().StringArray("file", nil, "only this organism `file`; can repeat"),
		worlds:   cmd.Flags().StringSlice("world", nil, "only these worlds: "+worldNames()),
		splits:   flags.AddSetting(cmd, episode.Split),
		settings: flags.AddSettings(cmd, world.All()...),
	}
}

// open checks the flags, then opens the database for reading.
func (s *selection) open() (*store.DB, store.Filter, error) { return s.openWith(store.Read) }

func (s *selection) openWith(open func(path string) (*store.DB, error)) (*store.DB, store.Filter, error) {
	filter, err := s.filter()
	if err != nil {
		return nil, filter, err
	}
	db, err := open(*s.db)
	return db, filter, err
}

func (s *selection) filter() (filter store.Filter, err error) {
	if *s.seeds != "" {
		if filter.Seeds, err = record.ParseSeeds(*s.seeds); err != nil {
			return filter, err
		}
	}
	for _, path := range *s.files {
		env, err := episode.LoadEnv(world.All()[0], nil, path, "", episode.Secret{})
		if err != nil {
			return filter, err
		}
		filter.Files = append(filter.Files, env.Instance(0).File)
	}
	wanted := s.settings.Grid()
	wanted["world"], wanted["split"] = *s.worlds, *s.splits
	worldSetting := world.Setting{Name: "world"}
	for _, w := range world.All() {
		worldSetting.Choices = append(worldSetting.Choices, w.About().Name)
	}
	for _, setting := range append(slices.Clone(s.settings.List), episode.Split, worldSetting) {
		for i, value := range wanted[setting.Name] {
			if wanted[setting.Name][i], err = setting.Canonical(value); err != nil {
				return filter, fmt.Errorf("cannot filter: %w", err)
			}
		}
	}
	// A stored name may hold commas, so each value is also tried whole.
	wanted["agent"] = append(agentNames(*s.agents), *s.agents...)
	filter.Group = func(g *record.Group) bool {
		own := map[string]string{"world": g.World, "split": g.Split, "agent": g.Agent, "budget": strconv.Itoa(g.Budget)}
		settings := g.AllSettings()
		for name, values := range wanted {
			value, ok := own[name]
			if !ok {
				value = settings[name]
			}
			if len(values) > 0 && !slices.Contains(values, value) {
				return false
			}
		}
		return true
	}
	return filter, nil
}
