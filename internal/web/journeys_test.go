package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"luca/agent"
	"luca/episode"
	"luca/record"
	"luca/view"
	"luca/world/circuit"
	"luca/world/organism"
)

func TestInChromium(t *testing.T) {
	browser := startChromium(t)
	for name, journey := range map[string]func(*tab){
		"disease": playDisease, "circuit": playCircuit, "pathway": playPathway, "pathway slips": pathwaySlips, "any size": anySizeCanBePlayed,
		"failing restart": databaseFailsThroughARestart, "markup": readMarkup,
		"slips": slipsCostNothing, "typing": typedNames, "two tabs": twoTabs, "restart": restartInPlay, "failing database": databaseFails,
		"false start": falseStart, "filters": filtersStay, "stale": staleNumbersSaySo, "sign in": signIn,
		"namesakes": namesakesAreToldApart, "treatment": treatmentIsTheOneScored, "evidence": evidenceMatchesVerdict,
		"own task": pagesSpeakOfTheirOwnTask, "drawing": drawingOwnsUpToMissingGenes,
	} {
		t.Run(name, func(t *testing.T) { journey(newTab(browser, newLab(t))) })
	}
}

const player = "test script"

func (b *tab) start(world string, seed int) {
	b.click(`nav a[href="/play"]`)
	form := "#start-" + world
	b.write(form+" [name=name]", player)
	b.click(form + " summary")
	b.write(form+" [name=seed]", seed)
	b.fitsNarrow()
	b.click(form + " button")
}

// findInResults goes from the leaderboard to the player's transcript.
func (b *tab) findInResults() {
	path := b.evaluate("location.pathname")
	b.click("#tab-results")
	b.click(`.results nav a[href*="leaderboard"]`)
	b.until(`location.search.includes("leaderboard")`)
	b.choose("#filter-agent", "t")
	b.until(fmt.Sprintf("%s.innerText == %q", query(".report td.label a"), player))
	b.until(`location.search.includes("agent=test") && document.activeElement.id == "filter-agent"`)
	b.fitsNarrow()
	b.click(`.report a[href*="value=earned"]`)
	b.sees("#total", "1 found")
	b.fitsNarrow()
	b.click(fmt.Sprintf(`#episodes a[href=%q]`, path))
	b.sees("h1", player)
}

// playDisease knows the answers from another agent's record, so a full score shows that each reached the world.
func playDisease(b *tab) {
	b.sees("#begin", "luca run")
	b.luca("run --tier medium --mode disease --agent random --seeds 3")
	b.sees(".report", "random") // with no reload
	truth := decode[organism.Truth](b.t, b.records("")[0].Truth)
	dose := func(target string, verb organism.Verb) string {
		return fmt.Sprintf(`[name="dose:%s"][value=%s]`, target, verb)
	}

	b.start("organism", 3)
	b.sees("#budget", "31")
	b.click(dose("G001", organism.Block))
	b.click("#run")
	b.sees("#readings .latest", "BLOCK G001")
	b.click(dose("G002", organism.Boost))
	b.do(chromedp.Reload())
	b.sees("#readings .latest", "BLOCK G001")
	b.click("#run")
	b.until(query("#readings .latest th") + `.innerText == "BOOST G002"`)
	b.sees("#budget", "29")
	b.fitsNarrow()

	b.write("#diagnose [name=target]", truth.Fault.Target)
	b.evaluate(fmt.Sprintf("%s.value = %q", query("#diagnose select"), truth.Fault.Type))
	b.confirm("#commit", "no", "Commit to "+truth.Fault.Target+" stuck")
	b.confirm("#commit", "yes") // which is still there to click
	b.sees("#committed", truth.Fault.Target)
	b.click(dose(truth.Fault.Target, truth.Fault.Type.Opposite()))
	b.click("#treat")
	b.sees("#readings .latest", "treatment")
	for _, task := range truth.Tasks {
		b.confirm("#reveal", "yes")
		b.until(query("#run") + ".ariaDisabled")
		for label, value := range task.Phenotypes {
			b.write(fmt.Sprintf(`[name="value:%s"]`, label), fmt.Sprintf("%.2f", value))
		}
		b.confirm("#answer", "yes")
		b.until("!" + query("#task"))
	}
	b.confirm("#end", "yes")

	b.sees("[data-score=prediction]", "1.000")
	b.sees("[data-score=diagnosis]", "1.000")
	b.sees("#fault", truth.Fault.Target)
	b.sees("#audit", "Design gap")
	b.sees("#peers", "bayes")
	b.until(query("#heatmap .curve"))
	b.fitsNarrow()
	if stored := b.records(""); len(stored) != 2 || stored[1].Agent != player || stored[1].Scores["rescue"] == 0 || stored[1].Audit == nil {
		b.t.Errorf("the store should hold random's episode and the player's, rescued and audited: %s", record.Encode(stored))
	}
	b.luca("verify")

	b.findInResults()
	b.sees("#call-3", "BOOST G002")
	b.click("#drawing")
	b.click(".anatomy .gene circle")
	b.until(query(".anatomy.spotlit .edge.lit") + " && " + query(".anatomy .edge:not(.lit)"))
	b.fitsNarrow()
	b.click(".heading .button")
	b.click(`#peers a[href*="builtin=bayes"]`)
	b.sees("#other-transcript", "bayes")
	b.fitsNarrow()
}

func playCircuit(b *tab) {
	b.luca("run --world circuit --agent classical --seeds 5")
	truth := decode[circuit.Truth](b.t, b.records("")[0].Truth)
	b.start("circuit", 5)
	b.click("#clamp-u-3")
	b.sees("#budget", "7")
	b.click("#clamp-u-3", chromedp.ClickCount(2)) // the second half of a double click
	// The keyboard carries on from where the focus was, and a spent clamp keeps it.
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("#budget", "6")
	b.until(query("#clamp-u-3") + `.ariaDisabled && document.activeElement.id == "clamp-u-3" && ` + idle)
	b.do(chromedp.KeyEvent(kb.Enter + kb.Tab + kb.Enter))
	b.sees("#readings .latest", "v = −1")
	b.sees("#budget", "5")
	for i, target := range truth.Targets {
		b.write(fmt.Sprintf("[name=x%d]", i), view.Fixed(4, target[0]))
		b.write(fmt.Sprintf("[name=y%d]", i), view.Fixed(4, target[1]))
	}
	b.click("#clamp-x-0") // which keeps what has been typed
	b.sees("#budget", "4")
	b.fitsNarrow()
	b.confirm("#answer", "yes")
	b.sees("[data-score=composite]", "1.000")
	b.sees("#audit", "Gaps in reward")
	b.is(query("#audit")+`.innerText.includes("organism")`, "false")
	b.sees("#predictions", "so the reward is 1 / (1 + ")
	b.is(`new Set([...document.querySelectorAll("#predictions td:last-child svg")].map(e => e.clientWidth)).size`, "1")
	b.sees("#peers", "no-experiments")
	b.findInResults()
	b.sees("#call-5", "Experiment 4 x = −1")
}

// readMarkup puts markup wherever an agent's text can go. The policy would log
// any of it that reached the browser as markup, even though it could not run.
func readMarkup(b *tab) {
	const markup = `"'></pre></svg><img src=x onerror=window.ran=1><script>window.ran=1</script>`
	const persian = "می\u200cخواهم"
	live := b.begin("markup", markup, episode.Secret{})
	live.Call(organism.ToolInfo, nil)
	live.Call(markup, []byte(markup))
	live.Call(organism.ToolHypothesis, record.Encode(map[string]string{"text": markup + strings.Repeat(" and so on", 1800) + " the last words"}))
	r := live.End(agent.Stop{Ending: "refusal", Detail: markup})
	r.AgentSettings, r.Output = map[string]string{markup: markup}, markup
	r.Turns = []record.Turn{{Text: markup + "\u202e", Reasoning: markup, Raw: markup, Nudge: markup, Incidents: []string{markup}, Calls: 2}, {Text: persian + " second", Calls: 1}}
	python := record.Call{Tool: "python", Arguments: record.Encode(map[string]string{"code": "import numpy\nprint(1)"}), Result: []byte(`{"output":"1"}`)}
	r.SystemPrompt, r.Turns[1].HarnessCalls = markup, []record.HarnessCall{{Call: python, After: 1}}
	b.store(r)
	b.luca("run --tier medium --mode disease --agent random --seeds 1")

	for _, path := range []string{"/", "/?section=agents", "/episodes", "/episodes/markup?beside=" + b.records("--agent random")[0].ID, "/episodes/markup"} {
		b.do(chromedp.Navigate(b.URL + path))
		b.sees("main", "</pre></svg>")
		if ran := b.evaluate(`[window.ran, document.querySelectorAll("main img, main script").length]`); ran != ",0" {
			b.t.Errorf("markup came alive on %s: %s", path, ran)
		}
		b.fitsNarrow()
	}
	b.sees(".turn", markup+`\u202e`)
	b.sees("#call-2.refused + .turn", "second")
	b.sees("#call-3", markup)
	b.sees("#call-2.refused + .turn", persian)
	b.is(`getComputedStyle(`+query("#call-2.refused + .turn .said")+`).unicodeBidi`, "plaintext")
	b.is(query("#account")+".offsetHeight < 300", "true")
	b.click("#account summary")
	b.sees("#account", "the last words")
	b.click(".harness summary")
	b.sees(".harness pre", "import numpy\nprint(1)")
	b.sees("#system-prompt", "added")
}
