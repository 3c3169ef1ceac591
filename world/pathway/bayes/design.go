package bayes

import (
	"slices"

	"luca/world/pathway"
	"luca/world/portable"
)

// A design is one experiment.
type design struct {
	holds   []literal // negated if held off
	signals []bool
}

func (d design) clone() design { return design{slices.Clone(d.holds), slices.Clone(d.signals)} }

func (p *problem) experiment(d design) pathway.Experiment {
	var s pathway.Setup
	for _, hold := range d.holds {
		if hold.not == 0 {
			s.On = append(s.On, int(hold.node))
		} else {
			s.Off = append(s.Off, int(hold.node))
		}
	}
	for i, on := range d.signals {
		if on {
			s.On = append(s.On, p.genes+i)
		}
	}
	slices.Sort(s.On)
	slices.Sort(s.Off)
	return p.index.Experiment(s)
}

func (p *problem) randomDesign(dice *portable.Stream, holds int) design {
	d := design{signals: make([]bool, len(p.signals))}
	for i := range d.signals {
		d.signals[i] = dice.Below(2) == 0
	}
	for len(d.holds) < holds {
		p.addHold(dice, &d)
	}
	return d
}

// addHold holds a random gene, unless it is held already.
func (p *problem) addHold(dice *portable.Stream, d *design) {
	hold := literal{node: uint16(dice.Below(p.genes)), not: -int8(dice.Below(2))}
	if !slices.ContainsFunc(d.holds, func(l literal) bool { return l.node == hold.node }) {
		d.holds = append(d.holds, hold)
	}
}

// mutate flips a signal, or turns over, drops, adds or replaces a hold.
func (p *problem) mutate(dice *portable.Stream, d *design) {
	kind := dice.Below(10)
	switch {
	case kind == 0 && len(d.signals) > 0:
		i := dice.Below(len(d.signals))
		d.signals[i] = !d.signals[i]
	case kind == 1 && len(d.holds) > 0:
		i := dice.Below(len(d.holds))
		d.holds[i].not = ^d.holds[i].not
	default:
		if len(d.holds) == p.info.Holds || kind == 2 && len(d.holds) > 0 {
			i := dice.Below(len(d.holds))
			d.holds = slices.Delete(d.holds, i, i+1)
		}
		if kind != 2 {
			p.addHold(dice, d)
		}
	}
}
