package web_test

import (
	"fmt"
	"slices"

	"github.com/chromedp/chromedp"

	"luca/world/pathway"
)

const easyPathway = "world=pathway&set:mode=&seed=2"

// paste gives a page's own script the chance to take what is pasted.
func (b *tab) paste(selector, text string) {
	b.t.Helper()
	b.is(fmt.Sprintf(`(d => (d.setData("text", %q), %s.dispatchEvent(new ClipboardEvent("paste", {clipboardData: d, bubbles: true, cancelable: true}))))(new DataTransfer)`,
		text, query(selector)), "false")
}

// playPathway builds a plate by mouse and by keyboard, and submits the truth but for one gene.
func playPathway(b *tab) {
	path, _ := b.visit(ok, "/play", "world=pathway&name=scout&seed=2&set:tier=easy")
	b.visit(ok, path, "step=1&tool=end_episode")
	truth := decode[pathway.Truth](b.t, b.records("")[0].Truth)
	b.start("pathway", 2)
	b.click("#run")
	b.sees("#complaint", "at least one experiment")
	for _, cell := range []string{"S1 in row 1", "G2 in row 1", "G2 in row 1", "G3 in row 2"} {
		b.click(fmt.Sprintf("#editor [aria-label=%q]", cell))
	}
	b.is(query("#plate")+".value", "S1 G2=0\nG3=1")
	b.click("#run")
	b.sees("#budget", "14")
	b.sees("#round-1", "S1 G2=0")
	b.until(`document.querySelectorAll("#editor tbody tr").length == 1`)
	b.write("#plate", "s2, G1 = off\nG99\nG1 G2 G3 G4")
	b.is(query(`#editor [aria-label="G1 in row 1"]`)+".innerText", "0")
	b.click("#run")
	b.sees("#complaint", `row 2 of the plate, there is no gene or signal "G99"`)
	b.sees("#complaint", "row 3 of the plate, 4 genes are held")
	b.write("#plate", "s2, G1 = off\nnone")
	b.click("#run")
	b.sees("#rounds-left", "6 rounds")

	b.write(`[name="rule:G1"]`, "S1 and")
	b.click("#check")
	b.sees("#complaint", "the rule for G1 cannot be read")
	b.write(`[name="rule:G1"]`, "s1 | !S1 ")
	b.click("#check")
	b.until(query("#checked b") + `.innerText == document.querySelectorAll("#readings .contradicted").length && ` + query("#readings .contradicted"))
	b.is(query("#checked")+`.innerText.includes("edited")`, "false")
	var lines string
	for _, rule := range truth.Rules {
		lines += rule.Gene + " = " + rule.Rule + "\n"
	}
	b.paste(`[name="rule:G1"]`, lines)
	b.sees("#checked", "edited it since")
	b.click("#check")
	b.sees("#latest", "Check 0 of 29 readings contradicted")
	b.fitsNarrow()

	b.write(`[name="rule:G1"]`, "G1")
	b.confirm("#submit", "yes", "8 of the 8 genes")
	lost := len(slices.DeleteFunc(slices.Clone(truth.Edges), func(e pathway.Edge) bool { return e.To != "G1" }))
	for verdict, want := range map[string]int{"right": len(truth.Edges) - lost, "wrong": 1, "missing": lost} {
		b.sees("#edges", fmt.Sprint(want, " ", verdict))
		b.is(fmt.Sprintf(`document.querySelectorAll(".whole .edge.%s").length`, verdict), fmt.Sprint(want))
	}
	b.sees("#model", "1 gene with a wrong or missing edge")
	b.until(`document.querySelectorAll("#worth tbody tr").length == 2`)
	b.fitsNarrow()
}

// pathwaySlips ends on the true model, pasted as `luca pathway export` writes it.
func pathwaySlips(b *tab) {
	path := b.play(easyPathway)
	b.sees("#log", "Run a plate")
	b.write("#plate", "S1\n,")
	b.click("#run")
	b.sees("#complaint", "row 2 of the plate")

	b.write("#plate", "S1\nS2\nG1=0")
	b.click(`#editor [aria-label="Remove row 1"]`)
	b.click(`#editor [aria-label="Remove row 1"]`, chromedp.ClickCount(2)) // the second half of a double click
	b.is(query("#plate")+".value", "S2\nG1=0")
	b.click("#run")
	b.sees("#budget", "14")

	// Another tab types a rule too, and neither loses its own.
	b.write(`[name="rule:G1"]`, "S1")
	b.evaluate(fmt.Sprintf(`(key => localStorage[key] = JSON.stringify({...JSON.parse(localStorage[key]), "rule:G2": "S2"}))(%q)`, path+"#model"))
	b.write(`[name="rule:G3"]`, "G1")
	b.do(chromedp.Reload())
	b.until(`[...document.querySelectorAll(".rules input")].slice(0, 3).map(e => e.value) == "S1,S2,G1"`)

	b.paste(`[name="rule:G1"]`, "G4 = S1\nG99 = S2\nG4 = S2\nG5 is off")
	b.sees("#complaint", "“G99 = S2”, “G4 = S2”, “G5 is off”")
	b.is(query(`[name="rule:G4"]`)+".value", "S1")
	b.paste(`[name="rule:G1"]`, b.luca("pathway export --tier easy --seed 2"))
	b.is(query("#complaint")+".hidden", "true")
	b.confirm("#submit", "yes", "with 14 experiments unspent")
	b.sees("[data-score=earned]", "1.000")
	b.sees("#edges", "0 wrong")
	b.sees("#model", "8 genes with every edge right")
	b.sees("#round-1", "G1=0")
}

// anySizeCanBePlayed needs a way to name no tier, or the size would keep the easy tier's budget.
func anySizeCanBePlayed(b *tab) {
	b.open("/play")
	b.write("#start-pathway [name=name]", player)
	b.choose(`#start-pathway [name="set:tier"]`, "d")
	b.click("#start-pathway summary")
	b.write(`#start-pathway [name="set:genes"]`, 48)
	b.click("#start-pathway button")
	b.until(query("#budget"))
	b.is(query("#budget")+".innerText", "64")
}
