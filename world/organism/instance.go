package organism

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"luca/world"
	"luca/world/portable"
)

// An Instance is an organism that meets the guarantees, with its tasks. Once
// drawn it does not change, and any number of episodes may share it.
type Instance struct {
	*Organism
	Tasks    []Task
	Draws    int // organisms drawn to find this one
	FromFile bool

	key    world.Key
	spares *taskSource // as it stands after the tasks; an episode deals from a copy

	mu           sync.Mutex // guards the scratch space and the caches below
	solver       *Solver
	singles      map[Dose]single
	alternatives *int
}

// maxWasted bounds the edges visited in a seed's failed draws, to a few seconds' worth.
const maxWasted = 4_000_000_000

var (
	errUnsettled    = errors.New("the network does not settle at rest")
	errSilentLatent = errors.New("a latent gene moves no phenotype")
	errNoFault      = errors.New("no fault is admissible")
)

// Draw finds the instance that key names. Tier and size pick the stream, so the
// other settings of one seed are paired as far as they allow.
func (c *Condition) Draw(ctx context.Context, key world.Key) (*Instance, error) {
	key = key.For(c.Tier, int64(c.Genes))
	find := c.generate
	if c.fixed != nil {
		find = c.adoptFile
	}
	in, err := find(ctx, key)
	if err == nil && c.Backwards {
		in, err = c.twin(ctx, in)
	}
	// What was drawn under a cancelled context may be wrong, whatever err says.
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	in.solver.cancelled = nil
	if c.RealNames {
		in.useRealNames(portable.NewStream(key.For("symbols")))
	}
	return in, nil
}

// Organism is Draw for those who want no tasks, and so takes any file.
func (c *Condition) Organism(ctx context.Context, key world.Key) (*Organism, error) {
	if c.fixed != nil && !c.RealNames {
		return c.fixed, nil
	}
	in, err := c.Draw(ctx, key)
	if err != nil {
		return nil, err
	}
	return in.Organism, nil
}

func (c *Condition) generate(ctx context.Context, key world.Key) (*Instance, error) {
	var faultTypes []FaultType
	if c.Rules.EvenFaults {
		faultTypes = c.shuffledFaultTypes(key)[:1]
	}
	// Large organisms rarely need a second draw, and cost more to refuse.
	maxDraws := max(5, 40000/c.Genes)
	failures := map[string]int{}
	var commonest error
	var draws int
	for wasted := int64(0); draws < maxDraws && (!c.overridden() || wasted < maxWasted); draws++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		in := &Instance{Draws: draws + 1, key: key.For("draw", int64(draws))}
		in.Organism = c.drawOrganism(in.key)
		err := in.calibrate(ctx, in.intoSmallestReadout(c.Inhibition))
		if err == nil {
			err = c.pose(in, faultTypes)
		}
		if err == nil {
			return in, nil
		}
		wasted += in.solver.steps * int64(in.solver.stepCost())
		failures[err.Error()]++
		if commonest == nil || failures[err.Error()] > failures[commonest.Error()] {
			commonest = err
		}
	}
	return nil, fmt.Errorf("these settings gave no valid organism in %d draws, mostly because %w: bring them closer to a tier's own", draws, commonest)
}

func (c *Condition) adoptFile(ctx context.Context, key world.Key) (*Instance, error) {
	o := *c.fixed
	o.Genes = slices.Clone(o.Genes) // so that they can be renamed
	in := &Instance{Organism: &o, Draws: 1, key: key, solver: NewSolver(&o), FromFile: true}
	in.solver.cancelled = ctx.Done()
	if aberrant, _, _ := o.recovery(o.Express(o.Rest), Profile{}); aberrant == 0 && c.Disease {
		return nil, fmt.Errorf("%w: the fault leaves every phenotype in its healthy range", world.ErrSkipped)
	}
	if err := c.setTasks(in); err != nil && c.Predict {
		return nil, fmt.Errorf("%w: %w", world.ErrSkipped, err)
	}
	return in, nil
}

// twin negates every sign of an instance, and poses it afresh.
func (c *Condition) twin(ctx context.Context, forward *Instance) (*Instance, error) {
	in := &Instance{Organism: forward.Organism, Draws: forward.Draws, key: forward.key.For("backwards")}
	in.negate()
	err := in.calibrate(ctx, nil)
	if err == nil {
		err = c.pose(in, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: in the backwards twin, %w", world.ErrSkipped, err)
	}
	return in, nil
}

// pose gives a healthy organism its fault, if it is to have one, and its tasks.
// The fault has the first of faultTypes that is admitted; nil stands for all.
func (c *Condition) pose(in *Instance, faultTypes []FaultType) error {
	if c.Disease {
		if faultTypes == nil {
			faultTypes = c.shuffledFaultTypes(in.key)
		}
		if !in.afflict(faultTypes) {
			return errNoFault
		}
	}
	return c.setTasks(in)
}

func (c *Condition) setTasks(in *Instance) error {
	in.singles, in.spares = map[Dose]single{}, newTaskSource(in, c.Config)
	if c.tasksUnseen && !c.overridden() && in.spares.surelyHas(c.NumTasks) {
		return nil
	}
	for len(in.Tasks) < c.NumTasks {
		task, ok := in.spares.next(in.Tasks)
		if !ok {
			need := "move a phenotype by 0.10"
			if c.Rules.DefeatAddition {
				need += " and defeat addition"
			}
			return fmt.Errorf("fewer than %d gene pairs %s", c.NumTasks, need)
		}
		in.Tasks = append(in.Tasks, task)
	}
	return nil
}
