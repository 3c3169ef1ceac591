// Package episode runs one live episode: it is the single path by which any
// agent's calls reach a world, and it records and replays them.
package episode

import (
	"errors"
	"time"

	"luca/internal/version"
	"luca/record"
	"luca/world"
)

// Split is the setting that picks one of two disjoint streams of seeds.
var Split = world.Setting{Name: "split", Help: "stream of seeds", Default: "test", Choices: []string{"test", "train"}}

// A Stage is a condition with its split and secret fixed: all that it takes to
// turn a seed into an episode. It is safe for concurrent use.
type Stage struct {
	Condition world.Condition
	group     record.Group
	file      string
	key       world.Key
}

// NewStage configures a world. An empty split is the default one, and file may be nil.
func NewStage(w world.World, settings world.Settings, file []byte, split string, secret Secret) (*Stage, error) {
	if split == "" {
		split = Split.Default
	}
	split, err := Split.Canonical(split)
	if err != nil {
		return nil, err
	}
	condition, err := w.Configure(settings, file)
	if err != nil {
		return nil, err
	}
	brief := condition.Brief()
	s := &Stage{Condition: condition, key: secret.key.For(brief.World).For(split), group: record.Group{
		World: brief.World, WorldVersion: w.About().Version, Settings: brief.Settings, Budget: brief.Budget, FromFile: file != nil,
		Split: split, Secret: secret.fingerprint, PromptHash: record.Digest([]byte(brief.Prompt)),
	}}
	if file != nil {
		s.file = record.Digest(condition.File())
		s.key = s.key.For(s.file)
	}
	return s, nil
}

// Group is the group of one agent's episodes on this stage.
func (s *Stage) Group(agent string, agentSettings map[string]string) *record.Group {
	group := s.group
	group.Agent, group.AgentSettings = agent, agentSettings
	return &group
}

// Instance names what a seed draws. A file is the same whatever the seed.
func (s *Stage) Instance(seed int64) record.Instance {
	if s.file != "" {
		return record.Instance{File: s.file}
	}
	return record.Instance{Seed: seed}
}

// Key is what draws a seed's instance. It gives the truth away.
func (s *Stage) Key(seed int64) world.Key { return s.key.For("seed", s.Instance(seed).Seed) }

// Start opens an episode. If its instance is skipped, the episode has already
// ended, and its record gives the reason.
func (s *Stage) Start(id string, group *record.Group, seed int64, repeat int) (*Live, error) {
	key := s.Key(seed)
	l := &Live{brief: s.Condition.Brief(), dice: key.For("dice", int64(repeat)), done: make(chan struct{}), record: s.blank(id, group, seed, repeat)}
	var err error
	if l.referee, err = s.Condition.Open(key); errors.Is(err, world.ErrSkipped) {
		l.close(record.Skipped, record.EndingSkipped, err.Error())
	} else if err != nil {
		return nil, err
	}
	return l, nil
}

// Undrawn is the record of an episode that Start could not open.
func (s *Stage) Undrawn(id string, group *record.Group, seed int64, repeat int, cause error) *record.Record {
	r := s.blank(id, group, seed, repeat)
	r.Status, r.Ending, r.Detail = record.Failed, record.EndingError, cause.Error()
	return &r
}

// blank is an episode's record before its first call.
func (s *Stage) blank(id string, group *record.Group, seed int64, repeat int) record.Record {
	return record.Record{
		Summary: record.Summary{
			ID: id, Group: group, Instance: s.Instance(seed), Repeat: repeat,
			Meta: record.Meta{Program: version.Version, Started: time.Now().UTC()},
		},
		Transcript: record.Transcript{Calls: []record.Call{}},
		Prompt:     s.Condition.Brief().Prompt, FileContent: s.Condition.File(),
	}
}
