// Package episode hosts one live episode: it is the single path by which any
// agent's calls reach a world, and it records, stores and replays them.
package episode

import (
	"maps"

	"luca/record"
	"luca/reward"
	"luca/world"
)

// Split is the setting that picks one of two disjoint streams of seeds.
var Split = world.Setting{Name: "split", Help: "stream of seeds", Default: "test", Choices: []string{"test", "train"}}

// An Env is a condition with its split and secret fixed: all that it takes to
// turn a seed into an episode. It is safe for concurrent use.
type Env struct {
	World     world.World
	Condition world.Condition
	Given     world.Settings // as they were asked for, before the world completed them
	brief     *world.Brief
	group     record.Group
	file      string
	key       world.Key
	reward    string   // if one was named
	withheld  []string // the tools that are refused under it
}

// NewEnv configures a world. An empty split is the default one, and file may be nil.
func NewEnv(w world.World, settings world.Settings, file []byte, split string, secret Secret) (*Env, error) {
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
	about, brief := w.About(), condition.Brief()
	e := &Env{World: w, Condition: condition, Given: settings, brief: &brief, key: secret.key.For(brief.World).For(split), group: record.Group{
		World: brief.World, WorldVersion: about.Version, Settings: about.Recorded(brief.Settings), Budget: brief.Budget, FromFile: file != nil,
		Split: split, Secret: secret.fingerprint, PromptHash: record.Digest([]byte(brief.Prompt)),
	}}
	if file != nil {
		e.file = record.Digest(condition.File())
		e.key = e.key.For(e.file)
	}
	return e, nil
}

// Brief is what the agent of each of its episodes is told.
func (e *Env) Brief() world.Brief { return *e.brief }

// Group is the group of one agent's episodes on this environment.
func (e *Env) Group(agent string, agentSettings map[string]string) *record.Group {
	if e.reward != "" {
		own := agentSettings
		agentSettings = map[string]string{reward.Setting: e.reward}
		maps.Copy(agentSettings, own)
	}
	group := e.group
	group.Agent, group.AgentSettings = agent, agentSettings
	return &group
}

// Instance names what a seed draws. In most worlds a file is the same whatever the seed.
func (e *Env) Instance(seed int64) record.Instance {
	if e.file != "" && !e.World.About().SeededFiles {
		seed = 0
	}
	return record.Instance{Seed: seed, File: e.file}
}

// Key is what draws a seed's instance. It gives the truth away.
func (e *Env) Key(seed int64) world.Key { return e.key.For("seed", e.Instance(seed).Seed) }
