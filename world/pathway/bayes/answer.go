package bayes

import (
	"cmp"
	"slices"

	"luca/world/pathway"
	"luca/world/portable"
)

const (
	scorerTests = 512
	passes      = 2 // over the genes
	rulesTried  = 8 // for each gene
)

// A scorer scores an answer against each sample, as if that were the truth.
type scorer struct {
	pathway.TestSet
	responses []pathway.Response
}

func (r *Reader) network(m *model) pathway.Network {
	n := pathway.Network{Names: r.names(), Rules: make([]pathway.Expr, r.genes)}
	for gene := range m.rules {
		n.Rules[gene] = m.rules[gene].expr()
	}
	return n
}

func (r *Reader) newScorer() scorer {
	tests := pathway.RandomBatch(portable.NewStream(r.key("tests", 0)), r.genes, len(r.signals), r.info.Holds, scorerTests)
	j := scorer{TestSet: pathway.TestSet{Tests: tests, Controls: tests.Controls()}}
	for _, gene := range r.readable {
		j.Readable = append(j.Readable, int(gene))
	}
	samples := r.posterior()
	j.responses = make([]pathway.Response, len(samples))
	each(len(samples), func(i int) { j.responses[i] = j.Respond(r.network(samples[i]).Simulator()) })
	return j
}

func (j scorer) expected(answer pathway.Response) (score float64) {
	for _, truth := range j.responses {
		score += j.Agreement(truth, answer)
	}
	return score / float64(len(j.responses))
}

// Answer returns the model with the best expected score that it can find, and that
// score. It starts from the best sample, and tries the other samples' rules in it.
func (r *Reader) Answer() (answer pathway.Network, expected float64) {
	j, samples := r.newScorer(), r.posterior()
	scores := make([]float64, len(samples))
	each(len(samples), func(i int) { scores[i] = j.expected(j.responses[i]) })
	expected = slices.Max(scores)
	answer = r.network(samples[slices.Index(scores, expected)])
	for range passes {
		for gene := range r.genes {
			options := commonRules(samples, gene, rulesTried)
			scores := make([]float64, len(options))
			each(len(options), func(i int) {
				trial := pathway.Network{Names: answer.Names, Rules: slices.Clone(answer.Rules)}
				trial.Rules[gene] = options[i].expr()
				if s := trial.Simulator(); r.prior.feedback > 0 || !s.HasLoop() {
					scores[i] = j.expected(j.Respond(s))
				}
			})
			if best := slices.Max(scores); best > expected {
				expected, answer.Rules[gene] = best, options[slices.Index(scores, best)].expr()
			}
		}
	}
	return answer, expected
}

// commonRules lists a gene's most frequent rules, counting too what is left of each without one literal.
func commonRules(samples []*model, gene, most int) []rule {
	var rules []rule
	counts := map[rule]int{}
	count := func(r rule, n int) {
		r = r.canonical()
		if counts[r] == 0 {
			rules = append(rules, r)
		}
		counts[r] += n
	}
	for _, m := range samples {
		r := m.rules[gene]
		count(r, 3)
		for i := 0; i < int(r.n) && r.n > 1; i++ {
			count(r.without(i), 1)
		}
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(counts[b], counts[a]) })
	return rules[:min(most, len(rules))]
}
