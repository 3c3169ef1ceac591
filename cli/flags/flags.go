// Package flags holds what the shared commands and a world's own have in common.
package flags

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// Settings holds a flag for each setting of the given worlds.
type Settings struct {
	List   []world.Setting
	values map[string]*[]string
}

// AddSettings adds a flag for each setting of the given worlds.
func AddSettings(cmd *cobra.Command, worlds ...world.World) *Settings {
	f := &Settings{values: map[string]*[]string{}}
	for _, w := range worlds {
		for _, s := range w.About().Settings {
			if len(worlds) > 1 {
				s.Help = w.About().Name + ": " + s.Help
			}
			if f.values[s.Name] == nil {
				f.List, f.values[s.Name] = append(f.List, s), AddSetting(cmd, s)
			} else {
				cmd.Flags().Lookup(Name(s.Name)).Usage += "\n" + usage(s)
			}
		}
	}
	return f
}

// Name spells a setting's name as a flag.
func Name(setting string) string { return strings.ReplaceAll(setting, "_", "-") }

func usage(s world.Setting) string {
	if s.Choices == nil {
		return s.Help
	}
	return s.Help + ": " + strings.Join(s.Choices, ", ")
}

// AddSetting adds one setting's flag, which takes a comma list.
func AddSetting(cmd *cobra.Command, s world.Setting) *[]string {
	name := Name(s.Name)
	values := cmd.Flags().StringSlice(name, nil, usage(s))
	if slices.Equal(s.Choices, []string{"false", "true"}) {
		cmd.Flags().Lookup(name).NoOptDefVal = "true"
	}
	cmd.Flags().SortFlags = false
	return values
}

// Grid returns the values that were given.
func (f *Settings) Grid() world.Grid {
	grid := world.Grid{}
	for _, s := range f.List {
		if values := *f.values[s.Name]; values != nil && s.Set {
			grid[s.Name] = []string{strings.Join(values, ",")}
		} else if values != nil {
			grid[s.Name] = values
		}
	}
	return grid
}

// single returns the values that were given, where a list has no meaning.
func (f *Settings) single() (world.Settings, error) {
	settings := world.Settings{}
	for name, values := range f.Grid() {
		if len(values) != 1 {
			return nil, fmt.Errorf("%s takes one value here, not %d", name, len(values))
		}
		settings[name] = values[0]
	}
	return settings, nil
}

// AddSeeds adds --seeds, which also answers to --seed.
func AddSeeds(cmd *cobra.Command, help string) *string {
	seeds := cmd.Flags().String("seeds", "", help)
	cmd.Flags().StringVar(seeds, "seed", "", "")
	cmd.Flags().Lookup("seed").Hidden = true
	return seeds
}

// Instance names one instance of one of the given worlds.
type Instance struct {
	*Settings
	cmd         *cobra.Command
	Seed        int64
	file, split string
}

// AddInstance adds --seed, --file, --split and the worlds' settings.
func AddInstance(cmd *cobra.Command, worlds ...world.World) *Instance {
	f := &Instance{cmd: cmd}
	cmd.Flags().Int64Var(&f.Seed, "seed", 0, "the seed")
	cmd.Flags().StringVar(&f.file, "file", "", "an instance's `file`, in the world's own format")
	cmd.Flags().StringVar(&f.split, "split", episode.Split.Default, episode.Split.Help+": test, train")
	f.Settings = AddSettings(cmd, worlds...)
	return f
}

// Env configures the world as the flags say.
func (f *Instance) Env(w world.World) (*episode.Env, error) {
	if f.Seed < 0 || f.Seed > record.MaxSeed {
		return nil, fmt.Errorf("the seed must be from 0 to %d", int64(record.MaxSeed))
	}
	if f.file != "" && f.cmd.Flags().Changed("seed") && !w.About().SeededFiles {
		return nil, errors.New("a file is one fixed instance, so --seed does not apply")
	}
	settings, err := f.single()
	if err != nil {
		return nil, err
	}
	key, err := Secret()
	if err != nil {
		return nil, err
	}
	return episode.LoadEnv(w, settings, f.file, f.split, key)
}

// EndOnInterrupt lets a signal end at once a command that has nothing to save.
func EndOnInterrupt(*cobra.Command, []string) { signal.Reset(os.Interrupt, syscall.SIGTERM) }

// Secret reads LUCA_SECRET, which keys every draw of a private test set.
func Secret() (episode.Secret, error) { return episode.NewSecret(os.Getenv("LUCA_SECRET")) }
