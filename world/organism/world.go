package organism

import (
	"context"

	"luca/world"
)

// Name is what users call this world.
const Name = "organism"

// World is the organism world.
type World struct{}

var about = world.About{
	Name:     Name,
	Summary:  "Study a hidden gene network, then predict, diagnose and rescue it.",
	Version:  1,
	Settings: settings(),
	Tools:    tools,
	Scores:   scoreList,
	RankBy:   rankBy,
	Pinned: []string{
		"rules", "tier", "mode", "genes", "tasks", "num_tasks", "variant", "vocabulary", "stance", "disclose",
		world.Composite, "prediction", "solved", "skill", "rmse", "diagnosis", "rescue", "rescue_first", "rescue_best", "collateral", "network_f1",
		"experiments", "budget_use", "coverage", "single_gene_share", "block_share", "redundancy", "budget_before_task", "blind_diagnosis",
		"inferred_edges", "inferred_precision", "inferred_recall", "inferred_f1", "fault_type", "alternatives",
	},
	Default: true,
}

// About describes the world.
func (World) About() world.About { return about }

// Configure returns a *Condition.
func (World) Configure(given world.Settings, file []byte) (world.Condition, error) {
	s, err := about.Canonical(given)
	if err != nil {
		return nil, err
	}
	c := new(Condition)
	if file != nil {
		c.fixed, err = Parse(file)
		if err != nil {
			return nil, err
		}
		if err := adopt(s, c.fixed); err != nil {
			return nil, err
		}
		c.file, err = c.fixed.Marshal()
		if err != nil {
			return nil, err
		}
		if err := c.fixed.settleFromFile(); err != nil {
			return nil, err
		}
	}
	about.FillDefaults(s)
	simplify(s, c.fixed)
	c.Config = NewConfig(s)
	err = c.check()
	if err == nil && file == nil {
		err = c.checkPrior()
	}
	if err != nil {
		return nil, err
	}
	c.brief = world.Brief{World: Name, Settings: s, Budget: c.Budget, Prompt: prompt{Config: c.Config}.String(), Tools: tools}
	return c, nil
}

// Condition is the organism world under one set of settings.
type Condition struct {
	Config
	brief world.Brief
	fixed *Organism // from a file
	file  []byte
	// tasksUnseen lets a draw leave out its tasks. An organism must still have them, to be the same one.
	tasksUnseen bool
}

// Brief is what agents are told.
func (c *Condition) Brief() world.Brief { return c.brief }

// File is the configured organism file, in canonical form.
func (c *Condition) File() []byte { return c.file }

// Open starts an episode.
func (c *Condition) Open(ctx context.Context, key world.Key) (world.Episode, error) {
	played := *c
	played.tasksUnseen = !c.Predict
	instance, err := played.Draw(ctx, key)
	if err != nil {
		return nil, err
	}
	return newEpisode(c.Config, instance), nil
}
