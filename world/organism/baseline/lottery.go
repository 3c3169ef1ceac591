package baseline

import (
	"context"

	"luca/agent"
	"luca/agent/lab"
	"luca/world/organism"
	"luca/world/portable"
)

// Lottery shows what a score pays for no understanding. It guesses a fault, and
// treats four random genes at a time until a reading looks cured. Failing that,
// it repeats its best try. It predicts rest.
func Lottery(ctx context.Context, episode agent.Episode) error {
	l := lab.Open(episode)
	if l.Stopped(ctx) {
		return l.End()
	}
	dice, genes := portable.NewStream(episode.Dice()), l.Info.GeneNames
	l.Diagnose(genes[dice.Below(len(genes))], organism.FaultTypes()[dice.Below(3)])

	var best organism.Interventions
	for most := -1; l.Config.Rescue && most < len(l.Aberrant) && l.Budget() > 0 && !l.Stopped(ctx); {
		treatment := best
		if best == nil || l.Budget() > 1 {
			treatment = organism.Interventions{}
			for deck := dice.Deck(len(genes)); len(treatment) < 4 && deck.Left() > 0; {
				treatment[genes[deck.Deal()]] = organism.GeneVerbs()[dice.Below(2)]
			}
		}
		reading, _ := l.Rescue(treatment)
		if restored := l.Restored(reading); restored > most {
			best, most = treatment, restored
		}
	}
	l.Predict(func([]lab.Dose) organism.Profile { return l.Rest })
	return l.End()
}
