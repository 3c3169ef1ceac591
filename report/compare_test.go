package report_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"luca/record"
	"luca/report"
	"luca/report/document"
)

func (e episodes) compare(t *testing.T, first, second string, scores ...string) []string {
	t.Helper()
	d, err := e.report().Compare(report.Comparison{First: first, Second: second, Scores: scores})
	return lines(t, d, err)
}

// rows lists those of a document's section, whatever a terminal would wrap.
func rows(d document.Document, id string) (all []string) {
	for _, s := range d.Sections {
		for _, table := range s.Tables {
			for _, part := range table.Parts {
				for _, row := range part.Rows {
					if s.ID == id {
						all = append(all, strings.TrimSpace(part.Heading()+" "+strings.Trim(fmt.Sprint(row), "[]")))
					}
				}
			}
		}
	}
	return all
}

func model(name string, options []string) *record.Group {
	settings := map[string]string{}
	for pair := range slices.Chunk(options, 2) {
		settings[pair[0]] = pair[1]
	}
	return withSettings(group(name), settings)
}

func TestCompare(t *testing.T) {
	var e episodes
	e.add(model("m", []string{"version", "old"}), 0.1, 0.1, 0.1, 0.1, 0.1, 0.1)
	e.add(model("m", []string{"version", "new"}), 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 1)
	e.add(group("b"), 0, 0, 0, 0, 0, 0)
	e.add(group("b", "mode=disease"), 1, 1)
	e.add(group("b", "budget=5"), 0.5)
	e.add(group("b", "rules=published"), 0.25)
	e.add(group("elsewhere", "tier=hard"), 1)
	e.add(group("p", "world=pathway", "tier=easy"), 1)
	e.add(group("p", "world=pathway", "tier=extreme"), 0.25)
	compare := func(sides [2]string) (document.Document, error) {
		return e.report().Compare(report.Comparison{First: sides[0], Second: sides[1]})
	}
	for sides, want := range map[[2]string][]string{
		{"version=new", "version=old"}: {"seeds that only one side has scored are left out m (version=new) − m (version=old) 6 0.450 0.100 +0.350 […] 0.031 0.031 …"},
		{"new", "old"}:                 {"… 6 0.450 0.100 +0.350 …"},
		{"m", "b"}:                     {"…m (version=new) − b 6 … +0.450 […] 0.031 0.063 …", "…m (version=old) − b 6 … +0.100 […] 0.031 0.063 …"},
		{"b", "m (version=old)"}:       {"b − m (version=old) 6 … -0.100 …"},
		{"Healthy", "disease"}:         {"…b 2 0.000 1.000 -1.000 […] 0.500 0.500 …"},
		{"budget=5", "31"}:             {"…b 1 … +0.500 …"},
		{"published", "standard"}:      {"…b 1 … +0.250 …"},
		{"easy", "extreme"}:            {"p 1 … +0.750 …"},
	} {
		d, err := compare(sides)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, rows(d, "comparison"), want...)
	}
	for sides, want := range map[[2]string]string{
		{"m", "m"}: "version=1 version=2", {"m", "nobody"}: "tier=medium|hard", {"b", "elsewhere"}: "no scored seed in common",
		{"tier=medium", "mode=disease"}: "nor two stored values of one setting",
	} {
		if _, err := compare(sides); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("comparing %v gave %v, want %q", sides, err, want)
		}
	}
}

func TestCompareTestsEarnedWithTheCompositeBeside(t *testing.T) {
	var e episodes
	e.add(group("guesser"), 0.1)[0].Scores["composite"] = 0.9
	e.add(group("scientist"), 0.5)
	expect(t, e.compare(t, "scientist", "guesser"), "earned: scientist minus guesser…", "… +0.400 […] … -0.400")
}

func TestTwoModelsMeetAtEqualOptions(t *testing.T) {
	var e episodes
	for _, effort := range []string{"low", "high"} {
		e.add(model("a", []string{"effort", effort, "version", "1"}), 1)
		e.add(model("b", []string{"effort", effort}), 0)
	}
	e.add(model("c", []string{"effort", "high"}), 0)
	e.add(group("baseline"), 0)
	e.add(model("d", []string{"version", "1"}), 0)
	e.add(model("d", []string{"version", "2"}), 0)
	for second, want := range map[string]int{"d": 4, "b": 2, "c": 1, "baseline": 2} {
		d, _ := e.report().Compare(report.Comparison{First: "a", Second: second})
		got := rows(d, "comparison")
		if len(got) != want || slices.ContainsFunc(got, func(row string) bool { return strings.Contains(row, "low") && strings.Contains(row, "high") }) {
			t.Errorf("against %s, the pairs are %q", second, got)
		}
	}
}

func TestSeedsNeededForTokensLooksForATenth(t *testing.T) {
	var e episodes
	for agent, base := range map[string]int64{"a": 11000, "b": 9000} {
		for i, s := range e.add(group(agent), make([]float64, 10)...) {
			s.Meta.Usage = &record.Usage{Input: base + (base-10000)*int64(i%2*2-1)/2}
		}
	}
	expect(t, e.compare(t, "a", "b", "tokens"), "a − b 10 11000 9000 +2000 […] 0.002 0.002 13", "…a true difference of 1000,…")
}

// factorial plays two models at two efforts, with and without a tool, on two tiers.
func factorial(seeds int, score func(seed int, name, effort, tool, tier string) float64) (e episodes) {
	for _, tier := range []string{"easy", "hard"} {
		condition := group("", "tier="+tier)
		for _, name := range []string{"a", "b"} {
			for _, options := range []map[string]string{{"effort": "low"}, {"effort": "high"}, {"effort": "low", "tools": "python"}, {"effort": "high", "tools": "python"}} {
				g := withSettings(condition, options)
				g.Agent = name
				scores := make([]float64, seeds)
				for seed := range scores {
					scores[seed] = score(seed, name, options["effort"], options["tools"], tier)
				}
				e.add(g, scores...)
			}
		}
	}
	return e
}

func when(condition bool, value float64) float64 { return map[bool]float64{true: value}[condition] }

func TestEveryOptionIsPooledWithItsInteractionsAndGaps(t *testing.T) {
	e := factorial(10, func(seed int, name, effort, tool, _ string) float64 {
		return float64(seed)/50 + when(effort == "high", 0.1) + when(tool != "" && name == "b", 0.4)
	})
	for _, s := range e {
		s.Audit = &record.Audit{Gaps: map[string]record.Gap{"prediction": {Reference: 1, Reader: 0.75 + when(s.AgentSettings["effort"] == "high", 0.25), Agent: 0.5}}}
	}
	d, err := e.report().Compare(report.Comparison{})
	if err != nil {
		t.Fatal(err)
	}
	// Ten seeds that all agree give p = 2/2¹⁰, however many pairs each is in.
	expect(t, rows(d, "pooled"), "effort=high − low 8 10 0.290 0.190 +0.100 […] 0.002 0.004 +0.100", "tools=python − default 8 10 … +0.200 …")
	expect(t, rows(d, "interactions"), "effort=high − low agent 10 0.000 1.000 1.000", "effort=high − low tools …", "effort=high − low tier …",
		"tools=python − default agent 10 0.400 0.002 0.010", "tools=python − default tier …", "…agent=b 4 10 +0.400 …")
	expect(t, rows(d, "gaps"), "prediction: design gap effort=high − low 8 10 +0.000 … -0.250 …", "prediction: inference gap effort=high − low … +0.250 …")
	expect(t, e.compare(t, "tools=python", "tools=none", "inference_gap"), "prediction inference gap: …")
}

func TestAnInteractionIsNotAnotherFactorsInDisguise(t *testing.T) {
	e := factorial(10, func(_ int, _, effort, _, tier string) float64 { return when(effort == "high" && tier == "hard", 0.5) })
	e = slices.DeleteFunc(e, func(s *record.Summary) bool { return s.Agent == "a" && s.Settings["tier"] == "hard" })
	d, _ := e.report().Compare(report.Comparison{First: "high", Second: "low"})
	expect(t, rows(d, "interactions"), "effort=high − low agent 10 0.000 1.000 1.000", "effort=high − low tier 10 0.500 0.002 …")
}

var simulations = flag.Int("trials", 60, "studies to simulate for each error rate")

// Each seed has a difficulty and its own response to effort, which all its cells share. A test that took
// cells for independent would find effects in that. Scores are 0 or 1 for one model, so differences are skewed.
func TestPooledAndInteractionTestsKeepTheirErrorRate(t *testing.T) {
	trials := *simulations
	for _, effect := range []float64{0, 0.2} {
		random, found := rand.New(rand.NewPCG(5, 5)), map[string]int{}
		for range trials {
			var base, response [10]float64
			for seed := range base {
				base[seed], response[seed] = 0.2+0.3*random.Float64(), 0.4*(random.Float64()-0.5)
			}
			d, err := factorial(len(base), func(seed int, name, effort, _, _ string) float64 {
				chance := base[seed] + when(effort == "high", effect+response[seed])
				if name == "a" {
					return when(random.Float64() < chance, 1)
				}
				return chance + 0.1*random.Float64()
			}).report().Compare(report.Comparison{First: "high", Second: "low", Scores: []string{"earned"}})
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range d.Sections[1:] {
				table := s.Tables[0]
				for _, row := range table.Parts[0].Rows {
					name := map[bool]string{true: "pooled", false: row[1].Text}[s.ID == "pooled"]
					found[name] += int(when(*row[slices.Index(table.Columns, "p")].Number < 0.05, 1))
				}
			}
		}
		t.Logf("with an effect of %v, %d trials found %v", effect, trials, found)
		for name, count := range found {
			if isTrue := effect > 0 && name == "pooled"; isTrue && count < trials/2 || !isTrue && float64(count) > 0.05*float64(trials)+3*math.Sqrt(0.05*float64(trials)) || len(found) != 4 {
				t.Errorf("%s was found %d times", name, count)
			}
		}
	}
}

func TestAComparisonCountsOnlyTheEpisodesOfItsSides(t *testing.T) {
	var e episodes
	e.add(group("a"), 1, 1)
	e.add(group("b"), 0, 0)
	e.add(group("bystander"), 0, 0, 0, 0)
	expect(t, e.compare(t, "a", "b"), "LUCA comparison. … from 4 episodes, on seeds 0-1 of the test split.")
}
