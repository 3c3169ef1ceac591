package report_test

import (
	"slices"
	"strings"
	"testing"

	"luca/record"
)

func TestBackwardsIsPairedAndTestedAgainstTheControl(t *testing.T) {
	var e episodes
	e.add(group("model"), 0.9, 0.9, 0.9, 0.9, 0.9, 0.9, 0.9, 0)
	unscore(e.add(group("model", "variant=backwards"), 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0, 1)[7], record.Skipped)
	e.add(group("heuristic"), 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5)
	e.add(group("heuristic", "variant=backwards"), 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4)
	// Seven of seven differences in one direction give p = 2/2⁷, and no test of their signs can give less.
	expect(t, e.section(t, "backwards"),
		"model 7 0.900 0.300 +0.600 […] 0.016 0.016", "heuristic 8 0.500 0.400 +0.100 […] 0.008 0.016",
		"model 7 heuristic +0.500 […] 0.016 0.016", "2 7 0.016")
}

func TestVocabularyAndStanceEachHoldTheOtherFixed(t *testing.T) {
	var e episodes
	e.add(group("a"), 0.1)
	e.add(group("a", "vocabulary=real"), 0.2)
	e.add(group("a", "stance=permit"), 0.4)
	e.add(group("a", "vocabulary=real", "stance=permit"), 0.8)
	expect(t, e.section(t, "vocabulary"), "earned: real minus invented …", "stance=suppress", "a 1 … +0.100 …", "stance=permit", "a 1 … +0.400 …",
		"earned: permit minus suppress …", "vocabulary=invented", "a 1 … +0.300 …", "vocabulary=real", "a 1 … +0.600 …")
}

func TestScalingIsInOrderOfSize(t *testing.T) {
	var e episodes
	e.add(group("a", "genes=160"), 0.3)
	e.add(group("a"), 0.9)
	e.add(group("a", "genes=40"), 0.6)
	e.add(group("a", "genes=80", "rules=published"), 0)
	got := e.section(t, "scaling")
	expect(t, got, "genes=20", "a 1 0.900 …", "genes=40", "a 1 0.600 …", "genes=160", "a 1 0.300 …")
	if slices.Contains(got, "genes=80") {
		t.Error("other rules joined the series")
	}
}

func TestScalingShowsASeriesOfTwoSizesBesideALongerOne(t *testing.T) {
	var e episodes
	for _, changes := range [][]string{{}, {"genes=40"}, {"genes=80"}, {"tier=hard"}, {"tier=hard", "genes=30"}} {
		e.add(group("a", changes...), 1)
	}
	expect(t, e.section(t, "scaling"), "genes=80", "…tier=hard…", "genes=30")
}

func TestNoIntervalOfACountPassesItsLimit(t *testing.T) {
	for _, name := range []string{"organism", "circuit", "pathway"} {
		var e episodes
		for agent, count := range map[string]float64{"all": 8, "none": 0} {
			for _, s := range e.add(group(agent, "world="+name, "budget=8"), 1, 1, 1, 1) {
				s.Measures = map[string]float64{"experiments": count, "rounds_used": count}
			}
		}
		// Four of four give the Clopper–Pearson interval [0.398, 1] of the limit.
		got := e.section(t, "strategy")
		expect(t, got, "all 4 8.0 [3.1, 8.0]…", "none 4 0.0 [0.0, 4.9]…")
		if name == "pathway" {
			expect(t, got, "all 4 8.0 [3.1, 8.0] 8.0 [3.1, 8.0]")
		}
	}
}

func TestTotalsSayWhatTheyCover(t *testing.T) {
	var e episodes
	e.add(group("a", "tier=hard"), 1)
	e.add(group("a", "tier=hard", "mode=disease"), 1)
	expect(t, e.section(t, "outcomes"), "In all (…tier=hard; summed over 2 conditions)")
}

func TestTheOverviewHasAColumnForEachCondition(t *testing.T) {
	var e episodes
	e.add(group("a", "tier=easy"), 1, 1)
	e.add(group("a", "tier=hard"), 0.5)
	unscore(e.add(group("b", "tier=easy"), 0, 0, 0)[2], record.Failed)
	expect(t, e.section(t, "overview"), "LUCA report. Made by LUCA 0… from 6 episodes, on seeds 0-2 of the test split.",
		"agent n easy hard", "a 2 1.000 […] 0.500 […] n=1", "b 2 0.000 […] –", "No mean includes the 1 episode in error…", "Methods. …")
}

func TestADefaultIsShownByItsValueBesideOthers(t *testing.T) {
	var e episodes
	for _, budget := range []string{"budget=12", "budget=8", "budget=4"} {
		e.add(group("a", "world=circuit", budget), 1)
	}
	expect(t, e.section(t, "overview"), "agent n budget=4 budget=8 budget=12")
}

func TestAnAgentWithNoScoreComesLast(t *testing.T) {
	var e episodes
	e.add(group("first"), 1)
	e.add(group("second"), 0)
	unscore(e.add(group("absent", "tier=hard"), 0)[0], record.Unfinished)
	expect(t, e.section(t, "overview"), "first …", "second …", "absent …")
}

func TestScalingDrawsOnlyAgentsWithSeveralSizes(t *testing.T) {
	var e episodes
	e.add(group("grower"), 1)
	e.add(group("grower", "genes=40"), 1)
	e.add(group("bystander"), 1)
	section, _ := e.report().Section("scaling")
	if svg := string(section.Figures[0].SVG()); !strings.Contains(svg, "grower") || strings.Contains(svg, "bystander") || !strings.Contains(section.Figures[0].Caption, "left out") {
		t.Error(svg)
	}
}

func TestDiagnosisByTrait(t *testing.T) {
	var e episodes
	for i, s := range e.add(group("a", "mode=disease"), 0, 0, 0, 0) {
		s.Scores["diagnosis"], s.Scores["rescue"] = []float64{1, 0.5, 0, 0}[i], 1
		s.Measures = map[string]float64{"blind_diagnosis": []float64{0, 1, 0, 0}[i]}
		s.Traits = map[string]string{"fault_type": []string{"LOCK_HI", "LOCK_HI", "LOCK_HI", "PERSIST"}[i]}
	}
	expect(t, e.section(t, "diagnosis"), "agent n all LOCK_HI PERSIST", "a 4 0.375 […] 0.500 […] n=3 0.000 […] n=1", "a 4 0.250 […] 1 0.500 […] n=1")
	expect(t, e.section(t, "scores"), "agent n rescue minus diagnosis", "a 4 +0.625 …")
}

func TestTheAuditCountsOnlyTheLatestReference(t *testing.T) {
	var e episodes
	for i, s := range e.add(group("a", "mode=disease"), 0, 0, 0, 0, 0)[:4] {
		s.Audit = &record.Audit{
			Version:  []int{2, 2, 2, 1}[i],
			Gaps:     map[string]record.Gap{"diagnosis": {Agent: []float64{0, 0, 1, 1}[i], Reader: []float64{1, 1, 1, 0}[i], Reference: []float64{1, 0, 1, 1}[i]}},
			Verdicts: map[string]record.Verdict{"diagnosis": {Name: []string{record.EvidenceIgnored, record.EvidenceIgnored, record.Supported, record.Lucky}[i]}},
			Failures: []map[string]bool{{"rescue_without_diagnosis": true, "signal_test_unused": true}, {"rescue_without_diagnosis": false}, nil, nil}[i],
		}
	}
	got := e.section(t, "audit")
	expect(t, got, "a 3 -0.333 […] +0.667 […] 0.333 1.000 0.667", "Audits by an…",
		"agent answers supported lucky evidence ignored evidence underused evidence lacking", "a 3 1 0 2 0 0", "a 1 2 1 1")
	if !strings.Contains(strings.Join(got, " "), "no proven ceiling") {
		t.Error("the caveat is missing")
	}
}

func TestCostAndOutcomes(t *testing.T) {
	var e episodes
	played := slices.Concat(e.add(group("m"), 1, 1, 1), e.add(group("m", "tier=hard"), 1))
	for i, s := range played {
		s.Meta.Usage, s.Meta.Incidents = &record.Usage{Input: 1000, Output: 100, Cost: new(0.25)}, map[string]int{"nudges": i}
		s.Measures = map[string]float64{"refused_calls": 2}
	}
	played[1].Meta.Usage.Cost, played[1].Ending = nil, "refusal"
	unscore(played[2], record.Failed)
	played[2].Measures = nil
	e.add(group("free"), 1)
	if got := strings.Join(e.section(t, "cost"), " "); strings.Contains(got, "different seeds") {
		t.Errorf("an agent that is not shown is warned of: %s", got)
	}
	expect(t, e.section(t, "cost"), "m 2 1000 […] 100 […] 0.2500 […] n=1", "m 4 4000 0 400 0 0.7500 1")
	expect(t, e.section(t, "outcomes"), "agent episodes errors skipped finished refusal refused calls", "m 4 1 0 2 1 6", "agent nudges", "m 6", "m 3 1 0 1 1 4")
}

func TestAgreementOnHardSeeds(t *testing.T) {
	var e episodes
	e.add(group("a"), 0.9, 0.1, 0.5, 0.3, 0.7)
	e.add(group("b"), 0.5, 0.2, 0.3, 0.1, 0.4, 0)
	// The ranks differ by one swap: 1 − 6·2 / (5·24).
	expect(t, e.section(t, "seeds"), "a 5 0.500 […] 0.283 0.100 0.300 0.500 0.700 0.900", "a 5 +0.900 …", "2 5 1, 3")
}
