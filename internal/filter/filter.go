// Package filter picks stored episodes, for the commands and the web pages alike.
package filter

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"luca/internal/store"
	"luca/record"
	"luca/world"
)

// The fields of a query beside Names. A field with several values asks for any
// of them, but for the bounds on scores, which must all hold.
const (
	GroupKey = "group"
	Seeds    = "seeds" // such as 0-19,42; "seed" is the same
	File     = "file"  // a digest
	Status   = "status"
	Ending   = "ending"
	Verdict  = "verdict"
	MinScore = "min_score" // NAME=NUMBER, or a number alone for earned
	MaxScore = "max_score"

	TraitPrefix = "trait." // before a trait's name
	AgentPrefix = "agent." // before the name of any of an agent's settings
)

// Episode is what a filter asks of an episode, beside its group.
type Episode struct {
	record.Instance
	Status  record.Status
	Ending  string
	Score   func(name string) (float64, bool)
	Trait   func(name string) string
	Verdict func(name string) bool // whether its audit gave that verdict
}

// A Filter picks episodes. The zero Filter picks all.
type Filter struct {
	groups   []func(*record.Group) bool
	episodes []func(Episode) bool
	seeds    record.Seeds
	files    []string
}

// Parse reads a query. It passes over empty values, and fields that it does not know.
func Parse(query url.Values) (*Filter, error) {
	given := url.Values{}
	for name, values := range query {
		for _, value := range values {
			if strings.TrimSpace(value) != "" {
				given.Add(name, value)
			}
		}
	}
	f := new(Filter)
	if err := cmp.Or(f.parseGroups(given), f.parseEpisodes(given)); err != nil {
		return nil, fmt.Errorf("cannot filter: %w", err)
	}
	return f, nil
}

func (f *Filter) parseEpisodes(query url.Values) (err error) {
	f.files = query[File]
	if seeds := slices.Concat(query[Seeds], query["seed"]); seeds != nil {
		if f.seeds, err = record.ParseSeeds(strings.Join(seeds, ",")); err != nil {
			return err
		}
	}
	anyOf := func(values []string, has func(e Episode, value string) bool) {
		if values != nil {
			f.episodes = append(f.episodes, func(e Episode) bool {
				return slices.ContainsFunc(values, func(value string) bool { return has(e, value) })
			})
		}
	}
	statuses, errStatus := canonical(world.Setting{Name: Status, Choices: Statuses}, query[Status])
	verdicts, errVerdict := canonical(world.Setting{Name: Verdict, Choices: record.VerdictNames()}, query[Verdict])
	anyOf(statuses, func(e Episode, status string) bool { return string(e.Status) == status })
	anyOf(verdicts, func(e Episode, verdict string) bool { return e.Verdict(verdict) })
	anyOf(split(query[Ending]), func(e Episode, ending string) bool { return strings.EqualFold(e.Ending, ending) })
	for field, values := range query {
		if trait, ok := strings.CutPrefix(field, TraitPrefix); ok {
			anyOf(split(values), func(e Episode, value string) bool { return e.Trait(trait) == value })
		}
	}
	return errors.Join(errStatus, errVerdict, f.parseBounds(query[MinScore], 1), f.parseBounds(query[MaxScore], -1))
}

// Statuses lists the values of Status.
var Statuses = []string{string(record.Scored), string(record.Failed), string(record.Skipped), string(record.Unfinished)}

// parseBounds takes lower bounds with the sign 1, and upper ones with -1. An episode that lacks the score fails both.
func (f *Filter) parseBounds(bounds []string, sign float64) error {
	var known []string
	for _, w := range world.All() {
		known = append(known, w.About().ScoreNames()...)
	}
	for _, text := range split(bounds) {
		name, number, named := strings.Cut(text, "=")
		if !named {
			name, number = world.Earned, text
		}
		bound, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if err != nil || math.IsNaN(bound) {
			return fmt.Errorf("%.40q is no bound on a score: write 0.5, or name the score, as in %s=0.5", text, world.Composite)
		}
		score, err := world.Setting{Name: "score", Choices: slices.Compact(slices.Sorted(slices.Values(known)))}.Canonical(name)
		if err != nil {
			return err
		}
		f.episodes = append(f.episodes, func(e Episode) bool {
			value, has := e.Score(score)
			return has && sign*value >= sign*bound
		})
	}
	return nil
}

// split opens up comma lists.
func split(values []string) (parts []string) {
	for _, value := range values {
		for part := range strings.SplitSeq(value, ",") {
			parts = append(parts, strings.TrimSpace(part))
		}
	}
	return parts
}

// Group reports whether any episode of a group can be picked.
func (f *Filter) Group(g *record.Group) bool {
	return !slices.ContainsFunc(f.groups, func(passes func(*record.Group) bool) bool { return !passes(g) })
}

// Episode reports whether an episode is picked, given that its group can be.
func (f *Filter) Episode(e Episode) bool {
	return (f.seeds == nil || f.seeds.Contains(e.Seed)) && (f.files == nil || slices.Contains(f.files, e.File)) &&
		!slices.ContainsFunc(f.episodes, func(passes func(Episode) bool) bool { return !passes(e) })
}

// Store is the filter as a database takes it.
func (f *Filter) Store() store.Filter {
	filter := store.Filter{Group: f.Group, Seeds: f.seeds, Files: f.files}
	if f.episodes != nil {
		filter.Episode = func(s *record.Summary) bool { return f.Episode(summarised(s)) }
	}
	return filter
}

func summarised(s *record.Summary) Episode {
	return Episode{
		Instance: s.Instance, Status: s.Status, Ending: s.Ending,
		Score: func(name string) (float64, bool) {
			value, has := s.Scores[name]
			return value, has
		},
		Trait: func(name string) string { return s.Traits[name] },
		Verdict: func(name string) bool {
			if s.Audit != nil {
				for _, verdict := range s.Audit.Verdicts {
					if verdict.Name == name {
						return true
					}
				}
			}
			return false
		},
	}
}
