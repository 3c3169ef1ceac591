package vector

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"luca/episode"
	"luca/record"
	"luca/world"
)

const (
	maxRows  = 1 << 20
	maxBytes = 4 << 30 // of the arrays and the episodes together
	// maxSkipped bounds a run of skipped seeds, for settings that admit no instance.
	maxSkipped = 1000
)

// A batch plays one episode in each row of its arrays. The step after an
// episode's last starts the row's next, whose seed is greater by the number of rows.
type batch struct {
	env      *episode.Env
	about    world.About
	layout   Layout
	start    Start
	maxCalls int
	memory   []byte
	slots    []slot

	seed                           *Array[int64]
	reward                         *Array[float64]
	terminated, truncated, refused *Array[bool]
	scores                         []*Array[float64] // NaN for a score that the episode lacks
}

type slot struct {
	Episode // nil once it has ended
	calls   int
}

func newBatch(env *episode.Env, w World, rows int) (*batch, error) {
	if rows < 1 || rows > maxRows {
		return nil, fmt.Errorf("num_envs must be from 1 to %d, not %d", maxRows, rows)
	}
	b := &batch{env: env, about: w.About(), layout: Layout{rows: rows}, maxCalls: episode.MaxCalls(env.Condition.Brief().Budget)}
	l := &b.layout
	var err error
	if b.start, err = w.Vector(env.Condition, l); err != nil {
		return nil, err
	}
	control := func(name string) Field { return Field{Role: controlRole, Name: name} }
	b.seed, b.reward = Declare[int64](l, control("seed")), Declare[float64](l, control("reward"))
	b.terminated, b.truncated = Declare[bool](l, control("terminated")), Declare[bool](l, control("truncated"))
	b.refused = Declare[bool](l, control("refused"))
	for _, score := range b.about.Scores {
		b.scores = append(b.scores, Declare[float64](l, Field{Role: scoreRole, Name: score.Name}))
	}

	need := int64(l.size)
	if sized, ok := env.Condition.(interface{ Footprint() int64 }); ok {
		need += int64(rows) * sized.Footprint()
	}
	if need > maxBytes {
		return nil, fmt.Errorf("%d such episodes need about %d MiB, and the limit is %d: lower num_envs", rows, need>>20, maxBytes>>20)
	}
	b.slots = make([]slot, rows)
	return b, nil
}

// bind puts the arrays in memory of the layout's size.
func (b *batch) bind(memory []byte) {
	b.memory = memory
	for _, array := range b.layout.arrays {
		array.bind(memory)
	}
}

// reset starts an episode on the row's seed, or on the next that is not skipped.
func (b *batch) reset(ctx context.Context, row int) (err error) {
	for i := range b.layout.arrays {
		if a := &b.layout.arrays[i]; a.Role == Observation || a.Role == Mask || a.Role == Truth {
			clear(b.memory[a.Offset+row*a.rowBytes:][:a.rowBytes])
		}
	}
	*b.reward.At(row), *b.terminated.At(row), *b.truncated.At(row), *b.refused.At(row) = 0, false, false, false
	for range maxSkipped {
		b.slots[row] = slot{}
		b.slots[row].Episode, err = b.start(ctx, row, b.env.Key(*b.seed.At(row)))
		if !errors.Is(err, world.ErrSkipped) {
			return err
		}
		b.advance(row)
	}
	return fmt.Errorf("%d seeds in a row were %w", maxSkipped, err)
}

func (b *batch) advance(row int) {
	*b.seed.At(row) = (*b.seed.At(row) + int64(len(b.slots))) % (record.MaxSeed + 1)
}

func (b *batch) step(ctx context.Context, row int) error {
	s := &b.slots[row]
	if s.Episode == nil {
		b.advance(row)
		return b.reset(ctx, row)
	}
	result := s.Step()
	s.calls++
	*b.refused.At(row) = result == Refused
	if result != Done && s.calls < b.maxCalls {
		return nil
	}
	scores := s.End()
	b.about.Derive(scores)
	for i := range b.scores {
		value, has := scores[b.about.Scores[i].Name]
		if !has {
			value = math.NaN()
		}
		*b.scores[i].At(row) = value
	}
	*b.reward.At(row), *b.terminated.At(row), *b.truncated.At(row) = scores[world.Earned], result == Done, result != Done
	s.Episode = nil
	return nil
}

// each does a job for every row, on all cores. They take runs of rows as they
// come free, since a row that starts an episode costs far more than another.
func (b *batch) each(ctx context.Context, job func(context.Context, int) error) error {
	const (
		runsPerWorker = 16
		shortestRun   = 16
	)
	rows, workers := len(b.slots), runtime.GOMAXPROCS(0)
	run := max(shortestRun, rows/(workers*runsPerWorker))
	var taken atomic.Int64
	var failure atomic.Pointer[error]
	work := func() {
		for failure.Load() == nil {
			first := int(taken.Add(int64(run))) - run
			if first >= rows {
				return
			}
			for row := first; row < min(first+run, rows); row++ {
				if err := job(ctx, row); err != nil {
					failure.Store(new(err))
					return
				}
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(workers, rows/run) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}
