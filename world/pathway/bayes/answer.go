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

func (p *problem) network(m *model) pathway.Network {
	n := pathway.Network{Names: p.names(), Rules: make([]pathway.Expr, p.genes)}
	for gene := range m.rules {
		n.Rules[gene] = m.rules[gene].expr()
	}
	return n
}

func (r *Reader) newScorer() scorer {
	tests := pathway.RandomBatch(portable.NewStream(r.key("tests", 0)), r.genes, len(r.signals), r.info.Holds, scorerTests)
	s := scorer{TestSet: pathway.TestSet{Tests: tests, Controls: tests.Controls()}}
	for _, gene := range r.readable {
		s.Readable = append(s.Readable, int(gene))
	}
	samples := r.posterior()
	s.responses = make([]pathway.Response, len(samples))
	each(len(samples), func(i int) { s.responses[i] = s.Respond(r.network(samples[i]).Simulator()) })
	return s
}

func (s scorer) expected(answer pathway.Response) (score float64) {
	for _, truth := range s.responses {
		score += s.Agreement(truth, answer)
	}
	return score / float64(len(s.responses))
}

// Answer returns the model with the best expected score that it can find, and that
// score. It starts from the best sample, and tries the other samples' rules in it.
func (r *Reader) Answer() (answer pathway.Network, expected float64) {
	s, samples := r.newScorer(), r.posterior()
	scores := make([]float64, len(samples))
	each(len(samples), func(i int) { scores[i] = s.expected(s.responses[i]) })
	expected = slices.Max(scores)
	best := samples[slices.Index(scores, expected)]
	answer, chosen := r.network(best), slices.Clone(best.rules)
	for range passes {
		for gene := range r.genes {
			common, _ := commonRules(samples, gene)
			options := slices.DeleteFunc(common[:min(rulesTried, len(common))], func(o rule) bool { return o == chosen[gene].canonical() })
			scores := make([]float64, len(options))
			each(len(options), func(i int) {
				trial := pathway.Network{Names: answer.Names, Rules: slices.Clone(answer.Rules)}
				trial.Rules[gene] = options[i].expr()
				if simulator := trial.Simulator(); r.prior.feedback > 0 || !simulator.HasLoop() {
					scores[i] = s.expected(s.Respond(simulator))
				}
			})
			for i, score := range scores {
				if score > expected {
					expected, chosen[gene], answer.Rules[gene] = score, options[i], options[i].expr()
				}
			}
		}
	}
	return answer, expected
}

// commonRules lists a gene's rules in the samples, the commonest first, and counts each.
func commonRules(samples []*model, gene int) (rules []rule, counts map[rule]int) {
	counts = map[rule]int{}
	for _, m := range samples {
		r := m.rules[gene].canonical()
		if counts[r] == 0 {
			rules = append(rules, r)
		}
		counts[r]++
	}
	slices.SortStableFunc(rules, func(a, b rule) int { return cmp.Compare(counts[b], counts[a]) })
	return rules, counts
}

// A Guess is the commonest rule for one gene among the samples.
type Guess struct {
	pathway.Rule
	Share float64
}

// Guesses returns a Guess for each gene.
func (r *Reader) Guesses() []Guess {
	guesses, samples, names := make([]Guess, r.genes), r.posterior(), r.names()
	for gene := range guesses {
		rules, counts := commonRules(samples, gene)
		guesses[gene] = Guess{pathway.Rule{Gene: names[gene], Rule: rules[0].expr().Format(names)}, float64(counts[rules[0]]) / float64(len(samples))}
	}
	return guesses
}
