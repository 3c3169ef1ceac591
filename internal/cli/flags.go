package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"luca/internal/catalog"
	"luca/internal/episode"
	"luca/internal/study"
	"luca/record"
	"luca/world"
)

func addDBFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("db", "luca.db", "the database `file`")
}

// settingFlags holds a flag for each setting of the given worlds.
type settingFlags struct {
	settings []world.Setting
	values   map[string]*[]string
}

func addSettingFlags(cmd *cobra.Command, worlds ...world.World) *settingFlags {
	f := &settingFlags{values: map[string]*[]string{}}
	for _, w := range worlds {
		for _, s := range w.About().Settings {
			if f.values[s.Name] == nil {
				f.settings, f.values[s.Name] = append(f.settings, s), addSettingFlag(cmd, s)
			}
		}
	}
	return f
}

func addSettingFlag(cmd *cobra.Command, s world.Setting) *[]string {
	name, help := strings.ReplaceAll(s.Name, "_", "-"), s.Help
	if s.Choices != nil {
		help += ": " + strings.Join(s.Choices, ", ")
	}
	values := cmd.Flags().StringSlice(name, nil, help)
	if slices.Equal(s.Choices, []string{"false", "true"}) {
		cmd.Flags().Lookup(name).NoOptDefVal = "true"
	}
	cmd.Flags().SortFlags = false
	return values
}

// grid returns the values that were given.
func (f *settingFlags) grid() study.Grid {
	grid := study.Grid{}
	for _, s := range f.settings {
		if values := *f.values[s.Name]; values != nil && s.Set {
			grid[s.Name] = []string{strings.Join(values, ",")}
		} else if values != nil {
			grid[s.Name] = values
		}
	}
	return grid
}

// single returns the values that were given, where a list has no meaning.
func (f *settingFlags) single() (world.Settings, error) {
	settings := world.Settings{}
	for name, values := range f.grid() {
		if len(values) != 1 {
			return nil, fmt.Errorf("%s takes one value here, not %d", name, len(values))
		}
		settings[name] = values[0]
	}
	return settings, nil
}

// addSeedsFlag adds --seeds, which also answers to --seed.
func addSeedsFlag(cmd *cobra.Command, help string) *string {
	seeds := cmd.Flags().String("seeds", "", help)
	cmd.Flags().StringVar(seeds, "seed", "", "")
	cmd.Flags().Lookup("seed").Hidden = true
	return seeds
}

func worldNames() string {
	var names []string
	for _, w := range catalog.Worlds() {
		names = append(names, w.About().Name)
	}
	return strings.Join(names, ", ")
}

// agentNames splits comma lists of agents. A command keeps its commas.
func agentNames(values []string) (names []string) {
	for _, value := range values {
		if strings.HasPrefix(value, "exec:") {
			names = append(names, value)
		} else {
			names = append(names, strings.Split(value, ",")...)
		}
	}
	return names
}

// instanceFlags name one instance of one of the given worlds.
type instanceFlags struct {
	*settingFlags
	seed        int64
	file, split string
}

func addInstanceFlags(cmd *cobra.Command, worlds ...world.World) *instanceFlags {
	f := new(instanceFlags)
	cmd.Flags().Int64Var(&f.seed, "seed", 0, "the seed")
	cmd.Flags().StringVar(&f.file, "file", "", "an organism `file`, in place of a seed")
	cmd.Flags().StringVar(&f.split, "split", episode.Split.Default, episode.Split.Help+": test, train")
	cmd.MarkFlagsMutuallyExclusive("seed", "file")
	f.settingFlags = addSettingFlags(cmd, worlds...)
	return f
}

func (f *instanceFlags) stage(w world.World) (*episode.Stage, error) {
	if f.seed < 0 || f.seed > record.MaxSeed {
		return nil, fmt.Errorf("the seed must be from 0 to %d", int64(record.MaxSeed))
	}
	settings, err := f.single()
	if err != nil {
		return nil, err
	}
	key, err := secret()
	if err != nil {
		return nil, err
	}
	return episode.LoadStage(w, settings, f.file, f.split, key)
}
