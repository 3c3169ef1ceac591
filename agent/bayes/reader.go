// Package bayes is the reference scientist for the organism world. Its Reader
// turns any measurements into beliefs, and its Planner picks the next experiment.
//
// It knows the equations and the public prior, and never the instance. It is a
// strong approximation and no proven ceiling: docs/bayes.md has the method.
package bayes

import (
	"cmp"
	"fmt"
	"slices"

	"luca/world/organism"
)

// Version rises with any change to the reader's or the planner's answers.
const Version = 1

// A Reader holds the posterior of one organism. It is a function of the evidence
// that it was given, in order: questions change nothing. It is not safe for
// concurrent use.
type Reader struct {
	// Quick makes Observe two or three times faster, and the beliefs a little rougher. It takes
	// fewer rounds, and keeps each target's posterior within a class until its likelihood has really moved.
	Quick bool
	// Steady damps the updates that can overshoot, so that the belief in a fault does not
	// swing while two explain the readings equally. Play does without it, and so keeps its Version.
	Steady bool

	config   organism.Config
	labels   []string
	prior    *prior
	noise    noise
	symptoms [phenotypes]symptom
	families [kinds]family
	// faultWeight turns the evidence for a state into its odds.
	faultWeight [kinds][states]float64

	targets    []*target // the genes, then the signals
	genes      int
	named      map[string]*target
	panels     []*panel
	faultOdds  faultOdds
	roleWeight [unread + 1]float64 // logs
	tasks      []*task

	scratch  classPosterior
	untested [kinds]classPosterior // which all targets of a kind share until their first experiment
}

// A panel is a run of targets whose experiments share a batch, while it has room.
type panel struct {
	targets []*target
	*batch
	changes        int     // counts what could alter a plan
	locks, signals float64 // its part of the faultOdds
}

// An organism with more targets than onePanel is split into panels of panelSize.
const onePanel, panelSize = 48, 12

// NewReader starts from what every agent is told.
func NewReader(config organism.Config, info organism.Info) *Reader {
	r := &Reader{config: config, labels: info.Phenotypes, prior: priorOf(config), noise: newNoise(config), genes: len(info.GeneNames), named: map[string]*target{}}
	for p, label := range info.Phenotypes {
		y, healthy := info.Baseline[label], info.HealthyRanges[label]
		rounding := 3e-5 / max(y*(1-y), 3e-5)
		r.symptoms[p] = symptom{scalar{logit(y), rounding*rounding + ridge}, logit(healthy[0]), logit(healthy[1]), slices.Contains(info.Aberrant, label)}
	}
	for role := range r.roleWeight {
		r.roleWeight[role] = r.priorRoleWeight(role)
	}
	var blank [kinds]target
	for kind, strata := range r.prior.strata {
		for _, s := range strata {
			r.families[kind].addSound(kind, s)
		}
		if config.Disease {
			r.families[kind].addFaults(kind, strata, &r.symptoms, r.prior.admissible)
		}
		blank[kind].kind = kind
		r.weighBlank(&blank[kind], len(info.Signals))
	}
	for _, name := range info.GeneNames {
		r.addTarget(name, blank[gene])
	}
	for _, s := range info.Signals {
		if s.Mode == organism.Inhibits {
			r.addTarget(s.Label, blank[inhibitor])
		} else {
			r.addTarget(s.Label, blank[activator])
		}
	}
	r.formPanels()
	return r
}

func (r *Reader) formPanels() {
	size := panelSize
	if len(r.targets) <= onePanel {
		size = onePanel
	}
	for targets := range slices.Chunk(r.targets, size) {
		p := &panel{targets: targets, batch: r.newBatch()}
		for _, t := range targets {
			t.panel = p
		}
		r.panels = append(r.panels, p)
	}
	r.sumOdds(r.panels)
	r.faultOdds.priorLocks = max(r.faultOdds.locks, tiny)
	for _, t := range r.targets {
		r.summarise(t)
	}
}

func (r *Reader) addTarget(name string, t target) {
	t.name, t.index = name, len(r.targets)
	r.targets, r.named[name] = append(r.targets, &t), &t
}

func (r *Reader) newBatch() *batch { return &batch{reader: r, linked: map[*target]*link{}} }

// read resolves interventions, spelt as the world reports them.
func (r *Reader) read(interventions organism.Interventions) (d design, err error) {
	for name, verb := range interventions {
		t := r.named[name]
		if t == nil {
			return nil, fmt.Errorf("%.40q is not a listed gene or signal", name)
		}
		slot := slices.Index(verbsOf(t.kind), verb)
		if slot < 0 {
			return nil, fmt.Errorf("%.40q is no verb for %s: choose from %v", verb, name, verbsOf(t.kind))
		}
		d = append(d, dose{t, slot})
	}
	return d.sorted(), nil
}

func (a design) sorted() design {
	slices.SortFunc(a, func(x, y dose) int { return cmp.Compare(x.index, y.index) })
	return a
}

// home is the panel that a design's trial joins.
func (r *Reader) home(d design) *panel {
	if len(d) == 0 {
		return r.panels[0]
	}
	// Not always the first dose's, which would crowd the early panels.
	sum := 0
	for _, x := range d {
		sum += x.index
	}
	return d[sum%len(d)].panel
}

// Observe takes the reading of an experiment or of a rescue attempt.
func (r *Reader) Observe(interventions organism.Interventions, reading organism.Readings) error {
	return r.observe(interventions, reading, false)
}

func (r *Reader) observe(interventions organism.Interventions, reading organism.Readings, exact bool) error {
	d, err := r.read(interventions)
	if err != nil {
		return err
	}
	t := &trial{layout: layout{design: d}, exact: exact}
	for p, label := range r.labels {
		y, ok := reading[label]
		t.reading[p] = y
		if !ok || !(organism.Range{0, 1}).Contains(y) {
			return fmt.Errorf("the reading needs a value from 0 to 1 for %s", label)
		}
	}
	if len(d) == 0 {
		return nil // the rest is known exactly
	}
	p := r.home(d)
	if len(p.trials) == maxTrials {
		p.batch = r.newBatch()
	}
	p.add(t)
	r.settle(p)
	return nil
}

// Network lists the genes that a phenotype more likely than not reads.
func (r *Reader) Network() (edges []organism.Edge) {
	for _, t := range r.targets {
		for p, reads := range t.reads {
			if reads <= 0.5 {
				continue
			}
			edge := organism.Edge{Gene: t.name, Phenotype: r.labels[p], Direction: organism.Inhibits}
			if effects := t.effects[p].mean; effects[boost] > effects[block] {
				edge.Direction = organism.Activates
			}
			edges = append(edges, edge)
		}
	}
	return edges
}
