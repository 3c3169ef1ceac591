package study

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"

	"luca/internal/episode"
	"luca/record"
	"luca/world"
)

// A Study is a plan that has been checked and expanded.
type Study struct {
	World   world.World
	Seeds   record.Seeds
	Repeats int
	cells   []cell
}

// A cell is one player on one stage.
type cell struct {
	stage  *episode.Stage
	player *Player
	group  *record.Group
	key    string // the group's
}

// A job is one episode of a study.
type job struct {
	*cell
	id     string
	seed   int64
	repeat int
}

// New checks a plan, as far as drawing the first instance of each condition, so
// that impossible settings fail before anything is written.
func New(plan Plan, catalog Catalog, secret episode.Secret) (*Study, error) {
	s := &Study{Repeats: cmp.Or(plan.Repeats, 1)}
	if s.Repeats < 1 || s.Repeats > maxRepeats {
		return nil, fmt.Errorf("repeats must be from 1 to %d, not %d", maxRepeats, s.Repeats)
	}
	if len(plan.Files) > 0 {
		if plan.Seeds != "" {
			return nil, errors.New("a file is one fixed instance, so seeds do not apply: use repeats to play it more than once")
		}
		plan.Seeds = "0"
	}
	var err error
	if s.Seeds, err = record.ParseSeeds(cmp.Or(plan.Seeds, defaultSeeds)); err != nil {
		return nil, err
	}
	if s.World, err = catalog.World(plan.World); err != nil {
		return nil, err
	}
	stages, err := plan.Stages(s.World, secret)
	if err != nil {
		return nil, err
	}
	players, err := catalog.Players(s.World, plan.Agents)
	if err != nil {
		return nil, err
	}

	seen := map[string]bool{}
	for _, stage := range stages {
		if _, err := stage.Condition.Open(stage.Key(s.Seeds[0].First)); err != nil && !errors.Is(err, world.ErrSkipped) {
			return nil, err
		}
		for i := range players {
			c := cell{stage: stage, player: &players[i], group: stage.Group(players[i].Name, players[i].Settings)}
			c.key = c.group.Key()
			if id := record.ID(c.key, stage.Instance(0), 0); !seen[id] {
				seen[id], s.cells = true, append(s.cells, c)
			}
		}
	}
	if s.Seeds.Len() > math.MaxInt64/int64(len(s.cells)*s.Repeats) {
		return nil, errors.New("the study has too many episodes to count: use fewer seeds")
	}
	return s, nil
}

// Stages configures each of the plan's conditions.
func (p Plan) Stages(w world.World, secret episode.Secret) (stages []*episode.Stage, err error) {
	var conditions []world.Settings
	for _, grid := range orZero(p.Grids) {
		more, err := grid.combinations(w.About(), len(p.Files) == 0)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, more...)
	}
	for _, path := range orZero(p.Files) {
		for _, split := range orZero(p.Splits) {
			for _, settings := range conditions {
				stage, err := episode.LoadStage(w, settings, path, split, secret)
				if err != nil {
					return nil, err
				}
				stages = append(stages, stage)
			}
		}
	}
	return stages, nil
}

// orZero makes an empty list stand for one default.
func orZero[T any](list []T) []T {
	if len(list) == 0 {
		return make([]T, 1)
	}
	return list
}

// Size counts the study's episodes.
func (s *Study) Size() int64 { return s.Seeds.Len() * int64(len(s.cells)*s.Repeats) }

// jobs goes seed by seed across agents and conditions, so that a run that is
// cut short still compares like with like.
func (s *Study) jobs() iter.Seq[job] {
	return func(yield func(job) bool) {
		for seed := range s.Seeds.All() {
			for repeat := range s.Repeats {
				for i := range s.cells {
					c := &s.cells[i]
					if !yield(job{c, record.ID(c.key, c.stage.Instance(seed), repeat), seed, repeat}) {
						return
					}
				}
			}
		}
	}
}
