package bayes

import (
	"math"
	"math/rand/v2"

	"luca/world/organism"
)

// An appraisal values experiments on one panel, at one moment.
type appraisal struct {
	*panel
	goals []goal
	// otherwise is each target's portrait, should the fault lie elsewhere.
	otherwise map[*target]*portrait
	singles   map[dose]*probe
}

// A goal is a task that may be asked.
type goal struct {
	*probe
	weight float64 // how many times it is expected to be
	// leverage is the share of each answer's uncertainty that a unit of its logit's variance makes.
	leverage organism.Profile
}

// resolution is the error in a phenotype below which more precision is worth little.
var resolution = tune("res", 0.06)

func (r *Reader) appraise(p *panel) *appraisal {
	a := &appraisal{panel: p, otherwise: map[*target]*portrait{}, singles: map[dose]*probe{}}
	if !r.config.Predict {
		return a
	}
	for _, t := range r.tasks {
		if t.open && (t.design[0].panel == p || t.design[1].panel == p) {
			a.aim(t.design, 1)
		}
	}
	if hidden := r.config.NumTasks - len(r.tasks); hidden > 0 {
		a.guessTasks(float64(hidden))
	}
	return a
}

func (a *appraisal) aim(d design, weight float64) {
	g := goal{probe: a.probe(d), weight: weight}
	for p, z := range g.logits {
		y, _ := z.respond()
		g.leverage[p] = y.variance / (y.variance + resolution*resolution) / z.variance
	}
	a.goals = append(a.goals, g)
}

// guessTasks draws tasks that have a gene in the panel, as the world might.
func (a *appraisal) guessTasks(hidden float64) {
	r := a.reader
	dice := rand.New(rand.NewPCG(uint64(a.targets[0].index), uint64(a.changes)))
	reads, mass := make([]float64, len(a.targets)), 0.0
	for i, t := range a.targets {
		reads[i] = t.reads[0] + t.reads[1] + t.reads[2]
		mass += reads[i]
	}
	if mass == 0 {
		return
	}
	wanted := int(tune("goals", 4)) * len(a.targets)
	counts, found := map[[2]dose]float64{}, [][2]dose{}
	total := 0.0
	for draw := 0; draw < 400*wanted && total < float64(wanted); draw++ {
		x, y := a.targets[pick(dice, reads)], r.targets[dice.IntN(r.genes)]
		if x == y || dice.Float64()*(x.reads[0]+x.reads[1]+x.reads[2]) > vec(x.reads).dot(vec(y.reads)) {
			draw += 3
			continue
		}
		pair := [2]dose{{x, dice.IntN(3)}, {y, dice.IntN(3)}}
		design(pair[:]).sorted()
		if draw += 9; a.plausible(pair, dice) {
			if total++; counts[pair] == 0 {
				found = append(found, pair)
			}
			counts[pair]++
		}
	}
	share := min(1, 2*mass/float64(r.config.NumReadout()))
	for _, pair := range found {
		a.aim(pair[:], hidden*share*counts[pair]/total)
	}
}

// plausible reports whether one rough draw of a pair's effects makes a valid task.
func (a *appraisal) plausible(pair [2]dose, dice *rand.Rand) bool {
	var o overlap
	for _, d := range pair {
		o.add(d.shared(d.slot))
	}
	var logits [phenotypes]vec
	scale := roughness(dice)
	for p := range logits {
		rest := a.reader.symptoms[p].mean
		logits[p][2] = rest + scale*math.Sqrt(a.reader.prior.interaction.covariance(&o, p))*dice.NormFloat64()
		for i, d := range pair {
			effect := d.effect(p).mean + math.Sqrt(d.effect(p).variance)*dice.NormFloat64()
			logits[p][i] = rest + effect
			logits[p][2] += effect
		}
	}
	_, valid := a.reader.valid(&logits)
	return valid
}

// starts offers the search the likely tasks themselves, and the panel's signals all switched off.
func (a *appraisal) starts() (starts []design) {
	for _, g := range a.goals {
		if g.design[0].panel == g.design[1].panel {
			starts = append(starts, g.design)
		}
	}
	var off design
	for _, t := range a.targets {
		if t.kind != gene {
			off = append(off, dose{t, deactivate})
		}
	}
	if len(off) > 1 {
		starts = append(starts, off)
	}
	return starts
}

// bits is the information that is expected of an experiment.
func (a *appraisal) bits(d design) float64 {
	// Published rules let an agent measure an open task with an idle dose added.
	// That is looking up the answer, so the planner never holds both genes.
	for _, t := range a.reader.tasks {
		held := 0
		if t.meet(d, func(_, _ int) { held++ }); t.open && held == 2 {
			return math.Inf(-1)
		}
	}
	x := a.probe(d)
	return a.taskBits(x) + faultWeight*a.faultBits(x)
}

var faultWeight = tune("fw", 1)

// taskBits is how far the best linear use of a reading narrows the tasks' answers.
func (a *appraisal) taskBits(x *probe) (bits float64) {
	var precision organism.Profile
	for p, z := range x.logits {
		y, slope := a.reader.noise.respond(z)
		precision[p] = slope * slope / y.variance
	}
	for i := range a.goals {
		g, left := &a.goals[i], 1.0
		for p, cov := range a.covariance(x, g.probe) {
			left *= max(1-g.leverage[p]*cov*cov*precision[p], 1e-3)
		}
		bits -= g.weight * math.Log2(left) / 2
	}
	return bits
}

// respond returns the moments of the reading of a logit, and its mean slope.
func (n noise) respond(z scalar) (y scalar, slope float64) {
	y, slope = scalar{z.mean, z.variance + n.logit}.respond()
	y.variance += n.reading
	return y, slope
}

// An outlook is the reading that one hypothesis expects.
type outlook struct {
	chance  float64
	reading [phenotypes]scalar
}

// faultBits is the mutual information between a reading and the fault, which
// is on one of the experiment's targets or on none.
func (a *appraisal) faultBits(x *probe) float64 {
	r := a.reader
	if !r.seeksFault() {
		return 0
	}
	// The logits follow each dose's effect by their regression on it, which is
	// flat if the sum has been measured already.
	slopes := make([]organism.Profile, len(x.design))
	for i, d := range x.design {
		alone := a.alone(d)
		for p, cov := range a.covariance(x, alone) {
			slopes[i][p] = min(max(cov/alone.logits[p].variance, 0), 1)
		}
	}
	base, none := x.logits, 1.0
	shift := func(z *[phenotypes]scalar, i int, from, to *portrait) {
		for p := range z {
			slot, share := x.design[i].slot, slopes[i][p]
			z[p].mean += share * (to.effects[p].mean[slot] - from.effects[p].mean[slot])
			z[p].variance += share * share * (to.effects[p].cov[slot][slot] - from.effects[p].cov[slot][slot])
		}
	}
	outlooks := make([]outlook, 0, 16)
	expect := func(chance float64, logits [phenotypes]scalar) {
		o := outlook{chance: chance}
		for p, z := range logits {
			o.reading[p], _ = r.noise.respond(scalar{z.mean, max(z.variance, 0.05*x.logits[p].variance)})
		}
		outlooks = append(outlooks, o)
	}
	for i, d := range x.design {
		shift(&base, i, &d.portrait, a.innocent(d.target))
	}
	for i, d := range x.design {
		chances, _ := r.blame.chances(d.target)
		for state, chance := range chances {
			if chance > 1e-6 {
				logits := base
				shift(&logits, i, a.innocent(d.target), &d.given[state])
				expect(chance, logits)
				none -= chance
			}
		}
	}
	if len(outlooks) == 0 {
		return 0
	}
	expect(max(none, 1e-9), base)
	return information(outlooks)
}

func (a *appraisal) alone(d dose) *probe {
	if a.singles[d] == nil {
		a.singles[d] = a.probe(design{d})
	}
	return a.singles[d]
}

func (a *appraisal) innocent(t *target) *portrait {
	if a.otherwise[t] == nil {
		fault, behaves := a.reader.blame.chances(t)
		for state := 1; state < states; state++ {
			behaves[state] = max(behaves[state]-fault[state], 0)
		}
		a.otherwise[t] = new(t.mixed(behaves))
	}
	return a.otherwise[t]
}

// information estimates how many bits a reading tells of which outlook holds,
// from the Bhattacharyya overlap of each pair. That is a lower bound, and exact
// for outlooks that coincide or lie far apart.
func information(outlooks []outlook) (bits float64) {
	confused := make([]float64, len(outlooks))
	for i, a := range outlooks {
		confused[i] += a.chance
		for j, b := range outlooks[:i] {
			distance, widths := 0.0, 1.0
			for p, x := range a.reading {
				y := b.reading[p]
				sum := x.variance + y.variance
				distance += (x.mean - y.mean) * (x.mean - y.mean) / (4 * sum)
				widths *= 4 * x.variance * y.variance / (sum * sum)
			}
			overlap := math.Sqrt(math.Sqrt(widths)) * math.Exp(-distance)
			confused[i] += b.chance * overlap
			confused[j] += a.chance * overlap
		}
	}
	for i, a := range outlooks {
		bits -= a.chance * math.Log2(confused[i])
	}
	return bits
}
