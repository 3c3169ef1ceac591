package bayes

import (
	"math"
	"math/rand/v2"

	"luca/world/organism"
)

// A utility values experiments on one panel, at one moment.
type utility struct {
	*panel
	goals []goal
	// otherwise is each target's moments, should the fault lie elsewhere.
	otherwise map[*target]*moments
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
const resolution = 0.06

func (r *Reader) newUtility(p *panel) *utility {
	a := &utility{panel: p, otherwise: map[*target]*moments{}, singles: map[dose]*probe{}}
	if !r.config.Predict {
		return a
	}
	for _, t := range r.tasks {
		if t.open && (t.design[0].panel == p || t.design[1].panel == p) {
			a.addGoal(t.design, 1)
		}
	}
	if hidden := r.config.NumTasks - len(r.tasks); hidden > 0 {
		a.guessTasks(float64(hidden))
	}
	return a
}

func (a *utility) addGoal(d design, weight float64) {
	g := goal{probe: a.probe(d), weight: weight}
	for p, z := range g.logits {
		y, _ := z.respond()
		g.leverage[p] = y.variance / (y.variance + resolution*resolution) / z.variance
	}
	a.goals = append(a.goals, g)
}

// guessTasks draws tasks that have a gene in the panel, as the world might.
func (a *utility) guessTasks(hidden float64) {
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
	const tasksPerTarget, triesPerTask = 4, 100
	wanted := tasksPerTarget * len(a.targets)
	counts, found := map[[2]dose]float64{}, [][2]dose{}
	total := 0.0
	for draw := 0; draw < triesPerTask*wanted && total < float64(wanted); draw++ {
		x, y := a.targets[pick(dice, reads)], r.targets[dice.IntN(r.genes)]
		if x == y || dice.Float64()*(x.reads[0]+x.reads[1]+x.reads[2]) > vec(x.reads).dot(vec(y.reads)) {
			continue
		}
		pair := [2]dose{{x, dice.IntN(3)}, {y, dice.IntN(3)}}
		design(pair[:]).sorted()
		if a.plausible(pair, dice) {
			total++
			if counts[pair] == 0 {
				found = append(found, pair)
			}
			counts[pair]++
		}
	}
	share := min(1, 2*mass/float64(r.config.NumReadout()))
	for _, pair := range found {
		a.addGoal(pair[:], hidden*share*counts[pair]/total)
	}
}

// plausible reports whether one rough draw of a pair's effects makes a valid task.
func (a *utility) plausible(pair [2]dose, dice *rand.Rand) bool {
	var o overlap
	for _, d := range pair {
		o.add(d.shared(d.slot))
	}
	var logits [phenotypes]vec
	scale := interactionScale(dice)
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
func (a *utility) starts() (starts []design) {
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
func (a *utility) bits(d design) float64 {
	if a.reader.looksUp(d) {
		return math.Inf(-1)
	}
	x := a.probe(d)
	return a.taskBits(x) + a.faultBits(x)
}

// taskBits is how far the best linear use of a reading narrows the tasks' answers.
// A task counts for the mean of its phenotypes, as it does in the score.
func (a *utility) taskBits(x *probe) (bits float64) {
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
		bits -= g.weight * math.Log2(left) / (2 * phenotypes)
	}
	return bits
}

// respond returns the moments of the reading of a logit, and its mean slope.
func (n noise) respond(z scalar) (y scalar, slope float64) {
	y, slope = scalar{z.mean, z.variance + n.logit}.respond()
	y.variance += n.reading
	return y, slope
}
