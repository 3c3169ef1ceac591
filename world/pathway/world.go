package pathway

import (
	"context"

	"luca/world"
)

// Name is what users call this world.
const Name = "pathway"

// World is the pathway world.
type World struct{}

var about = world.About{
	Name:     Name,
	Summary:  "Plan rounds of experiments on a hidden logic network, then submit a model of it.",
	Version:  1,
	Settings: settings(),
	Tools:    tools,
	Scores: []world.Score{
		world.EarnedIsComposite,
		{Name: world.Composite, Help: "the same as effects", Max: 1},
		{Name: ScoreEffects, Help: "effects predicted rightly, over those that the model or the truth has", Max: 1},
		{Name: ScoreSolved, Help: "share of tests with every reading right", Max: 1},
		{Name: ScoreWiring, Help: "F1 of the model's signed edges", Max: 1},
	},
	Pinned: []string{
		world.Composite, ScoreEffects, ScoreSolved, ScoreWiring,
		"experiments", "rounds_used", "checks", "budget_use", "coverage", "redundancy", "hold_use", "contradicted", "dynamics",
	},
	SeededFiles: true,
}

// About describes the world.
func (World) About() world.About { return about }

// Configure returns a *Condition. A file is in the .bnet format.
func (World) Configure(given world.Settings, file []byte) (world.Condition, error) {
	settings, err := about.Canonical(given)
	if err != nil {
		return nil, err
	}
	c := new(Condition)
	if file != nil {
		network, err := ParseFile(file)
		if err != nil {
			return nil, err
		}
		network = network.sorted() // so that the order of the lines changes nothing
		c.fixed, c.file = &network, network.File()
	}
	if c.Config, err = newConfig(settings, c.fixed); err != nil {
		return nil, err
	}
	c.brief = world.Brief{World: Name, Settings: settings, Budget: c.Budget, Prompt: c.prompt(false), Tools: tools}
	return c, nil
}

// Condition is the pathway world under one set of settings.
type Condition struct {
	Config
	brief world.Brief
	fixed *Network // from a file
	file  []byte
}

// Brief is what agents are told.
func (c *Condition) Brief() world.Brief { return c.brief }

// File is the configured .bnet file, in canonical form.
func (c *Condition) File() []byte { return c.file }

// Footprint bounds the bytes that an open episode holds: rows of test bits for
// each node, and the experiments.
func (c *Condition) Footprint() int64 {
	return int64(2048*(c.NumGenes+c.NumSignals) + c.Budget*(128+32*(c.NumGenes+c.NumSignals)) + 4*len(c.brief.Prompt))
}

// Open starts an episode.
func (c *Condition) Open(ctx context.Context, key world.Key) (world.Episode, error) {
	instance, err := c.Draw(ctx, key)
	if err != nil {
		return nil, err
	}
	return instance.Open(), nil
}

// Open starts an episode on the instance.
func (in *Instance) Open() world.Episode { return &episode{Instance: in} }
