package main

import (
	"context"

	"luca/agent"
	"luca/audit"
	"luca/record"
	"luca/world"
)

// An interval holds the thresholds that the evidence allows, all equally likely.
type interval struct{ low, high int }

func (i interval) middle() int { return (i.low + i.high) / 2 }

func (i *interval) narrow(r response) {
	if r.Responds {
		i.high = min(i.high, r.Dose)
	} else {
		i.low = max(i.low, r.Dose+1)
	}
}

// search spends the budget on the doses that next picks, and answers from what they show.
func search(next func(interval) int) agent.Func {
	return func(_ context.Context, e agent.Episode) error {
		belief := interval{1, doses(e.Brief().Settings)}
		for range e.Brief().Budget {
			r, err := agent.Ask[response](e, "treat", dose{next(belief)})
			if err != nil {
				return err
			}
			belief.narrow(r)
		}
		_, err := agent.Ask[world.Ended](e, "answer", dose{belief.middle()})
		return err
	}
}

var bisect = agent.Builtin{Name: "bisect", Version: 1, Agent: search(interval.middle)}

// Agents implements agent.World.
func (World) Agents() []agent.Builtin {
	return []agent.Builtin{{Name: "titrate", Version: 1, Agent: search(func(i interval) int { return i.low })}, bisect}
}

// Reference implements audit.World.
func (World) Reference() audit.Reference {
	return audit.Reference{Agent: bisect, NewAuditor: func(brief world.Brief, e world.Episode) audit.Auditor {
		return &auditor{interval{1, doses(brief.Settings)}, e.Clone()}
	}}
}

// An auditor reads another agent's experiments as bisect would.
type auditor struct {
	belief interval
	unused world.Episode // in which to have its answer scored
}

func (a *auditor) Observe(reply world.Reply) error {
	if r, ok := reply.Result.(response); ok {
		a.belief.narrow(r)
	}
	return nil
}

func (a *auditor) Scores() (world.Scores, error) {
	a.unused.Call("answer", record.Encode(dose{a.belief.middle()}))
	return a.unused.End().Scores, nil
}
