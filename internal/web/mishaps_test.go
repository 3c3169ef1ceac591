package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"luca/record"
	"luca/world/organism"
)

// play opens a new episode on an easy organism, or with the given settings.
func (b *tab) play(form ...string) (path string) {
	path, _ = b.visit(ok, "/play", append(form, "world=organism&name=script&set:tier=easy&set:mode=disease")...)
	b.open(path)
	return path
}

const blockFirst = `[name="dose:G001"][value=BLOCK]`

func slipsCostNothing(b *tab) {
	b.play()
	b.resize(390, 700)
	b.sees("#aim", "Diagnose")
	b.sees("#experiment", "BLOCK holds one at 0")
	b.is(`[...document.querySelectorAll(".verbs label")].every(e => e.offsetWidth >= 44 && e.offsetHeight >= 44)`, "true")
	b.click("#run")
	b.sees("#complaint", "pick at least one intervention")
	b.click(blockFirst)
	b.click("#run")
	b.sees("#latest", "Experiment 1 BLOCK G001")
	b.is(`(r => r.top > 0 && r.bottom <= innerHeight)(`+query("#latest")+`.getBoundingClientRect())`, "true")
	b.is("document.activeElement.id", "run")

	signal := b.evaluate(query(".signals [role=radiogroup]") + ".ariaLabel")
	for typed, complaint := range map[string]string{signal: "is no gene", "G999": `no gene or signal "G999"`} {
		b.write("[name=target]", typed)
		b.click("#commit")
		b.sees("#complaint", complaint)
		b.is(query("dialog")+".open", "false")
	}
	b.write("[name=target]", "g2")
	b.confirm("#commit", "yes", "Commit to G002 stuck on (LOCK_HI)?")
	b.sees("#committed", "G002")
	b.is("document.activeElement.id", "diagnose") // and so a stray Enter presses nothing
	b.click("#treat")
	b.sees("#complaint", "pick at least one intervention")
	b.sees("#budget", "30")
}

func typedNames(b *tab) {
	b.play("set:genes=70")
	b.write("#verb-BLOCK", "G1, G0x, G900")
	b.write("#verb-BOOST", "foo")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("#complaint", `no gene "G0x" or "G900"`)
	b.sees("#complaint", `no gene "foo"`)
	b.is(query("#verb-BLOCK")+".value", "G1, G0x, G900")
	b.write("#verb-BLOCK", "G1 + G002, G010..G005, G020-G022")
	b.write("#verb-BOOST", "g30")
	b.click("#run")
	b.sees("#latest", "BLOCK G001, G002, G005..G010, G020..G022 + BOOST G030")
}

func twoTabs(b *tab) {
	path := b.play()
	b.click("#account summary")
	b.write("[name=text]", "first thoughts")
	b.click("#save")
	b.sees("#finish", "Saved")
	b.write("[name=text]", "second thoughts")
	b.is(query("#finish")+`.innerText.includes("Saved")`, "false")
	b.write(`[name^="inhibits:"]`, "G4")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("#question", "A network can be submitted once")
	b.click("dialog[open] #no")
	b.click(blockFirst)

	b.evaluate("busy = true, actions++") // so that the page stays behind, as a hidden tab does
	b.visit(ok, path, "step=2&tool=run_experiment&dose:G002=BOOST")
	b.evaluate("busy = false, " + query("#run") + ".click()")
	b.sees("#complaint", "moved on")
	b.sees("#latest", "BOOST G002")
	b.click("#run")
	b.sees("#latest", "Experiment 2 BLOCK G001")

	b.confirm("#end", "yes", "account and network will be submitted first")
	b.sees("#account", "second thoughts")
	calls := b.records("")[0].Calls
	if edges := decode[organism.Network](b.t, calls[len(calls)-2].Read).Edges; len(edges) != 1 || edges[0].Gene != "G004" {
		b.t.Errorf("the network is %v", edges)
	}
}

func restartInPlay(b *tab) {
	path := b.play("world=circuit&set:tier=&set:mode=")
	b.write("[name=x0]", "0.25")
	// The move arrives, and its reply does not.
	b.evaluate(`(real => window.fetch = async (url, o) => { const r = await real(url, o); if (o.method != "POST") return r; window.fetch = real; throw new Error })(fetch)`)
	b.click("#clamp-u-0")
	b.sees("#complaint", "That move was made, once")
	b.sees("#budget", "7")

	b.Kill()
	b.click("#clamp-v-0")
	b.sees("#complaint", "may or may not")
	b.restart()
	b.sees("#complaint", "not made, and nothing was spent")
	b.click("#clamp-v-0") // though the token has changed
	b.sees("#budget", "6")
	b.do(chromedp.Reload())
	b.sees("#readings", "u = −1")
	b.is(query("[name=x0]")+".value", "0.25")
	b.expect(ok, "/play", path)

	b.confirm("#end", "yes")
	b.write("#sign-in [name=token]", b.Link) // since the truth needs the token
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("#call-3", "v = −1")
	b.luca("verify")
}

func databaseFails(b *tab) {
	b.play("world=circuit&set:tier=&set:mode=")
	b.exec("CREATE TRIGGER broken BEFORE INSERT ON resumable_calls BEGIN SELECT RAISE(FAIL, 'the disk is full'); END")
	b.click("#clamp-u-0")
	b.sees("#complaint", "The move was not made")
	b.is(`[byId("budget").innerText, document.querySelectorAll("#readings .latest").length]`, "8,0")
	b.exec("DROP TRIGGER broken")
	b.click("#clamp-u-0")
	b.sees("#budget", "7")
	b.exec("CREATE TRIGGER broken BEFORE INSERT ON episodes BEGIN SELECT RAISE(FAIL, 'the disk is full'); END")
	b.confirm("#end", "yes")
	b.sees("#complaint", "cannot store it yet")
	b.expect(ok, "/play", "not yet stored")
	b.exec("DROP TRIGGER broken")
	b.click("#store")
	b.sees("#call-2", "u = −1")
	if stored := b.records(""); len(stored) != 1 || stored[0].Status != record.Scored {
		b.t.Errorf("the store holds %s", record.Encode(stored))
	}
}

func databaseFailsThroughARestart(b *tab) {
	path := b.play(easyPathway)
	b.write(`[name="rule:G1"]`, "S1 and S2")
	b.click("#check")
	b.sees("#latest", "Check")
	b.exec("CREATE TRIGGER broken BEFORE INSERT ON episodes BEGIN SELECT RAISE(FAIL, 'the disk is full'); END")
	b.confirm("#submit", "yes")
	b.sees("#complaint", "cannot store it yet")
	b.do(chromedp.Navigate("about:blank"))
	b.restart()
	b.expect(http.StatusServiceUnavailable, path, "Your moves are saved")
	b.exec("DROP TRIGGER broken")
	b.restart()
	b.do(chromedp.Navigate(b.Link))
	b.open(path)
	b.sees("#model", "S1 and S2")
}

func falseStart(b *tab) {
	b.open("/play")
	b.write("#start-circuit [name=name]", "Bayes")
	b.click("#start-circuit button")
	b.sees("#complaint", "built-in agent")
	b.write("#start-circuit [name=name]", player)
	b.click("#start-circuit button")
	b.sees("#budget", "8")
	b.evaluate("history.back()")
	b.sees("#open", "no moves yet")
	b.click("#start-circuit button")
	b.click("#clamp-u-0")
	b.sees("#budget", "7")
	b.click("#tab-play")
	b.click("#open .discard")
	b.until(`document.querySelectorAll("#open .discard").length == 1`)
	b.confirm("#open .discard", "yes", "counted as unfinished")
	b.until("!" + query("#open"))
	b.restart()
	if stored := b.records(""); len(stored) != 1 || stored[0].Status != record.Unfinished || strings.Contains(b.expect(ok, "/play"), "In play") {
		b.t.Errorf("only the episode with a move should be left, unscored and closed: %s", record.Encode(stored))
	}
}

func filtersStay(b *tab) {
	b.luca("run --tier easy,hard --mode disease --agent random,heuristic --seeds 0-2")
	b.open("/?section=leaderboard")
	b.choose("#filter-tier", "h")
	b.sees("#total", "6 of 12 episodes")
	b.click(`.report a[href*="agent=random"][href*="value=earned"]`)
	b.sees("#total", "3 found")
	b.is(`[byId("filter-tier").value, byId("filter-agent").value]`, "hard,random")
	b.choose("#filter-agent", "h") // which lets go of the number's own group
	b.sees("#episodes", "heuristic")
	b.evaluate("history.back()")
	b.until(`byId("filter-agent").value == "random" && byId("episodes").innerText.includes("random")`)
	b.click("#sort-3")
	b.until(`location.search.includes("order=seed")`)
	b.click("#sort-3")
	b.until(`location.search.includes("order=-seed")`)
	b.is(`[...document.querySelectorAll("#episodes td:nth-child(4)")].map(e => e.innerText)`, "2,1,0")
	b.write("#filter-seeds", "7")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("#unmatched", "tier hard")
	b.click("#tab-results")
	b.sees("#total", "0 of 12")
	b.sees("#unmatched", "seeds 7")
}

func staleNumbersSaySo(b *tab) {
	run := func(seed int) { b.luca(fmt.Sprint("run --world circuit --agent random --seeds ", seed)) }
	run(0)
	b.open("/")
	b.evaluate(`getSelection().selectAllChildren(` + query("h1") + ")")
	run(1)
	b.catchUp()
	b.sees("#total", "2 episodes, following")
	b.is("getSelection()", "Results")

	b.Kill()
	b.catchUp()
	b.sees("#stale", "not answering")
	b.until(query("#total") + `.innerText == "2 episodes"`)
	b.restart()
	b.catchUp()
	b.sees("#stale", "has restarted")
	b.do(chromedp.Navigate(b.Link))
	b.sees("#total", "following")

	path := filepath.Join(b.dir, "luca.db")
	if err := os.Rename(path, path+".old"); err != nil {
		b.t.Skip("this system does not move an open file")
	}
	b.catchUp()
	b.sees("#stale", "has been replaced")
	b.until(query("#total") + `.innerText == "2 episodes"`)
}

func signIn(b *tab) {
	b.luca("run --world circuit --agent random --seeds 0-2")
	b.restart()
	b.open("/episodes?seeds=1")
	b.write("#sign-in [name=token]", "stale")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.sees("#sign-in", "not this server's token")
	b.fitsNarrow()
	b.evaluate(fmt.Sprintf("void fetch(%q)", b.Link)) // as opening the link in another tab does
	b.sees("#total", "1 found")
}
