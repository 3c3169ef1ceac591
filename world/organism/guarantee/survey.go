package guarantee

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"luca/episode"
	"luca/record"
	"luca/world"
	"luca/world/organism"
)

// A Survey sums up the findings of many seeds, as the paper's Table 3 does.
type Survey struct {
	Seeds, Skipped, Passed int
	// Checked and Broken count seeds, by guarantee.
	Checked, Broken map[string]int
	// FirstBroken is the lowest seed that breaks any guarantee, if Passed falls short.
	FirstBroken int64
	// Undrawn is why that seed gave no organism, if it gave none.
	Undrawn error

	Targetable, Readout, Latent, Edges, Draws Spread
	Additive                                  Spread // 1 for each task that addition solves, else 0
	Residual                                  Spread // each organism's largest
	Alternatives                              Spread
}

// Spread summarises a quantity.
type Spread struct {
	N             int
	Sum, Min, Max float64
}

func (s *Spread) add(x float64) {
	s.N++
	if s.N == 1 {
		s.Min, s.Max = x, x
	}
	s.Sum, s.Min, s.Max = s.Sum+x, min(s.Min, x), max(s.Max, x)
}

// Run checks each seed of an organism environment, on all cores, and calls tick after each.
func Run(ctx context.Context, env *episode.Env, seeds record.Seeds, tick func()) (*Survey, error) {
	s := &Survey{Checked: map[string]int{}, Broken: map[string]int{}, FirstBroken: math.MaxInt64}
	var mu sync.Mutex
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for seed := range seeds.All() {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			defer tick()
			count, err := examine(running, env, seed)
			mu.Lock()
			defer mu.Unlock()
			s.Seeds++
			count(s)
			return err
		})
	}
	return s, errors.Join(group.Wait(), ctx.Err())
}

// examine does one seed's work, and returns how to add it to a survey.
func examine(ctx context.Context, env *episode.Env, seed int64) (func(*Survey), error) {
	in, err := env.Condition.(*organism.Condition).Draw(ctx, env.Key(seed))
	if errors.Is(err, world.ErrSkipped) && env.Instance(seed).File == "" {
		return func(s *Survey) { s.Skipped++ }, nil
	} else if err != nil {
		return func(s *Survey) { s.count(seed, map[string]bool{Drawn: false}, err) }, nil
	}
	f, err := Check(in)
	alternatives, counted := in.Alternatives()
	return func(s *Survey) {
		s.count(seed, f.Held, nil)
		s.Targetable.add(float64(f.Targetable))
		s.Readout.add(float64(f.Readout))
		s.Latent.add(float64(f.Latent))
		s.Edges.add(float64(f.Edges))
		s.Draws.add(float64(in.Draws))
		if len(f.Residuals) > 0 {
			s.Residual.add(slices.Max(f.Residuals))
		}
		for _, residual := range f.Residuals {
			if residual <= organism.Tolerance {
				s.Additive.add(1)
			} else {
				s.Additive.add(0)
			}
		}
		if counted {
			s.Alternatives.add(float64(alternatives))
		}
	}, err
}

func (s *Survey) count(seed int64, held map[string]bool, undrawn error) {
	passed := true
	for guarantee, holds := range held {
		s.Checked[guarantee]++
		if !holds {
			s.Broken[guarantee]++
			passed = false
		}
	}
	if passed {
		s.Passed++
	} else if seed < s.FirstBroken {
		s.FirstBroken, s.Undrawn = seed, undrawn
	}
}
