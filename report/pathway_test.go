package report_test

import (
	"slices"
	"strings"
	"testing"

	"luca/report/render"
)

func TestReachIsWhereAnAgentFallsBehindTheReference(t *testing.T) {
	var e episodes
	for i, genes := range []string{"4", "8", "12", "48"} { // two of which are tiers
		for agent, score := range map[string]float64{"bayes": 1, "climber": []float64{1, 1, 0.9, 0.7}[i], "equal": 1, "lost": 0} {
			e.add(group(agent, "world=pathway", "genes="+genes), slices.Repeat([]float64{score}, 40)...)
		}
	}
	expect(t, e.section(t, "ladder"), "equal 40 >48 [48, ∞] no 4 4 48", "climber 40 24 […] yes 4 4 48", "lost 40 <4 [0, 4] no 4 4 48",
		"genes=4", "tier=easy, genes=8", "genes=12")
	expect(t, e.section(t, "leaderboard"), "genes=4", "tier=easy, genes=8", "genes=12", "tier=hard, genes=48")
	d, _ := e.report().Document("ladder")
	if len(d.Sections[0].Figures) != 1 || !strings.Contains(written(t, d, render.JSON), `"high": null`) {
		t.Error("the ladder lacks its figure, or its open interval")
	}
}

func TestALadderOfOneSizeGivesBounds(t *testing.T) {
	var e episodes
	for agent, score := range map[string]float64{"bayes": 1, "equal": 1, "lost": 0} {
		e.add(group(agent, "world=pathway", "genes=4"), slices.Repeat([]float64{score}, 40)...)
	}
	expect(t, e.section(t, "ladder"), "equal 40 >4 [4, ∞] no 1 4 4", "lost 40 <4 [0, 4] no 1 4 4", "Score by size…")
}

func TestRoundsAndLoopsTestTheirEnds(t *testing.T) {
	var e episodes
	for change, score := range map[string]float64{"rounds=1": 0.4, "rounds=8": 0.7, "rounds=36": 0.9, "feedback=0.5": 0.5} {
		e.add(group("a", "world=pathway", change), score)[0].Traits = map[string]string{"dynamics": "oscillating"}
	}
	expect(t, e.section(t, "rounds"), "rounds=1", "rounds=8", "rounds=36", "earned: rounds=36 minus rounds=1…", "a 1 0.900 0.400 +0.500 …")
	expect(t, e.section(t, "loops"), "earned: feedback=0.5 minus feedback=0…", "a 1 0.500 0.700 -0.200 …", "agent n oscillating")
}

func TestGuessingEarnsMoreOnAFile(t *testing.T) {
	var e episodes
	g := group("a", "world=pathway")
	g.FromFile = true
	e.add(g, 0.15)
	if got := strings.Join(e.section(t, "leaderboard"), " "); !strings.Contains(got, "can earn 0.2") {
		t.Error(got)
	}
}
