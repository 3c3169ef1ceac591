package organism

import (
	"context"
	"slices"

	"luca/world/portable"
)

const (
	// latentEffect is how far blocking a latent gene must move a phenotype.
	latentEffect = 0.05
	// ExactLimit is the size above which latent genes are screened approximately
	// and alternative faults are not counted: each takes a solve for every gene.
	ExactLimit = 2000
	// screeningSteps is how many edges far the approximate screen looks.
	screeningSteps = 6
)

// calibrate settles a healthy organism and centres its phenotypes. A latent
// gene that moves none of them is passed to adopt; if that is nil, it is an error.
func (in *Instance) calibrate(ctx context.Context, adopt func(gene int)) error {
	in.solver = NewSolver(in.Organism)
	in.solver.cancelled = ctx.Done()
	rest, settled := in.solver.Settle(slices.Repeat([]float64{0.5}, len(in.Genes)))
	if !settled {
		return errUnsettled
	}
	in.Rest = slices.Clone(rest)
	in.centre()

	unread := in.unreadLatentGenes()
	// A gene that joins a readout changes the others' effects, so the exact
	// screen repeats until it holds for the finished organism.
	for again := true; again; {
		var passed []int
		for _, gene := range unread {
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case in.latentMatters(gene):
				passed = append(passed, gene)
			case adopt == nil:
				return errSilentLatent
			default:
				adopt(gene)
				in.centre()
			}
		}
		again = len(passed) < len(unread) && len(in.Genes) <= ExactLimit
		unread = passed
	}
	return nil
}

// centre sets the readouts' biases so that each phenotype rests at exactly 0.5.
func (o *Organism) centre() {
	for i := range o.Phenotypes {
		o.Phenotypes[i].Bias = -weightedSum(o.Phenotypes[i].Terms, o.Rest)
	}
}

func (o *Organism) unreadLatentGenes() (unread []int) {
	read := make([]bool, len(o.Genes))
	for i := range o.Phenotypes {
		for _, t := range o.Phenotypes[i].Terms {
			read[t.Gene] = true
		}
	}
	for i := range o.Genes {
		if o.Genes[i].Latent && !read[i] {
			unread = append(unread, i)
		}
	}
	return unread
}

func (in *Instance) latentMatters(gene int) bool {
	rest, block := Profile{0.5, 0.5, 0.5}, Dose{Target(gene), Block}
	if len(in.Genes) > ExactLimit {
		return in.solver.approach(screeningSteps, block).Distance(rest) > latentEffect+margin
	}
	blocked, settled := in.solver.Phenotypes(block)
	return settled && blocked.Distance(rest) > latentEffect+margin
}

// intoSmallestReadout returns a way to wire latent genes straight to a phenotype.
func (in *Instance) intoSmallestReadout(inhibition float64) func(gene int) {
	return func(gene int) {
		smallest := &in.Phenotypes[0]
		for i := range in.Phenotypes {
			if len(in.Phenotypes[i].Terms) < len(smallest.Terms) {
				smallest = &in.Phenotypes[i]
			}
		}
		stream := portable.NewStream(in.key.For("latent", int64(gene)))
		smallest.Terms = append(smallest.Terms, Term{gene, signedWeight(stream, 0.7, 1.5, inhibition)})
	}
}
