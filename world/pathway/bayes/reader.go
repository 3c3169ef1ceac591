// Package bayes has the pathway world's reference agent and its baselines. The
// reference is a Reader, which samples models that fit the readings, and a
// planner, which picks the experiments on which they disagree.
//
// Its randomness is fixed and its arithmetic is portable, so the same readings
// give the same plans and answers on any CPU, with any number of cores.
package bayes

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"luca/world"
	"luca/world/pathway"
	"luca/world/portable"
)

// A problem is what an agent is told of an instance. It is never changed.
type problem struct {
	info                      pathway.Info
	index                     pathway.Index
	genes, nodes              int
	signals, readable, hidden []uint16
	isHidden                  [maxNodes]bool
	prior                     *prior
	// surprise is the log odds against a wrong reading. It is finite, even
	// without noise, so that a chain can cross a model that does not fit.
	surprise float64
	effort   effort
}

// An effort is the number of chains, the samples that each gives, and its sweeps over a whole budget.
type effort struct{ chains, samples, sweeps int }

// A small network's chains converge, so more of them give a better sample. A large one's need length.
func effortFor(genes int) effort {
	chains := 16
	if genes >= 96 {
		chains = 4
	} else if genes >= 32 {
		chains = 8
	}
	return effort{chains, 64 / chains, min(10*genes*genes, 1000+64*genes, 12000)}
}

// A Reader holds a sample from the posterior over networks. It is not safe for concurrent use.
type Reader struct {
	*problem
	blocks      []*block // never changed once a round has been added
	experiments int
	chains      []*model // where each has got to
	samples     []*model
}

// NewReader starts from the prior. The info is that from before any experiment.
func NewReader(info pathway.Info) *Reader {
	p := &problem{info: info, index: pathway.NewIndex(info.Genes, info.Signals), genes: len(info.Genes), nodes: len(info.Genes) + len(info.Signals)}
	for node := range uint16(p.nodes) {
		switch {
		case int(node) >= p.genes:
			p.signals = append(p.signals, node)
		case slices.Contains(info.Readable, info.Genes[node]):
			p.readable = append(p.readable, node)
		default:
			p.hidden, p.isHidden[node] = append(p.hidden, node), true
		}
	}
	p.prior, p.surprise = newPrior(info, p.readable), -portable.Logit(portable.Clamp(info.Noise, 0.002, 0.49))
	p.effort = effortFor(p.genes)
	return &Reader{problem: p, chains: make([]*model, p.effort.chains)}
}

// Observe takes one round's results, whoever chose its experiments. A round gets
// its share of the budget's effort. After an error, the Reader is of no more use.
func (r *Reader) Observe(ctx context.Context, results []pathway.Result) error {
	if err := r.add(results); err != nil {
		return err
	}
	// Chains trade rules only between one cooling and the next, so a large round has several.
	longest, left := r.effort.sweeps/8+1, max(r.effort.sweeps*len(results)/max(r.info.BudgetRemaining, 1), 1)
	if r.experiments == r.info.BudgetRemaining {
		left += longest // for the answer
	}
	for n := (left + longest - 1) / longest; n > 0 && ctx.Err() == nil; n-- {
		sweeps := left / n
		r.sample(ctx, sweeps, r.key("chains", n))
		left -= sweeps
	}
	return ctx.Err()
}

func (r *Reader) add(results []pathway.Result) error {
	for _, result := range results {
		if r.experiments%64 == 0 {
			r.blocks = append(r.blocks, new(block))
		}
		b, bit := r.blocks[r.experiments/64], uint64(1)<<(r.experiments%64)
		setup, err := r.index.Setup(result.Set)
		if err != nil {
			return err
		}
		// Setup is only a way to number the two lists.
		readings, err := r.index.Setup(pathway.Experiment{On: result.On, Off: result.Cycling})
		if err != nil {
			return err
		}
		b.on.mark(bit, setup.On)
		b.held.mark(bit, setup.Held(r.genes))
		b.readOn.mark(bit, readings.On)
		b.readCycling.mark(bit, readings.Off)
		for _, gene := range r.readable {
			b.read[gene] |= bit &^ b.held[gene]
		}
		r.experiments++
	}
	return nil
}

func (s *state) mark(bit uint64, nodes []int) {
	for _, node := range nodes {
		s[node] |= bit
	}
}

// key names the randomness for one purpose, at this point of the episode.
func (r *Reader) key(purpose string, n int) world.Key {
	return world.Key{}.For(purpose, int64(r.experiments), int64(n))
}

// sample anneals each chain from where it had got to.
func (r *Reader) sample(ctx context.Context, sweeps int, key world.Key) {
	taken := make([][]*model, len(r.chains))
	each(len(r.chains), func(i int) {
		taken[i] = newChain(r.problem, r.blocks, r.chains[i], key.For("chain", int64(i))).anneal(ctx, r.donors(), sweeps, r.effort.samples)
	})
	r.samples = nil
	for i := range r.effort.samples {
		for chain := range taken {
			r.samples, r.chains[chain] = append(r.samples, taken[chain][i]), taken[chain][i]
		}
	}
}

// donors is the samples, unless they are only the prior's. Whether those have been asked for must change nothing.
func (r *Reader) donors() []*model {
	if r.chains[0] == nil {
		return nil
	}
	return r.samples
}

// posterior returns the samples. Before any reading, they are from the prior.
func (r *Reader) posterior() []*model {
	if r.samples != nil {
		return r.samples
	}
	fresh := &Reader{problem: r.problem, chains: make([]*model, len(r.chains))}
	fresh.sample(context.Background(), 30, r.key("prior", 0))
	r.samples = fresh.samples
	return r.samples
}

// each does n pieces of work, on all cores.
func each(n int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait()
}

func (p *problem) names() []string { return slices.Concat(p.info.Genes, p.info.Signals) }
