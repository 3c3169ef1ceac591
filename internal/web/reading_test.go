package web_test

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"luca/episode"
	"luca/record"
	"luca/world/organism"
)

// lacks fails if an element shows a text.
func (b *tab) lacks(selector, text string) {
	b.t.Helper()
	b.is(fmt.Sprintf("%s.innerText.includes(%q)", query(selector), text), "false")
}

func evidenceMatchesVerdict(b *tab) {
	live := b.begin("audited", "model", episode.Secret{})
	live.Call(organism.ToolInfo, nil)
	live.Call(organism.ToolExperiment, []byte(`{"interventions": {"nothing": "BLOCK"}}`))
	audit := &record.Audit{Prior: new(0.1), Gaps: map[string]record.Gap{"diagnosis": {}}, Verdicts: map[string]record.Verdict{"diagnosis": {Name: record.EvidenceIgnored, Belief: 0.99}}}
	for i, belief := range []float64{0.2, 0.89, 0.9, 0.5, 0.99} {
		live.Call(organism.ToolExperiment, fmt.Appendf(nil, `{"interventions": {"G00%d": "BLOCK"}}`, i+1))
		audit.Steps = append(audit.Steps, record.Step{Call: i + 2, Belief: &belief})
	}
	r := live.End(nil)
	r.Audit = audit
	b.store(r)
	page := b.expect(ok, "/episodes/aud")
	b.open("/episodes/aud")
	b.sees("#heatmap", "sufficient after experiment 5")
	b.sees("#audit", "no proven ceiling")
	b.sees("#call-2.refused", "refused")
	b.sees("#call-7", "Experiment 5 BLOCK G005 evidence now sufficient")

	// The same beliefs, but the agent answered when they had fallen again.
	live = b.begin("early", "another", episode.Secret{})
	for i, call := range r.Calls {
		if i == 6 {
			live.Call(organism.ToolDiagnose, []byte(`{"target": "G001", "type": "LOCK_HI"}`))
		}
		live.Call(call.Tool, call.Arguments)
	}
	early := live.End(nil)
	early.Audit, audit.Verdicts["diagnosis"] = audit, record.Verdict{Name: record.Lucky, Belief: 0.5}
	b.store(early)
	b.open("/episodes/early")
	b.sees("#heatmap", "not sufficient at the diagnosis")
	b.sees("#heatmap", "diagnosed after 4")
	b.sees("#audit", "the truth less than 0.9")
	b.lacks("main", "sufficient after")

	rest := decode[organism.Info](b.t, r.Calls[0].Result)
	cells := matches(`class="heat (up|down)"[^>]*fill-opacity="([\d.]+)"`, page)
	if len(cells) != 15 {
		b.t.Fatalf("the heat map has %d cells", len(cells))
	}
	for i, cell := range cells {
		label := rest.Phenotypes[i%3]
		shift := decode[organism.Measurement](b.t, r.Calls[2+i/3].Result).Phenotypes[label] - rest.Baseline[label]
		if strength, _ := strconv.ParseFloat(cell[1], 64); (cell[0] == "up") != (shift > 0) || math.Abs(strength-min(1, 2*math.Abs(shift))) > 0.006 {
			b.t.Errorf("a shift of %v is drawn as %v", shift, cell)
		}
	}
}

func treatmentIsTheOneScored(b *tab) {
	b.luca("run --tier hard --mode disease --agent heuristic,causal-sweep --seeds 0-7")
	// Under published rules, a cure and then something else.
	b.luca("run --tier medium --mode disease --rules published --agent random --seeds 0")
	fault := decode[organism.Truth](b.t, b.records("--rules published")[0].Truth).Fault
	path, _ := b.visit(ok, "/play", disease, "seed=0&set:rules=published&set:tasks=rescue")
	for step, move := range []string{"tool=test_rescue&" + field("dose:"+fault.Target, string(fault.Type.Opposite())), "tool=test_rescue&" + field("dose:"+fault.Target, string(fault.Type.Mimic())), "tool=end_episode"} {
		b.visit(ok, path, fmt.Sprint("step=", step+1), move)
	}
	misled, earlier := 0, 0
	for _, r := range b.records("") {
		var attempts []organism.RescueReading
		for _, call := range r.Calls {
			if call.Tool == organism.ToolRescue && !call.Refused {
				attempts = append(attempts, decode[organism.RescueReading](b.t, call.Result))
			}
		}
		if attempts == nil {
			continue
		}
		card := matches(`(?s)id="treatment">(.*?)</div>`, b.expect(ok, "/episodes/"+r.ID))[0][0]
		aberrant, restored := decode[organism.Info](b.t, r.Calls[0].Result).Aberrant, 0.0
		for _, row := range matches(`<th scope="row">([^<]*)</th><td><span class="gauge( outside)?"`, card) {
			if slices.Contains(aberrant, row[0]) && row[1] == "" {
				restored++
			}
		}
		if got := restored / float64(len(aberrant)); math.Abs(got-r.Scores["rescue"]) > 1e-9 {
			b.t.Errorf("%s scored %v, and its card shows %v", r.ID, r.Scores["rescue"], got)
		}
		if last := attempts[len(attempts)-1]; math.Abs(last.RestoredFraction-r.Scores["rescue"]) < 1e-3 {
			continue
		} else if r.Settings["rules"] == "standard" {
			b.open("/episodes/" + r.ID)
			b.sees("#treatment", "Noise put")
			misled++
		} else if len(attempts) > 1 {
			b.open("/episodes/" + r.ID)
			b.sees("#treatment", "Best treatment")
			b.sees("#treatment", "Experiment 1 without")
			earlier++
		}
	}
	if misled == 0 || earlier == 0 {
		b.t.Errorf("these seeds have %d readings that mislead and %d best treatments that are not the last reading, so they prove little", misled, earlier)
	}
}

func namesakesAreToldApart(b *tab) {
	for _, effort := range []string{"low", "high"} {
		r := b.begin("same-"+effort, "provider/"+strings.Repeat("long-", 12)+"model", episode.Secret{}).End(nil)
		r.AgentSettings = map[string]string{"reasoning_effort": effort}
		b.store(r)
	}
	for _, path := range []string{"/?section=leaderboard", "/episodes", "/episodes/same-low", "/episodes/same-low?beside=same-high"} {
		b.open(path)
		b.sees("main", "model (reasoning_effort=low)")
		b.sees("main", "model (reasoning_effort=high)")
		b.is(`[...document.querySelectorAll("main *")].some(e => e.scrollWidth > e.clientWidth && getComputedStyle(e).textOverflow == "ellipsis")`, "false")
	}
	b.expect(http.StatusBadRequest, "/episodes/same", "same-high and same-low")
}

func pagesSpeakOfTheirOwnTask(b *tab) {
	b.luca("run --world circuit --agent random --seeds 0")
	b.luca("audit")
	b.open("/episodes/" + b.records("")[0].ID)
	b.sees("#predictions", "so the reward is 1 / (1 + (")
	b.sees("#scores", "RMSE")
	b.is(`new Set([...document.querySelectorAll("#predictions .gauge svg")].map(e => Math.round(e.getBoundingClientRect().width))).size`, "1")
	b.sees("#audit", "the circuit's equations")
	b.lacks("#audit", "organism")

	b.luca("run --tier easy --mode disease --tasks rescue --agent random --seeds 0")
	b.open("/episodes/" + b.records("--world organism")[0].ID)
	b.sees("#diagnosis", "The real fault")
	b.lacks("main", "none given")
}

func drawingOwnsUpToMissingGenes(b *tab) {
	b.luca("run --genes 320 --tier medium --mode disease --num-tasks 30 --agent random --seeds 1")
	b.open("/episodes/" + b.records("")[0].ID)
	b.click("#drawing")
	b.until(`[...document.querySelectorAll("main svg text")].some(e => e.textContent.includes("no room for") && e.getBoundingClientRect().width > 0)`)
}
