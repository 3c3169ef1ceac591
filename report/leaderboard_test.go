package report_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"luca/record"
	"luca/report"
	"luca/report/render"
	"luca/world"
)

func TestTheLeaderboardRanksWithinEachCondition(t *testing.T) {
	var e episodes
	e.add(group("a", "tier=hard"), 0, 1)
	e.add(group("b", "tier=hard"), 1, 0)
	e.add(group("c", "tier=hard"), 0, 0)[0].Ending = "timeout"
	e.add(group("a", "tier=easy"), 0, 0)
	unscore(e.add(group("b", "tier=easy"), 1, 1)[1], record.Skipped)
	for _, s := range e.add(group("broken", "tier=easy"), 0, 0) {
		unscore(s, record.Failed)
	}
	got := e.section(t, "leaderboard")
	expect(t, got, "organism world v1: rules=standard, mode=healthy", "rank agent earned composite n lead Holm p real errors skipped cut short",
		"easy (agents were scored on different seeds)",
		"1 b 1.000 [0.025, 1.000] 1.000 1 +1.000 1.000 no 0 1 0", "2 a 0.000 [0.000, 0.842] 0.000 2 – – – 0 0 0", "– broken – – 0 – – – 2 0 0",
		"hard", "1 a 0.500 [0.012, 0.988] …", "1 b 0.500 …", "3 c 0.000 [0.000, 0.842] … 0 0 1")

	// The end of a run prints the same from a stream.
	d, err := report.Leaderboard(func(yield func(*record.Summary, error) bool) {
		for _, s := range e {
			yield(s, nil)
		}
	})
	if streamed := lines(t, d, err); !strings.Contains(strings.Join(got, "\n"), strings.Join(streamed, "\n")) {
		t.Errorf("a run prints:\n%s", strings.Join(streamed, "\n"))
	}
}

func TestEarnedRanksExceptUnderPublishedRules(t *testing.T) {
	var e episodes
	for _, rules := range []string{"rules=standard", "rules=published"} {
		e.add(group("guesser", rules), 0.1)[0].Scores[world.Composite] = 0.9
		e.add(group("scientist", rules), 0.5)
	}
	expect(t, e.section(t, "leaderboard"), "rank agent earned composite …", "rules=standard", "1 scientist 0.500 […] 0.500 …", "2 guesser 0.100 […] 0.900 …",
		"rank agent composite earned …", "rules=published", "1 guesser 0.900 […] 0.100 …", "2 scientist …")
}

func TestAScoreThatOnlyRepeatsAnotherIsLeftToPrograms(t *testing.T) {
	for _, name := range []string{"world=circuit", "world=pathway"} {
		var e episodes
		e.add(group("a", name), 0.5)
		e.add(group("b", name), 0.25)
		expect(t, e.section(t, "leaderboard"), "rank agent earned n lead …")
		d, _ := e.report().Document("leaderboard")
		if csv := written(t, d, render.CSV); !strings.Contains(csv, ",a,composite,0.5,") || !strings.Contains(written(t, d, render.JSON), `"composite": {`) {
			t.Errorf("the data lack the composite:\n%s", csv)
		}
		d, err := e.report().Compare(report.Comparison{First: "a", Second: "b"})
		if got := strings.Join(lines(t, d, err), "\n"); strings.Contains(got, "composite") {
			t.Error(got)
		}
	}
}

func TestTheLeaderboardSaysWhatGuessingEarns(t *testing.T) {
	for want, changes := range map[string][]string{
		"earns up to 0.2": {"tier=hard"}, "`luca run --agent lottery`": {"rules=published"},
		"a blind search wins": {"mode=disease", "tasks=rescue"}, "about 0.08": {"world=pathway"},
	} {
		var e episodes
		e.add(group("a", changes...), 0.1)
		if got := strings.Join(e.section(t, "leaderboard"), " "); !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func TestALeadIsRealOnlyByThePairedTest(t *testing.T) {
	var e episodes
	shifted := func(by func(seed int) float64) (scores []float64) {
		for seed := range 30 {
			scores = append(scores, 0.2+float64(seed)/60+by(seed))
		}
		return scores
	}
	e.add(group("steady"), shifted(func(int) float64 { return 0.1 })...)
	// Its mean leads on one seed's luck, and it loses on all the others.
	e.add(group("lucky"), shifted(func(seed int) float64 { return map[bool]float64{true: 0.7, false: -0.01}[seed == 0] })...)
	e.add(group("plain"), shifted(func(int) float64 { return 0.0001 })...)
	e.add(group("alike"), shifted(func(seed int) float64 { return 0.1 * float64(seed%2*2-1) })...)
	expect(t, e.section(t, "leaderboard"), "1 steady … +0.086 … yes 0 0", "2 lucky … +0.014 … no 0 0", "3 plain … no 0 0", "3 alike …")
}

func TestQuittersAreCountedBesideTheMean(t *testing.T) {
	var e episodes
	for _, s := range slices.Concat(e.add(group("picky"), 1, 0, 0)[1:], e.add(group("absent"), 0)) {
		unscore(s, record.Unfinished)
	}
	expect(t, e.section(t, "leaderboard"), "… errors skipped unfinished", "1 picky 1.000 […] 1.000 1 0 0 2", "– absent – – 0 0 0 1")
	expect(t, e.section(t, "outcomes"), "agent episodes errors skipped unfinished finished", "picky 3 0 0 2 1")
}

func TestWhateverSetsGroupsApartIsShown(t *testing.T) {
	for want, change := range map[string]func(*record.Group){
		"rules=published":            func(g *record.Group) { g.Settings["rules"] = "published" },
		"budget=10":                  func(g *record.Group) { g.Settings["budget"] = "10" },
		"novel=yes":                  func(g *record.Group) { g.Settings["novel"] = "yes" },
		"split=train":                func(g *record.Group) { g.Split = "train" },
		"secret=f00d":                func(g *record.Group) { g.Secret = "f00d" },
		"world_version=2":            func(g *record.Group) { g.WorldVersion = 2 },
		"source=files":               func(g *record.Group) { g.FromFile = true },
		"prompt=beef":                func(g *record.Group) { g.PromptHash = "beef" },
		"maze world v1: …":           func(g *record.Group) { g.World = "maze" },
		"1 a (temperature=1) 1.000…": func(g *record.Group) { g.AgentSettings = map[string]string{"temperature": "1"} },
	} {
		var e episodes
		other := group("a")
		change(other)
		e.add(group("a"), 0)
		e.add(other, 1)
		got := e.section(t, "leaderboard")
		expect(t, got, want)
		expect(t, got, "…0.000 [0.000, 0.975] …")
	}
}

func TestNoTwoGroupsLookAlike(t *testing.T) {
	long := strings.Repeat("x", 60)
	texts := rapid.SampledFrom([]string{"a", "a ", "a\n", `a\x1b`, "a\x1b", long + "1" + long, long + "2" + long, "default", "a (v=a)"})
	rapid.Check(t, func(t *rapid.T) {
		var e episodes
		groups := map[string]*record.Group{}
		for range rapid.IntRange(1, 12).Draw(t, "groups") {
			g := group(texts.Draw(t, "agent"), rapid.SliceOfN(rapid.SampledFrom([]string{
				"tier=easy", "mode=disease", "genes=30", "budget=9", "rules=published", "stance=permit", "noise=0", "tasks=predict",
			}), 0, 3).Draw(t, "changes")...)
			g.AgentSettings = rapid.MapOfN(rapid.SampledFrom([]string{"v", "w"}), texts, 0, 2).Draw(t, "settings")
			g.PromptHash = rapid.SampledFrom([]string{g.PromptHash, g.PromptHash, "old"}).Draw(t, "prompt")
			groups[g.Key()] = g
			e.add(g, 1)
		}
		r := e.report()
		section, _ := r.Section("leaderboard")
		seen := map[string]bool{}
		for _, table := range section.Tables {
			for _, part := range table.Parts {
				for _, row := range part.Rows {
					seen[table.Scope+"\n"+part.Title+"\n"+row[1].Text] = true
				}
			}
		}
		if len(seen) != len(groups) {
			t.Fatalf("%d groups look like %v", len(groups), seen)
		}
		if _, err := r.Document(); err != nil {
			t.Fatal(err)
		}
	})
}
