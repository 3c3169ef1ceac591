package bayes

import (
	"math"

	"luca/world/organism"
)

// A batch is a set of experiments that are read jointly, as a Gaussian process
// over their logits. Batches speak to one another through their targets, which
// keeps the cost of a measurement the same however many came before.
type batch struct {
	reader *Reader
	trials []*trial
	links  []*link
	linked map[*target]*link

	// For each phenotype, with K the covariance of the trials' sites:
	roots    [phenotypes][][]float64 // K's lower Cholesky factor
	whitened [phenotypes][]float64   // the sites' surprise, divided by that
}

// maxTrials bounds a batch, whose cost is cubic.
const maxTrials = 64

// A link carries the messages between a target and a batch.
type link struct {
	*target
	uses     []use
	toBatch  [phenotypes]factor // what is known of the target from elsewhere
	prior    [phenotypes]normal // the same, by its moments
	toTarget [phenotypes]factor // what the batch says of it
}

// A use is a dose of one of a batch's trials.
type use struct{ trial, dose int }

// A trial is a measurement.
type trial struct {
	layout
	reading organism.Profile
	exact   bool
	// sites are the Gaussian readings of the logits that stand in for the real ones.
	sites [phenotypes]scalar
}

// A layout is a design as one batch sees it.
type layout struct {
	design
	priors []*[phenotypes]normal
	shares []organism.Profile
}

func (b *batch) lay(l *layout) {
	l.priors, l.shares = l.priors[:0], l.shares[:0]
	var held organism.Profile
	for _, d := range l.design {
		for p := range held {
			held[p] += d.reads[p]
		}
	}
	for _, d := range l.design {
		prior, share := &d.effects, organism.Profile{}
		if link := b.linked[d.target]; link != nil {
			prior = &link.prior
		}
		for p := range share {
			share[p] = b.reader.prior.interaction.share(d.reads[p], held[p])
		}
		l.priors, l.shares = append(l.priors, prior), append(l.shares, share)
	}
}

// mean is that of a layout's logits, before this batch's trials.
func (b *batch) mean(l *layout, p int) float64 {
	mean := b.reader.symptoms[p].mean
	for i, d := range l.design {
		mean += l.shares[i][p] * l.priors[i][p].mean[d.slot]
	}
	return mean
}

// kernel is the covariance of two layouts' logits, before this batch's trials.
func (b *batch) kernel(x, y *layout) (cov organism.Profile) {
	var shared int
	var o overlap
	x.meet(y.design, func(i, j int) {
		for p := range cov {
			cov[p] += x.shares[i][p] * y.shares[j][p] * x.priors[i][p].cov[x.design[i].slot][y.design[j].slot]
		}
		shared++
	})
	if shared > 1 {
		x.meet(y.design, func(i, j int) { o.add(x.design[i].shared(y.design[j].slot)) })
		for p := range cov {
			cov[p] += b.reader.prior.interaction.covariance(&o, p)
		}
	}
	return cov
}

func (b *batch) add(t *trial) {
	for i, d := range t.design {
		l := b.linked[d.target]
		if l == nil {
			l = &link{target: d.target}
			l.send(1)
			b.links, b.linked[d.target] = append(b.links, l), l
		}
		l.uses = append(l.uses, use{len(b.trials), i})
	}
	guess := b.probe(t.design)
	for p := range t.sites {
		t.sites[p] = b.reader.site(guess.logits[p], t.reading[p], t.exact)
	}
	b.trials = append(b.trials, t)
}

// factorise sets roots and whitened from the links and the sites.
func (b *batch) factorise() {
	for i, t := range b.trials {
		b.lay(&t.layout)
		for p := range b.roots {
			if i == len(b.roots[p]) {
				b.roots[p], b.whitened[p] = append(b.roots[p], make([]float64, i+1)), append(b.whitened[p], 0)
			}
		}
		for j, u := range b.trials[:i+1] {
			for p, cov := range b.kernel(&t.layout, &u.layout) {
				b.roots[p][i][j] = cov
			}
		}
		for p, root := range b.roots {
			row := root[i]
			b.whiten(p, row[:i])
			row[i] = math.Sqrt(max(row[i]-dot(row[:i], row), 0) + t.sites[p].variance)
			b.whitened[p][i] = (t.sites[p].mean - b.mean(&t.layout, p) - dot(row[:i], b.whitened[p])) / row[i]
		}
	}
}

// whiten divides x by the Cholesky factor, in place.
func (b *batch) whiten(p int, x []float64) {
	first := 0
	for first < len(x) && x[first] == 0 {
		first++
	}
	for i := first; i < len(x); i++ {
		row := b.roots[p][i]
		x[i] = (x[i] - dot(row[first:i], x[first:])) / row[i]
	}
}

// updateSites updates the sites, and what the batch says of each of its targets.
func (b *batch) updateSites(step float64) {
	n := len(b.trials)
	room := make([]float64, n*n+n)
	pulls := room[n*n:] // K⁻¹ times the sites' surprise
	column := func(i int) []float64 { return room[i*n:][:n] }
	precision := func(i, j int) float64 { return dot(column(i)[max(i, j):], column(j)[max(i, j):]) }
	for p := range phenotypes {
		clear(room)
		for i := range n {
			column(i)[i] = 1
			b.whiten(p, column(i))
			pulls[i] = dot(column(i), b.whitened[p])
		}
		for _, l := range b.links {
			var seen factor
			for _, u := range l.uses {
				t := b.trials[u.trial]
				slot, share := t.design[u.dose].slot, t.shares[u.dose][p]
				seen.shift[slot] += share * pulls[u.trial]
				for _, v := range l.uses {
					s := b.trials[v.trial]
					seen.precision[slot][s.design[v.dose].slot] += share * s.shares[v.dose][p] * precision(u.trial, v.trial)
				}
			}
			l.receive(p, &seen)
		}
		for i, t := range b.trials {
			site, variance := &t.sites[p], 1/precision(i, i)
			others := scalar{site.mean - variance*pulls[i], max(variance-site.variance, 1e-6)}
			fresh := b.reader.site(others, t.reading[p], t.exact)
			old, now := (1-step)/site.variance, step/fresh.variance
			*site = scalar{(old*site.mean + now*fresh.mean) / (old + now), 1 / (old + now)}
		}
	}
}

// receive takes the slope and curvature of the batch's log evidence in the
// target's prior mean, and keeps the likelihood that they imply.
func (l *link) receive(p int, seen *factor) {
	// With S the curvature, the likelihood's precision is S + S(Σ⁻¹ − S)⁻¹S.
	inner := l.toBatch[p].precision
	inner.add(-1, &seen.precision)
	inner.invert()
	message := *seen
	for i, row := range seen.precision {
		through := inner.apply(row)
		message.precision[i] = row.plus(1, seen.precision.apply(through))
		message.shift[i] += through.dot(seen.shift) + message.precision[i].dot(l.prior[p].mean)
	}
	l.likelihood[p].add(1, &message)
	l.likelihood[p].add(-1, &l.toTarget[p])
	l.toTarget[p] = message
}

// send moves the message to the batch a step towards the target's belief, less the batch's own word.
func (l *link) send(step float64) {
	const vaguest = 1.0 / 12 // a belief with two peaks would otherwise send a negative precision
	for p, belief := range l.effects {
		message := belief.factor()
		message.add(-1, &l.toTarget[p])
		message.precision.raise(vaguest)
		message.shift = message.precision.apply(belief.mean).plus(1, l.toTarget[p].precision.apply(belief.mean)).plus(-1, l.toTarget[p].shift)
		message.add(-1, &l.toBatch[p])
		l.toBatch[p].add(step, &message)
		l.prior[p], _ = l.toBatch[p].normal()
	}
}

// A probe is the posterior of the logits under a design.
type probe struct {
	layout
	logits    [phenotypes]scalar
	explained [phenotypes][]float64 // its whitened covariance with the trials
}

func (b *batch) probe(d design) *probe {
	x := &probe{layout: layout{d, make([]*[phenotypes]normal, 0, len(d)), make([]organism.Profile, 0, len(d))}}
	b.lay(&x.layout)
	n := len(b.trials)
	room := make([]float64, phenotypes*n)
	for i, t := range b.trials {
		for p, cov := range b.kernel(&x.layout, &t.layout) {
			room[p*n+i] = cov
		}
	}
	for p, variance := range b.kernel(&x.layout, &x.layout) {
		v := room[p*n:][:n]
		b.whiten(p, v)
		x.explained[p] = v
		x.logits[p] = scalar{b.mean(&x.layout, p) + dot(v, b.whitened[p]), max(variance-dot(v, v), 1e-8)}
	}
	return x
}

func (b *batch) covariance(x, y *probe) organism.Profile {
	cov := b.kernel(&x.layout, &y.layout)
	for p := range cov {
		cov[p] -= dot(x.explained[p], y.explained[p])
	}
	return cov
}
