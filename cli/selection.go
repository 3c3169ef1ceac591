package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"luca/agent/llm"
	"luca/cli/flags"
	"luca/episode"
	"luca/internal/catalog"
	"luca/internal/filter"
	"luca/internal/store"
	"luca/internal/study"
	"luca/internal/studyfile"
	"luca/record"
	"luca/world"
)

// selection holds the flags that pick stored episodes.
type selection struct {
	cmd         *cobra.Command
	db, seeds   *string
	promptFiles *[]string
	studyName   *string
	study       *study.Study // once open, if one was named
	files       *[]string
	fields      map[string]*[]string // of the filter's query
	pairs       map[string]*[]string // NAME=VALUE, by the prefix of their fields
	settings    *flags.Settings
}

var errNoEpisodes = errors.New("no stored episode matches: play some with `luca run`, or widen the filter")

func addSelectionFlags(cmd *cobra.Command) *selection {
	set := cmd.Flags()
	s := &selection{cmd: cmd, db: addDBFlag(cmd), fields: map[string]*[]string{}, pairs: map[string]*[]string{}}
	add := func(field, help string) {
		s.fields[field] = set.StringArray(flags.Name(field), nil, help)
	}
	add(filter.Agent, "only the agent with this `label` or name; can repeat")
	s.studyName = set.String("study", "", "only the episodes of this study `file` or built-in study")
	s.seeds = flags.AddSeeds(cmd, "only these seeds, such as 0-19,42")
	s.files = set.StringArray("file", nil, "only the instance in this `file`; can repeat")
	add(filter.World, "only these `worlds`: "+worldNames())
	add(filter.Status, "only these `statuses`: "+strings.Join(filter.Statuses, ", "))
	add(filter.Ending, "only these `endings`, such as "+record.EndingTurnLimit)
	add(filter.Verdict, "only these `verdicts` of the audit: "+strings.Join(record.VerdictNames(), ", "))
	add(filter.MinScore, "only episodes that earned this `number` or more; SCORE=NUMBER names another score")
	add(filter.MaxScore, "only episodes that earned this `number` or less; SCORE=NUMBER names another score")
	s.pairs[filter.TraitPrefix] = set.StringArray("trait", nil, "only instances with this trait, as `NAME=VALUE`")
	s.fields[episode.Split.Name] = flags.AddSetting(cmd, episode.Split)
	s.settings = flags.AddSettings(cmd, world.All()...)
	for _, option := range filter.Options() {
		add(option.Name, "only models run with this `value`, or \""+filter.Unset+"\"")
		if slices.Contains(option.Choices, "true") {
			set.Lookup(flags.Name(option.Name)).NoOptDefVal = "true"
		}
	}
	s.promptFiles = set.StringArray("system-prompt-file", nil, "only models run with the system prompt in this `file`")
	s.fields[filter.AgentPrefix+"version"] = set.StringArray("agent-version", nil, "only agents run with this `mark`, or \""+filter.Unset+"\"")
	s.pairs[filter.AgentPrefix] = set.StringArray("agent-setting", nil, "only agents with any other setting, as `NAME=VALUE`")
	return s
}

// open checks the flags, then opens the database or export for reading.
func (s *selection) open() (*store.DB, store.Filter, error) {
	return s.openWith(func(path string) (*store.DB, error) {
		db, err := openSource(s.cmd.Context(), path, store.Read)
		if err == nil {
			noteUnattributed(s.cmd, db)
		}
		return db, err
	})
}

func (s *selection) openWith(open func(path string) (*store.DB, error)) (*store.DB, store.Filter, error) {
	query, err := s.query()
	if err != nil {
		return nil, store.Filter{}, err
	}
	picked, err := filter.Parse(query)
	if err != nil {
		return nil, store.Filter{}, err
	}
	if s.cmd.Flags().Changed("study") {
		if s.study, err = s.loadStudy(); err != nil {
			return nil, store.Filter{}, err
		}
	}
	db, err := open(*s.db)
	if err != nil || s.study == nil {
		return db, picked.Store(), err
	}
	if err := s.study.Bind(db); err != nil {
		return nil, store.Filter{}, errors.Join(err, db.Close())
	}
	return db, s.study.Narrow(picked.Store()), nil
}

// warnOfBias says so if episodes are picked by how they went, which makes any mean of them unfair.
func (s *selection) warnOfBias() {
	for _, field := range []string{filter.MinScore, filter.MaxScore, filter.Ending, filter.Verdict} {
		if *s.fields[field] != nil {
			s.cmd.PrintErrf("warning: --%s picks episodes by their outcome, so these figures are not the agents' scores\n", flags.Name(field))
		}
	}
}

// loadStudy takes --seeds in place of the study's own, and --agent for a study that names none, as a run does.
func (s *selection) loadStudy() (*study.Study, error) {
	plan, err := studyfile.Load(*s.studyName, world.Find)
	if err != nil {
		return nil, err
	}
	plan.Seeds, plan.Cap = cmp.Or(*s.seeds, plan.Seeds), study.Cap{}
	if plan.Agents == nil {
		for _, name := range agentNames(*s.fields[filter.Agent]) {
			plan.Agents = append(plan.Agents, study.AgentSpec{Name: name})
		}
	}
	secret, err := flags.Secret()
	if err != nil {
		return nil, err
	}
	return study.New(plan, catalog.Catalog{}, secret)
}

func (s *selection) seedsGiven() bool {
	return s.cmd.Flags().Changed("seeds") || s.cmd.Flags().Changed("seed")
}

func (s *selection) query() (url.Values, error) {
	query := url.Values(s.settings.Grid())
	if s.seedsGiven() {
		query.Set(filter.Seeds, *s.seeds)
	}
	for field, values := range s.fields {
		if *values != nil {
			query[field] = *values
		}
	}
	for prefix, pairs := range s.pairs {
		for _, pair := range *pairs {
			name, value, found := strings.Cut(pair, "=")
			if !found {
				return nil, fmt.Errorf("cannot filter by %.40q: write NAME=VALUE", pair)
			}
			query.Add(prefix+name, value)
		}
	}
	for _, path := range *s.promptFiles {
		prompt, err := studyfile.PromptFile.Canonical(path)
		if err != nil {
			return nil, err
		}
		query.Add(llm.SystemPrompt.Name, prompt)
	}
	for _, path := range *s.files {
		digests, err := fileDigests(path, query[filter.World])
		if err != nil {
			return nil, err
		}
		query[filter.File] = append(query[filter.File], digests...)
	}
	// A form leaves a field empty to ask for any, but a script does so by mistake.
	for field, values := range query {
		if len(values) == 0 || slices.ContainsFunc(values, func(value string) bool { return strings.TrimSpace(value) == "" }) {
			return nil, fmt.Errorf("cannot filter: %s is given no value", field)
		}
	}
	return query, nil
}

// fileDigests names an instance's file as the records of each world that can read it do.
func fileDigests(path string, worlds []string) (digests []string, refusal error) {
	for _, w := range world.All() {
		env, err := episode.LoadEnv(w, nil, path, "", episode.Secret{})
		switch {
		case err == nil:
			digests = append(digests, env.Instance(0).File)
		case slices.Contains(worlds, w.About().Name):
			refusal = err
		default:
			refusal = cmp.Or(refusal, err)
		}
	}
	if digests == nil {
		return nil, refusal
	}
	return digests, nil
}
