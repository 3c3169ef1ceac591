package study

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"luca/audit"
	"luca/internal/store"
	"luca/record"
	"luca/report/analysis"
	"luca/world"
)

// A ladder makes a study play the values of one setting in rising order, a rung
// at a time, and leave out the rungs above one at which an agent has clearly
// fallen behind the reference.
type ladder struct {
	setting   string // empty if the study does not climb
	reference string // the agent's name
}

// newLadder checks that a plan can climb, and adds the reference to its agents.
func newLadder(plan *Plan, w world.World) (ladder, error) {
	if plan.Climb == "" {
		return ladder{}, nil
	}
	setting, err := w.About().Setting(plan.Climb)
	reference, ok := audit.ReferenceOf(w.About().Name)
	switch {
	case err != nil:
		return ladder{}, fmt.Errorf("cannot climb: %w", err)
	case setting.Choices != nil || len(plan.Grids) == 0 || slices.ContainsFunc(plan.Grids, func(g world.Grid) bool { return g[setting.Name] == nil }):
		return ladder{}, fmt.Errorf("cannot climb %s: it must be a number, and the study must list its values", setting.Name)
	case !ok:
		return ladder{}, fmt.Errorf("cannot climb: the %s world has no reference to fall behind", w.About().Name)
	case plan.Shard.Count > 1:
		return ladder{}, errors.New("a shard cannot climb, since it holds only part of each rung")
	}
	name := reference.Agent.Name
	if len(plan.Agents) > 0 && !slices.ContainsFunc(plan.Agents, func(a AgentSpec) bool { return a.Name == name }) {
		plan.Agents = append(slices.Clip(plan.Agents), AgentSpec{Name: name})
	}
	return ladder{setting.Name, name}, nil
}

// rungs groups the cells by their value of the climbed setting, from the least.
func (s *Study) rungs() (rungs [][]*cell) {
	byValue := map[float64][]*cell{}
	for _, c := range s.cells {
		value, _ := strconv.ParseFloat(c.env.Given[s.ladder.setting], 64) // 0 if nothing is climbed
		byValue[value] = append(byValue[value], c)
	}
	for _, value := range slices.Sorted(maps.Keys(byValue)) {
		rungs = append(rungs, byValue[value])
	}
	return rungs
}

// A series is one player's cells that differ only in the climbed setting.
type series struct {
	player    *Player
	condition string
}

func (s *Study) seriesOf(c *cell) series {
	others := maps.Clone(c.env.Given)
	delete(others, s.ladder.setting)
	return series{c.player, fmt.Sprint(others, c.group.Split, c.env.Instance(0).File)}
}

// prune marks the cells that the stored episodes make needless. An agent is judged
// on whole rungs only, and the reference climbs for as long as any other agent does.
func (s *Study) prune(db *store.DB) error {
	if s.ladder.setting == "" {
		return nil
	}
	played := map[*cell]*analysis.Dataset{}
	for summary, err := range s.Summaries(db) {
		if err != nil {
			return err
		}
		c := s.cellOf(summary.Key(), summary.Instance, summary.Repeat)
		if played[c] == nil {
			played[c] = new(analysis.Dataset)
		}
		played[c].Add(summary)
	}
	whole := func(c *cell) bool { return played[c] != nil && int64(len(played[c].Pools[0].Episodes)) == s.sizeOf(c) }
	earned := func(c *cell) analysis.Sample { return played[c].Pools[0].Sample(world.Earned) }

	fell := map[series]*record.Group{}
	for _, rung := range s.rungs() {
		for _, reference := range rung {
			if reference.player.Name != s.ladder.reference {
				continue
			}
			reference.fellAt = nil
			climbing := false
			for _, c := range rung {
				if c.env != reference.env || c.player.Name == s.ladder.reference {
					continue
				}
				c.fellAt = fell[s.seriesOf(c)]
				if c.fellAt != nil {
					reference.fellAt = c.fellAt
					continue
				}
				climbing = true
				if whole(c) && whole(reference) && analysis.HasFallen(earned(c), earned(reference)) {
					fell[s.seriesOf(c)] = c.group
				}
			}
			if climbing {
				reference.fellAt = nil
			}
		}
	}
	return nil
}

// Falls says where each agent that has stopped climbing did so.
func (s *Study) Falls() (remarks []string) {
	for _, c := range s.cells {
		if g := c.fellAt; g != nil && c.player.Name != s.ladder.reference {
			remarks = append(remarks, fmt.Sprintf("%s has clearly fallen behind %s at %s %s, and climbs no further",
				g.Label(), s.ladder.reference, s.ladder.setting, g.AllSettings()[s.ladder.setting]))
		}
	}
	slices.Sort(remarks)
	return slices.Compact(remarks)
}
