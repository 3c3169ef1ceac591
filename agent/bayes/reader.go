// Package bayes is the reference scientist for the organism world. Its Reader
// turns any measurements into beliefs, and its Planner picks the next experiment.
//
// It knows the equations and the public prior, and never the instance. It is a
// strong approximation and no proven ceiling: docs/bayes.md has the method.
package bayes

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"luca/world/organism"
)

// Version rises with any change to the reader's or the planner's answers.
const Version = 1

// A Reader holds the posterior of one organism. It is a function of the evidence
// that it was given, in order: questions change nothing. It is not safe for
// concurrent use.
type Reader struct {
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
	blame      blame
	roleWeight [unread + 1]float64 // logs
	tasks      []*task

	scratch weighing
}

// A panel is a run of targets whose experiments share a batch, while it has room.
type panel struct {
	targets []*target
	*batch
	changes int
}

// An organism with more targets than onePanel is split into panels of panelSize.
const onePanel, panelSize = 32, 12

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
	r.sumBlame()
	r.blame.priorLocks = max(r.blame.locks, tiny)

	size := panelSize
	if len(r.targets) <= onePanel {
		size = onePanel
	}
	for targets := range slices.Chunk(r.targets, size) {
		p := &panel{targets: targets, batch: r.newBatch()}
		for _, t := range targets {
			t.panel = p
			r.portray(t)
		}
		r.panels = append(r.panels, p)
	}
	return r
}

func (r *Reader) addTarget(name string, t target) {
	t.name, t.index = name, len(r.targets)
	r.targets, r.named[name] = append(r.targets, &t), &t
}

func (r *Reader) newBatch() *batch { return &batch{reader: r, linked: map[*target]*link{}} }

// roleSize is how many listed genes have a role.
func (r *Reader) roleSize(role int) float64 {
	if role == unread {
		return float64(r.genes - r.config.NumReadout())
	}
	return float64((r.config.NumReadout() + phenotypes - 1 - role) / phenotypes)
}

func (r *Reader) priorRoleWeight(role int) float64 {
	return math.Log(max(r.roleSize(role), 0.1) / float64(max(r.genes, 1)))
}

// balanceRoles takes a Newton step towards the weights under which each readout
// has its known size. In a large organism no one gene bears on the others.
func (r *Reader) balanceRoles() {
	const slack = 0.15 // genes that the count may be off, for each unit of log weight
	for role := 0; role < phenotypes && len(r.panels) == 1; role++ {
		excess, give := slack*(r.roleWeight[role]-r.priorRoleWeight(role))-r.roleSize(role), slack
		for _, t := range r.targets {
			excess, give = excess+t.reads[role], give+t.reads[role]*(1-t.reads[role])
		}
		r.roleWeight[role] -= min(max(0.7*excess/give, -1), 1)
	}
}

func (r *Reader) sumBlame() {
	r.blame.locks, r.blame.signals = 0, 0
	for _, t := range r.targets {
		r.blame.add(1, t)
	}
}

func (r *Reader) portray(t *target) {
	_, behaves := r.blame.chances(t)
	t.portrait = t.mixed(behaves)
}

// settle runs expectation propagation on a panel's batch.
func (r *Reader) settle(p *panel) {
	targets := slices.Clone(p.targets)
	for _, l := range p.links {
		if l.panel != p {
			targets = append(targets, l.target)
		}
	}
	for range rounds {
		p.factorise()
		p.listen(step)
		for _, t := range targets {
			if p.linked[t] != nil || len(r.panels) == 1 || t.roleSupport != [unread + 1]float64{} {
				r.weigh(t)
			}
		}
		if r.config.Disease {
			r.sumBlame()
		}
		for _, t := range targets {
			r.portray(t)
		}
		r.balanceRoles()
		for _, l := range p.links {
			l.send(step)
		}
	}
	p.factorise()
	p.changes++
}

var rounds, step = int(tune("rounds", 3)), tune("step", 0.6)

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
		if t.reading[p] = y; !ok || !(organism.Range{0, 1}).Contains(y) {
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
