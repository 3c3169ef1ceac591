package bayes

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"luca/world/organism"
)

// A task is a revealed prediction task.
type task struct {
	design
	open bool
}

// Task returns the interventions of a task.
func Task(posed *organism.PosedTask) organism.Interventions {
	interventions := organism.Interventions{}
	for name, verb := range posed.Interventions {
		interventions[name] = verb.Type
	}
	return interventions
}

// revealed returns a task, or nil and its design if it has not been revealed.
func (r *Reader) revealed(interventions organism.Interventions) (*task, design, error) {
	d, err := r.read(interventions)
	if err != nil {
		return nil, nil, err
	}
	if len(d) != 2 || d[1].kind != gene {
		return nil, nil, errors.New("a task is an intervention on two genes")
	}
	for _, t := range r.tasks {
		if slices.Equal(t.design, d) {
			return t, d, nil
		}
	}
	return nil, d, nil
}

// looksUp reports whether a design holds both genes of an open task. Published
// rules allow that with an idle dose added, but it is looking up the answer.
func (r *Reader) looksUp(d design) bool {
	return slices.ContainsFunc(r.tasks, func(t *task) bool {
		held := 0
		t.meet(d, func(_, _ int) { held++ })
		return t.open && held == 2
	})
}

// Reveal takes a task, which shows that its two genes share a readout.
func (r *Reader) Reveal(interventions organism.Interventions) error {
	known, d, err := r.revealed(interventions)
	if err != nil || known != nil {
		return err
	}
	r.tasks = append(r.tasks, &task{d, true})
	for i, x := range d {
		for p, reads := range d[1-i].reads {
			x.roleSupport[p] += math.Log(reads + 1e-6)
		}
		x.roleSupport[unread] -= 40
		r.weigh(x.target)
	}
	r.propagate(d[0].panel)
	if d[1].panel != d[0].panel {
		r.propagate(d[1].panel)
	}
	return nil
}

// Answered closes a task, and takes its true values if the rules show them.
func (r *Reader) Answered(interventions organism.Interventions, truth organism.Readings) error {
	if err := r.Reveal(interventions); err != nil {
		return err
	}
	t, d, _ := r.revealed(interventions)
	t.open = false
	d[0].panel.changes++
	d[1].panel.changes++
	if truth == nil {
		return nil
	}
	return r.observe(interventions, truth, true)
}

// A Forecast is the reader's answer to a task.
type Forecast struct {
	// Answer has the values likeliest to lie within the tolerance of the truth.
	Answer organism.Readings
	// Low and High bound the central 90% of the posterior.
	Low, High organism.Readings
}

// Predict answers a task that has been revealed.
func (r *Reader) Predict(interventions organism.Interventions) (Forecast, error) {
	t, _, err := r.revealed(interventions)
	if err == nil && t == nil {
		err = errors.New("the task has not been revealed")
	}
	if err != nil {
		return Forecast{}, err
	}
	f := Forecast{organism.Readings{}, organism.Readings{}, organism.Readings{}}
	for p, values := range r.sampleAnswers(t.design) {
		slices.Sort(values)
		label := r.labels[p]
		f.Answer[label], f.Low[label], f.High[label] = bestWindow(values), values[len(values)/20], values[len(values)-1-len(values)/20]
	}
	return f, nil
}

// Within returns, for each phenotype, the probability that the noiseless result of an
// experiment lies within the tolerance of a value. It is quick, since it takes the
// posterior to be normal in logits.
func (r *Reader) Within(interventions organism.Interventions, values organism.Readings) (chances organism.Profile, err error) {
	d, err := r.read(interventions)
	if err != nil {
		return chances, err
	}
	for p, z := range r.home(d).probe(d).logits {
		y := values[r.labels[p]]
		chances[p] = z.within(logit(y-organism.Tolerance), logit(y+organism.Tolerance))
	}
	return chances, nil
}

// bestWindow returns the point that has most of the values within the
// tolerance, with the window's edges softened against sampling noise.
func bestWindow(values []float64) (best float64) {
	const grid, softness = 200, 0.012
	var counts [grid + 1]float64
	for _, y := range values {
		counts[int(y*grid+0.5)]++
	}
	highest := -1.0
	for i := range counts {
		score := 0.0
		for j, count := range counts {
			if count > 0 {
				score += count * sigmoid((organism.Tolerance-math.Abs(float64(i-j))/grid)/softness)
			}
		}
		if score > highest {
			best, highest = float64(i)/grid, score
		}
	}
	return best
}

// valid reports whether the logits under two doses, apart and together, could be a task's.
func (r *Reader) valid(logits *[phenotypes]vec) (joint organism.Profile, valid bool) {
	var rest, a, b organism.Profile
	for p, z := range logits {
		rest[p], a[p], b[p], joint[p] = sigmoid(r.symptoms[p].mean), sigmoid(z[0]), sigmoid(z[1]), sigmoid(z[2])
	}
	return joint, joint.Distance(rest) > organism.Tolerance &&
		(!r.config.Rules.DefeatAddition || organism.Add(rest, a, b).Distance(joint) > organism.Tolerance)
}

// sampleAnswers draws a task's answers from the posterior. The two doses' effects
// have their mixtures' shapes, and the batch's correlations.
func (r *Reader) sampleAnswers(d design) (values [phenotypes][]float64) {
	const fewest, wanted, mostDraws = 100, 1500, 20000
	// The approximations leave the posterior a little narrow.
	const caution = 1.08
	dice := rand.New(rand.NewPCG(uint64(d[0].index), uint64(d[1].index)))
	b := r.home(d).batch
	probes := [3]*probe{b.probe(d[:1]), b.probe(d[1:]), b.probe(d)}
	var roots [phenotypes]mat
	for i, x := range probes {
		for j, y := range probes {
			for p, cov := range b.covariance(x, y) {
				roots[p][i][j] = cov
			}
		}
	}
	shared := make([]float64, phenotypes)
	for p := range roots {
		roots[p], shared[p] = roots[p].root(), d[0].reads[p]+d[1].reads[p]
	}
	samplers := [2]*sampler{r.newSampler(d[0]), r.newSampler(d[1])}
	for draw := 0; len(values[0]) < fewest || len(values[0]) < wanted && draw < mostDraws; draw++ {
		role := pick(dice, shared)
		first, second, scale := samplers[0].draw(dice, role), samplers[1].draw(dice, role), interactionScale(dice)
		var logits [phenotypes]vec
		for p := range logits {
			means := vec{probes[0].logits[p].mean, probes[1].logits[p].mean, probes[2].logits[p].mean}
			logits[p] = means.plus(caution, roots[p].apply(vec{first[p], second[p], scale * dice.NormFloat64()}))
		}
		// If hardly any draw is valid the model is at fault, and must do without.
		if joint, valid := r.valid(&logits); valid || draw >= mostDraws {
			for p, y := range joint {
				values[p] = append(values[p], y)
			}
		}
	}
	return values
}

// interactionScale scales an interaction, keeping its variance: most pairs hardly
// interact, and a few do strongly.
func interactionScale(dice *rand.Rand) float64 {
	if dice.IntN(5) == 0 {
		return 2
	}
	return 0.5
}

// pick draws an index in proportion to its weight.
func pick(dice *rand.Rand, weights []float64) int {
	total := 0.0
	for _, w := range weights {
		total += w
	}
	left := total * dice.Float64()
	for i, w := range weights {
		left -= w
		if left < 0 {
			return i
		}
	}
	return len(weights) - 1
}

// A sampler draws a dose's effects from its mixture, in standard deviations from their mean.
type sampler struct {
	dose
	classes []class
	weights [unread + 1][]float64 // of the classes, by role
	parts   [phenotypes][]scalarMixture
}

type scalarMixture struct {
	weights []float64
	parts   []scalar
}

func (r *Reader) newSampler(d dose) *sampler {
	f := &r.families[d.kind]
	s := &sampler{dose: d, classes: f.classes}
	for role := range s.weights {
		s.weights[role] = make([]float64, len(f.classes))
	}
	_, behaves := r.faultOdds.chances(d.target)
	r.weighMixtures(d.target, &r.scratch)
	r.weighClasses(d.target, &r.scratch)
	weights := r.scratch.classes
	for state, span := range f.spans() {
		normalise(weights[span[0]:span[1]])
		for i := span[0]; i < span[1]; i++ {
			s.weights[f.classes[i].role][i] = weights[i] * behaves[state]
		}
	}
	for p, mixtures := range f.mixtures {
		for _, m := range mixtures {
			var posterior scalarMixture
			for i := range m {
				n, evidence := m[i].weigh(&d.likelihood[p])
				posterior.weights, posterior.parts = append(posterior.weights, evidence), append(posterior.parts, scalar{n.mean[d.slot], n.cov[d.slot][d.slot]})
			}
			normalise(posterior.weights)
			s.parts[p] = append(s.parts[p], posterior)
		}
	}
	return s
}

func (s *sampler) draw(dice *rand.Rand, role int) (standard organism.Profile) {
	for p, part := range s.classes[pick(dice, s.weights[role])].parts {
		m := &s.parts[p][part]
		x, whole := m.parts[pick(dice, m.weights)], s.effect(p)
		standard[p] = (x.mean + math.Sqrt(x.variance)*dice.NormFloat64() - whole.mean) / math.Sqrt(whole.variance)
	}
	return standard
}
