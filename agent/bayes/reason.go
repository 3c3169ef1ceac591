package bayes

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"luca/world/organism"
)

// These sentences come from the reader alone, and so cannot hold the truth.

// faultBelief names the likeliest fault, and the next if it has a real chance.
func (s *Scientist) faultBelief() string {
	const negligible = 0.01
	faults := s.Reader.Faults()
	belief := "The likeliest fault is " + faults[0].String()
	if faults[1].Probability >= negligible {
		belief += ", then " + faults[1].String()
	}
	return belief
}

// String spells the fault and its probability, which is never rounded up to 1.
func (s Suspect) String() string {
	return fmt.Sprintf("%s %s (%.2f)", s.Target, s.Type, min(s.Probability, 0.99))
}

func (s *Scientist) planReason(plan Plan) string {
	r := s.Reader
	d, _ := r.read(plan.Interventions) // which the planner spelt
	e := r.newUtility(r.home(d))
	topic := "the fault"
	if x := e.probe(d); s.Config.Predict && e.taskBits(x) >= e.faultBits(x) {
		topic = "how pairs of genes act together"
	}
	belief := fmt.Sprintf("I have a likely readout for %d of the %d genes", len(r.Network()), r.genes)
	if r.seeksFault() {
		belief = s.faultBelief()
	}
	return fmt.Sprintf("%s, and I expect %s to tell me most (%.2f bits, mainly about %s).", belief, spellDoses(plan.Interventions), plan.Bits, topic)
}

func (s *Scientist) diagnosisReason(d organism.Diagnosis) string {
	return fmt.Sprintf("%s, so %s %s is the diagnosis that I expect to score best.", s.faultBelief(), d.Target, d.Type)
}

func (s *Scientist) treatmentReason(treatment organism.Interventions, restored float64, conclusion string) string {
	return fmt.Sprintf("%s, and I expect %s to restore most (%.2f of the aberrant phenotypes), %s.", s.faultBelief(), spellDoses(treatment), restored, conclusion)
}

func (s *Scientist) forecastReason(f Forecast) string {
	var intervals []string
	for _, label := range s.Reader.labels {
		intervals = append(intervals, fmt.Sprintf("%s %.2f to %.2f", label, f.Low[label], f.High[label]))
	}
	return "My 90% intervals are " + strings.Join(intervals, ", ") + ", so I give the values likeliest to lie within 0.10 of the truth."
}

func spellDoses(interventions organism.Interventions) string {
	var doses []string
	for _, target := range slices.Sorted(maps.Keys(interventions)) {
		doses = append(doses, string(interventions[target])+" "+target)
	}
	return strings.Join(doses, " + ")
}
