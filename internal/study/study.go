package study

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"
	"math"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// A Study is a plan that has been checked and expanded.
type Study struct {
	World   world.World
	Seeds   record.Seeds
	Repeats int
	Cap     Cap // this shard's part of the plan's
	shard   Shard
	ladder  ladder
	players []Player
	envs    []*episode.Env
	cells   []*cell
	byGroup map[string]map[string]*cell // by the group's key, then the file's digest

	relabelled map[string]relabelling // by record.Group.AgentKey
}

// A cell is one player on one environment.
type cell struct {
	env    *episode.Env
	player *Player
	group  *record.Group
	key    string // the group's
	offset int64  // of its episodes among the shards
	// fellAt, if set, is the lower rung of a ladder that makes this cell needless.
	fellAt *record.Group
}

// A job is one episode of a study.
type job struct {
	*cell
	id     string
	seed   int64
	repeat int
}

// New checks and expands a plan. It draws nothing: Prepare does.
func New(plan Plan, catalog Catalog, secret episode.Secret) (*Study, error) {
	s := &Study{Repeats: cmp.Or(plan.Repeats, 1), shard: cmp.Or(plan.Shard, Shard{0, 1})}
	if s.Repeats < 1 || s.Repeats > maxRepeats {
		return nil, fmt.Errorf("repeats must be from 1 to %d, not %d", maxRepeats, s.Repeats)
	}
	var err error
	if s.World, err = catalog.World(plan.World); err != nil {
		return nil, err
	}
	if len(plan.Files) > 0 && !s.World.About().SeededFiles {
		if plan.Seeds != "" {
			return nil, errors.New("a file is one fixed instance, so seeds do not apply: use repeats to play it more than once")
		}
		plan.Seeds = "0"
	}
	if s.Seeds, err = record.ParseSeeds(cmp.Or(plan.Seeds, defaultSeeds)); err != nil {
		return nil, err
	}
	if s.ladder, err = newLadder(&plan, s.World); err != nil {
		return nil, err
	}
	if s.players, err = plan.players(s.World, catalog); err != nil {
		return nil, err
	}
	if s.Cap, err = plan.Cap.share(s.shard, s.players); err != nil {
		return nil, err
	}
	if s.envs, err = episode.LoadEnvs(s.World, plan.Grids, plan.Files, plan.Splits, secret); err != nil {
		return nil, err
	}
	s.expand()
	s.label(nil, nil)
	if s.Seeds.Len() > math.MaxInt64/int64(len(s.cells)*s.Repeats) {
		return nil, errors.New("the study has too many episodes to count: use fewer seeds")
	}
	return s, nil
}

// expand makes the cells, and drops the environments that repeat others.
func (s *Study) expand() {
	envs := s.envs
	s.envs, s.cells, s.byGroup = nil, nil, map[string]map[string]*cell{}
	for _, env := range envs {
		before := len(s.cells)
		for i := range s.players {
			s.add(env, &s.players[i])
		}
		if len(s.cells) > before {
			s.envs = append(s.envs, env)
		}
	}
}

// add makes a cell, unless the study already has its like.
func (s *Study) add(env *episode.Env, player *Player) {
	c := &cell{env: env, player: player, group: player.group(env, player.alias)}
	c.key = c.group.Key()
	file := env.Instance(0).File
	c.offset = int64(crc32.ChecksumIEEE([]byte(c.key + file)))
	if s.byGroup[c.key] == nil {
		s.byGroup[c.key] = map[string]*cell{}
	}
	if s.byGroup[c.key][file] == nil {
		s.byGroup[c.key][file], s.cells = c, append(s.cells, c)
	}
}

// Size counts the episodes of the study's shard.
func (s *Study) Size() (n int64) {
	for _, c := range s.cells {
		n += s.sizeOf(c)
	}
	return n
}

func (s *Study) sizeOf(c *cell) (n int64) {
	for repeat := range s.Repeats {
		n += s.shard.count(s.Seeds, c.offset+int64(repeat))
	}
	return n
}

func (s *Study) owns(c *cell, seed int64, repeat int) bool {
	return s.shard.holds(seed + c.offset + int64(repeat))
}

// cellOf finds the cell that plans an episode, or returns nil.
func (s *Study) cellOf(groupKey string, instance record.Instance, repeat int) *cell {
	c := s.byGroup[groupKey][instance.File]
	if c == nil || !s.Seeds.Contains(instance.Seed) || repeat >= s.Repeats || !s.owns(c, instance.Seed, repeat) {
		return nil
	}
	return c
}

// jobs goes seed by seed across the cells, so that a run that is cut short
// still compares like with like.
func (s *Study) jobs(cells []*cell) iter.Seq[job] {
	return func(yield func(job) bool) {
		for seed := range s.Seeds.All() {
			for repeat := range s.Repeats {
				for _, c := range cells {
					if c.fellAt == nil && s.owns(c, seed, repeat) && !yield(job{c, record.ID(c.key, c.env.Instance(seed), repeat), seed, repeat}) {
						return
					}
				}
			}
		}
	}
}
