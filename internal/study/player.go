package study

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"luca/agent"
	"luca/agent/llm"
	"luca/world"
)

// MaxConcurrency bounds the episodes that one lane plays at once.
const MaxConcurrency = 4096

// AgentSpec is an agent as a user describes it.
type AgentSpec struct {
	Name    string
	Label   string // names it in reports
	Version string // the user's own mark of a change that we cannot see
	// TimeLimit bounds each episode of an outside program. Zero is the agent's default.
	TimeLimit time.Duration
	// Concurrency is the width of the agent's lane. Zero is the lane's default.
	Concurrency int
	// Options holds a model's, each with a list of values. Every combination plays.
	Options world.Grid

	twinned bool // see Pick
}

// ModelSettings gives the options of a spec that has one value for each.
func (a AgentSpec) ModelSettings() llm.Settings {
	settings := llm.Settings{}
	for name, values := range a.Options {
		settings[name] = values[0]
	}
	return settings
}

// Over returns the spec, with base's values where it has none.
func (a AgentSpec) Over(base AgentSpec) AgentSpec {
	options := world.Grid{}
	maps.Copy(options, base.Options)
	maps.Copy(options, a.Options)
	return AgentSpec{
		Name: cmp.Or(a.Name, base.Name), Label: cmp.Or(a.Label, base.Label), Version: cmp.Or(a.Version, base.Version),
		TimeLimit: cmp.Or(a.TimeLimit, base.TimeLimit), Concurrency: cmp.Or(a.Concurrency, base.Concurrency), Options: options,
		twinned: a.twinned || base.twinned,
	}
}

// Pick replaces the plan's agents with the named ones. One that the plan has, by
// name or label, keeps its options, and stays apart from a twin that is left out.
func (p *Plan) Pick(names []string) {
	var picked []AgentSpec
	for _, name := range names {
		before := len(picked)
		for _, a := range p.Agents {
			if a.Name == name || a.Label == name && name != "" {
				a.twinned = slices.ContainsFunc(p.Agents, func(b AgentSpec) bool { return a.Label != b.Label && a.Over(p.Shared).resembles(b.Over(p.Shared)) })
				picked = append(picked, a)
			}
		}
		if len(picked) == before {
			picked = append(picked, AgentSpec{Name: name})
		}
	}
	p.Agents = picked
}

// resembles reports whether two specs are alike in all that a record would keep.
func (a AgentSpec) resembles(b AgentSpec) bool {
	return a.Name == b.Name && a.Version == b.Version && a.TimeLimit == b.TimeLimit &&
		!slices.ContainsFunc(llm.Options, func(o llm.Option) bool { return o.Play && !slices.Equal(a.Options[o.Name], b.Options[o.Name]) })
}

// A Player is an agent ready to play. One that is an io.Closer is closed when a run ends.
type Player struct {
	Agent   agent.Agent
	Name    string
	Label   string // the user's, if any
	alias   string
	twinned bool
	// Settings holds everything else that affects play, and is part of each episode's identity.
	Settings map[string]string
	Lane     Lane
	// Unready says why it cannot play yet, such as a missing key. A dry run goes ahead all the same.
	Unready error
}

// model returns the player's agent if that is a model, whose turns are paid for, or else nil.
func (p *Player) model() *llm.Agent {
	model, _ := p.Agent.(*llm.Agent)
	return model
}

// A Lane is a set of players that share a bound on episodes at once. The zero
// Lane is for agents that compute, and is as wide as the run has workers.
type Lane struct {
	Name  string
	Width int // zero for the run's workers
}

// A Catalog finds worlds and agents by name.
type Catalog interface {
	// World returns the default world for an empty name.
	World(name string) (world.World, error)
	// Players returns a player for each spec, or the world's built-in agents if there are no specs.
	Players(w world.World, specs []AgentSpec) ([]Player, error)
}

// specs has an entry for each combination of each agent's options, and origins gives its agent's index.
func (p Plan) specs() (specs []AgentSpec, origins []int, err error) {
	for i, own := range p.Agents {
		spec := own.Over(p.Shared)
		combinations, err := llm.Combinations(spec.Options)
		if err != nil {
			return nil, nil, err
		}
		for _, settings := range combinations {
			spec.Options = world.Grid{}
			for name, value := range settings {
				spec.Options[name] = []string{value}
			}
			specs, origins = append(specs, spec), append(origins, i)
		}
	}
	return specs, origins, nil
}

func (p Plan) players(w world.World, catalog Catalog) ([]Player, error) {
	specs, origins, err := p.specs()
	if err != nil {
		return nil, err
	}
	players, err := catalog.Players(w, specs)
	if err != nil {
		return nil, err
	}
	widths := map[string]int{} // the least that any of a lane's agents asks for
	for i, spec := range specs {
		player := &players[i]
		if own := p.Agents[origins[i]].Options; player.model() == nil && len(own) > 0 {
			return nil, fmt.Errorf("%s is not a model, so %s does not apply to it", player.Name, slices.Min(slices.Collect(maps.Keys(own))))
		}
		player.Label, player.twinned = spec.Label, spec.twinned
		if lane := player.Lane.Name; lane != "" && spec.Concurrency > 0 {
			widths[lane] = min(spec.Concurrency, cmp.Or(widths[lane], MaxConcurrency))
		}
	}
	var distinct []Player
	for i, player := range players {
		player.Lane.Width = cmp.Or(widths[player.Lane.Name], player.Lane.Width)
		if player.model() != nil || i == 0 || len(origins) == 0 || origins[i] != origins[i-1] { // only models have options to multiply by
			distinct = append(distinct, player)
		}
	}
	return distinct, giveAliases(distinct)
}
