package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"luca/agent/llm"
	"luca/cli/flags"
	"luca/episode"
	"luca/internal/study"
	"luca/internal/studyfile"
	"luca/world"
)

// planFlags are the flags that describe a study, or override a study's own values.
type planFlags struct {
	cmd                   *cobra.Command
	agents, files, splits *[]string
	seeds, world, version *string
	shard, climb          *string
	timeLimit             *time.Duration
	settings              *flags.Settings
}

// A textFlag keeps what was typed, to be checked as a study file's value is. Help shows its kind.
type textFlag struct{ kind, text string }

func (f *textFlag) Type() string   { return f.kind }
func (f *textFlag) String() string { return f.text }

func (f *textFlag) Set(text string) error {
	f.text = text
	return nil
}

// A listFlag is a textFlag that can be given more than once.
type listFlag struct {
	textFlag
	texts []string
}

func (f *listFlag) GetSlice() []string       { return f.texts }
func (f *listFlag) Set(text string) error    { return f.Append(text) }
func (f *listFlag) Append(text string) error { return f.Replace(append(f.texts, text)) }
func (f *listFlag) Replace(texts []string) error {
	f.texts = texts
	return nil
}

func addPlanFlags(cmd *cobra.Command) *planFlags {
	set, f := cmd.Flags(), &planFlags{cmd: cmd}
	addValue := func(s world.Setting) *pflag.Flag {
		value := &textFlag{kind: "string"}
		flag := set.VarPF(value, flags.Name(s.Name), "", s.Help)
		switch {
		case slices.Contains(s.Choices, "true"):
			value.kind, flag.NoOptDefVal = "bool", "true"
		case s.Choices != nil:
			flag.Usage += ": " + strings.Join(s.Choices, ", ")
		case s.Max > 0:
			value.kind = "number"
		}
		return flag
	}
	f.agents = set.StringArray("agent", nil, "who plays; can repeat (default: the world's built-in agents)")
	f.version = set.String("agent-version", "", "a mark that keeps these agents' episodes apart from earlier ones")
	f.seeds = flags.AddSeeds(cmd, "seeds, such as 0-19,42 (default 0-19)")
	addValue(studyfile.Repeats)
	f.files = set.StringArray("file", nil, "a `file` to play, in the world's own format; can repeat")
	f.shard = set.String("shard", "", "play part `I/N` of the study, with I from 0, into its own database; slurm takes both from a job array")
	f.climb = set.String("climb", "", "play the values of this `setting` in rising order, and stop an agent once it has clearly fallen behind the reference")
	f.world = set.String("world", "", "the world: "+worldNames())
	f.splits = flags.AddSetting(cmd, episode.Split)
	f.settings = flags.AddSettings(cmd, world.All()...)
	f.timeLimit = set.Duration("time-limit", 0, "how long an outside program may take over one episode, such as 10m")
	addValue(studyfile.Concurrency)
	addValue(studyfile.MaxCost)
	addValue(studyfile.MaxTokens)
	for _, option := range studyfile.ModelOptions {
		flag := addValue(option.Setting)
		if option.Play {
			flag.Value = &listFlag{textFlag: *flag.Value.(*textFlag)}
		}
	}
	return f
}

// given returns a flag's value, if the user gave one.
func (f *planFlags) given(s world.Setting) (string, bool) {
	flag := f.cmd.Flags().Lookup(flags.Name(s.Name))
	return flag.Value.String(), flag.Changed
}

// optionValues returns each value that the user gave one of a model's options.
func (f *planFlags) optionValues(option llm.Option) (texts []string) {
	if list, ok := f.cmd.Flags().Lookup(flags.Name(option.Name)).Value.(*listFlag); ok {
		for _, text := range list.texts {
			texts = append(texts, studyfile.SplitList(option, text)...)
		}
	} else if text, given := f.given(option.Setting); given {
		texts = []string{text}
	}
	return texts
}

func numberFlag[T int | int64 | float64](f *planFlags, s world.Setting, into *T) error {
	if text, given := f.given(s); given {
		return studyfile.Number(s, text, into)
	}
	return nil
}

// plan loads the study that args names, if any, and lays the flags over it.
func (f *planFlags) plan(args []string) (plan study.Plan, err error) {
	if len(args) > 0 {
		if plan, err = studyfile.Load(args[0], func(name string) (world.World, error) { return world.Find(cmp.Or(name, *f.world)) }); err != nil {
			return plan, err
		}
	}
	if *f.files != nil {
		plan.Files, plan.Seeds = *f.files, ""
	}
	if *f.splits != nil {
		plan.Splits = *f.splits
	}
	plan.World, plan.Seeds = cmp.Or(*f.world, plan.World), cmp.Or(*f.seeds, plan.Seeds)
	plan.Climb = cmp.Or(strings.ReplaceAll(*f.climb, "-", "_"), plan.Climb)
	grid := f.settings.Grid()
	w, err := world.Find(plan.World)
	if err != nil {
		return plan, err
	}
	builtin := len(args) > 0 && slices.Contains(studyfile.Builtins(), strings.ToLower(args[0]))
	for _, name := range slices.Sorted(maps.Keys(grid)) {
		if _, err := w.About().Setting(name); err != nil && builtin { // so that one loop can run every built-in study
			f.cmd.PrintErrf("The %s world has no setting %s, so --%s changes nothing here.\n", w.About().Name, name, flags.Name(name))
			continue
		}
		plan.Override(name, grid[name])
	}
	if f.cmd.Flags().Changed("shard") {
		if plan.Shard, err = study.ParseShard(*f.shard, os.Getenv); err != nil {
			return plan, err
		}
	}
	return plan, errors.Join(f.overrideAgents(&plan), numberFlag(f, studyfile.Repeats, &plan.Repeats),
		numberFlag(f, studyfile.MaxCost, &plan.Cap.Cost), numberFlag(f, studyfile.MaxTokens, &plan.Cap.Tokens))
}

func (f *planFlags) overrideAgents(plan *study.Plan) error {
	if *f.agents != nil {
		plan.Pick(agentNames(*f.agents))
	}

	if *f.timeLimit < 0 {
		return fmt.Errorf("--time-limit must be above zero, not %s", *f.timeLimit)
	}
	all := study.AgentSpec{Version: *f.version, TimeLimit: *f.timeLimit}
	err := numberFlag(f, studyfile.Concurrency, &all.Concurrency)
	var models study.AgentSpec
	for _, option := range studyfile.ModelOptions {
		if texts := f.optionValues(option); texts != nil && err == nil {
			err = studyfile.SetOption(&models, option, texts)
		}
	}
	for i, own := range plan.Agents {
		maps.DeleteFunc(own.Options, func(name string, _ []string) bool { return models.Options[name] != nil })
		plan.Agents[i] = all.Over(own)
	}
	all.Options = models.Options
	plan.Shared = all.Over(plan.Shared)
	return err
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
