package pathway

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"luca/world"
	"luca/world/portable"
)

// NumTests is the number of unseen experiments on which a model is scored.
const NumTests = 1024

// An Instance is a hidden network with its readable genes and its tests. It is
// immutable, so episodes share it.
type Instance struct {
	Config
	Network
	TestSet

	key       world.Key
	index     Index
	simulator Simulator
	truth     Response
	fileNames []string // of each node, where a file's are hidden
}

// maxDraws bounds the search for a network that keeps the guarantees. The tiers need one or two.
const maxDraws = 500

// Draw makes the instance that key names. The budget, rounds, noise and
// vocabulary play no part, so a seed keeps its network when they change.
func (c *Condition) Draw(ctx context.Context, key world.Key) (*Instance, error) {
	key = key.For("size", int64(c.NumGenes), int64(c.NumSignals))
	in := &Instance{Config: c.Config, key: key}
	in.Tests = RandomBatch(portable.NewStream(key.For("tests")), c.NumGenes, c.NumSignals, c.Holds, NumTests)
	in.Controls = in.Tests.Controls()
	in.Names = slices.Concat(inventNames("G", c.NumGenes), inventNames("S", c.NumSignals))
	stream := portable.NewStream(key.For("network"))
	for range maxDraws {
		if c.fixed != nil {
			in.shuffle(*c.fixed, stream)
		} else {
			in.generate(ctx, stream)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		in.simulator = in.Simulator()
		if !in.chooseReadable(stream) {
			continue
		}
		in.truth = in.Respond(in.simulator)
		if in.Agreement(in.truth, in.truth) > 0 {
			in.index = NewIndex(in.Genes(), in.Signals())
			return in, nil
		}
		if c.fixed != nil {
			return nil, fmt.Errorf("%w: holding the file's genes has no effect on the readable ones in any test", world.ErrSkipped)
		}
	}
	return nil, fmt.Errorf("%w: none of %d networks kept the guarantees; make more genes readable", world.ErrSkipped, maxDraws)
}

func inventNames(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i+1)
	}
	return names
}

// shuffle takes a file's network, with its nodes in a random order.
func (in *Instance) shuffle(file Network, stream *portable.Stream) {
	to := stream.Perm(in.NumGenes)
	for _, signal := range stream.Perm(in.NumSignals) {
		to = append(to, in.NumGenes+signal)
	}
	shuffled := file.permute(to)
	in.Rules, in.fileNames = shuffled.Rules, shuffled.Names
	if in.RealNames {
		in.Names, in.fileNames = in.fileNames, nil
	}
}

// regulating marks the genes that another gene's rule names.
func (n Network) regulating() Bits {
	marked := make(Bits, MaxGenes/64)
	for gene, rule := range n.Rules {
		for _, node := range rule.Regulators() {
			if node != gene && node < len(n.Rules) {
				marked.Add(node)
			}
		}
	}
	return marked
}

// chooseReadable hides genes in random order. It passes over a gene if hiding it
// would leave a hidden gene with no effect on a readable one, and reports
// whether enough were hidden. A file cannot be redrawn, so there it hides more.
func (in *Instance) chooseReadable(stream *portable.Stream) bool {
	probe := in.newProbe()
	hidden, order := make([]bool, in.NumGenes), stream.Perm(in.NumGenes)
	var targets [][]int // of each hidden gene
	for _, gene := range order {
		if len(targets) == in.NumGenes-in.NumReadable {
			break
		}
		hidden[gene], targets = true, append(targets, probe.targets(gene))
		if slices.ContainsFunc(targets, func(genes []int) bool {
			return !slices.ContainsFunc(genes, func(target int) bool { return !hidden[target] })
		}) {
			hidden[gene], targets = false, targets[:len(targets)-1]
		}
	}
	short := in.NumGenes - in.NumReadable - len(targets)
	if in.FromFile {
		regulating := in.regulating()
		for _, gene := range order {
			if short > 0 && !hidden[gene] && regulating.Has(gene) {
				hidden[gene] = true
				short--
			}
		}
	}
	in.Readable = slices.DeleteFunc(order, func(gene int) bool { return hidden[gene] })
	slices.Sort(in.Readable)
	return short == 0
}

// A probe holds one gene at a time, under the signals of the first 256 tests.
type probe struct {
	simulator Simulator
	batch     Batch
	controls  Readings
}

func (in *Instance) newProbe() probe {
	b := NewBatch(in.NumGenes, in.NumSignals, 256)
	for node := in.NumGenes; node < len(b.On); node++ {
		copy(b.On[node], in.Tests.On[node])
	}
	return probe{in.simulator, b, in.simulator.Run(b)}
}

// targets lists the other genes that change when this one is held, on or off.
func (p probe) targets(gene int) (changed []int) {
	p.batch.Held[gene].fill(mask(true))
	off := p.simulator.Run(p.batch)
	p.batch.On[gene].fill(mask(true))
	on := p.simulator.Run(p.batch)
	clear(p.batch.Held[gene])
	clear(p.batch.On[gene])
	for target, row := range on.On {
		var differ uint64
		for w := range row {
			differ |= on.differ(p.controls, target, w) | off.differ(p.controls, target, w)
		}
		if differ != 0 && target != gene {
			changed = append(changed, target)
		}
	}
	return changed
}
