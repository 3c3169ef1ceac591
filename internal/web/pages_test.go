package web_test

import (
	"errors"
	"fmt"
	"html"
	"math"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"luca/episode"
	"luca/record"
	"luca/view"
	"luca/world"
	"luca/world/organism"
)

func TestAnErrorIsListedUntilItIsReplaced(t *testing.T) {
	l := newLab(t)
	live := l.begin("flaky", "model", episode.Secret{})
	live.Call(organism.ToolInfo, nil)
	l.store(live.End(errors.New("the provider is away")))
	errorsURL := matches(`href="([^"]*only.status=error[^"]*)">1<`, l.expect(ok, "/?section=leaderboard"))[0][0]
	l.expect(ok, errorsURL, ">1 found")
	l.expect(ok, "/episodes/flaky", "Not scored", "the provider is away")
	l.expect(http.StatusNotFound, "/episodes/flaky/organism")

	l.store(l.begin("flaky", "model", episode.Secret{}).End(nil))
	l.expect(ok, errorsURL, ">0 found")
	l.expect(ok, "/episodes", ">1 found")
	// This agent never asked what the organism is, and its page still has the truth.
	l.expect(ok, "/episodes/flaky", "The real fault", "no answer", "It made no calls")
}

func TestEpisodeMarksWhereEvidenceBecameSufficient(t *testing.T) {
	l := newLab(t)
	live := l.begin("audited", "model", episode.Secret{})
	live.Call(organism.ToolInfo, nil)
	live.Call(organism.ToolExperiment, []byte(`{"interventions": {"nothing": "BLOCK"}}`))
	audit := &record.Audit{Prior: new(0.1), Gaps: map[string]record.Gap{"diagnosis": {}}, Verdicts: map[string]record.Verdict{"diagnosis": {Name: record.EvidenceIgnored, Belief: 0.99}}}
	for i, belief := range []float64{0.2, 0.89, 0.9, 0.5, 0.99} {
		live.Call(organism.ToolExperiment, fmt.Appendf(nil, `{"interventions": {"G00%d": "BLOCK"}}`, i+1))
		audit.Steps = append(audit.Steps, record.Step{Call: i + 2, Belief: &belief})
	}
	r := live.End(nil)
	r.Audit = audit
	l.store(r)
	page := l.expect(ok, "/episodes/aud", "sufficient after experiment 5", `class="call refused" id="call-2"`, `Experiment 5</b> <span class="said">BLOCK G005</span> <span class="badge good">evidence now`, "no proven ceiling")

	// The same beliefs, but the agent answered when they had fallen again.
	live = l.begin("early", "another", episode.Secret{})
	for i, call := range r.Calls {
		if i == 6 {
			live.Call(organism.ToolDiagnose, []byte(`{"target": "G001", "type": "LOCK_HI"}`))
		}
		live.Call(call.Tool, call.Arguments)
	}
	early := live.End(nil)
	early.Audit, audit.Verdicts["diagnosis"] = audit, record.Verdict{Name: record.Lucky, Belief: 0.5}
	l.store(early)
	if page := l.expect(ok, "/episodes/early", "not sufficient at the diagnosis", "diagnosed after 4"); strings.Contains(page, "sufficient after") {
		t.Error("the chart contradicts the verdict")
	}

	rest := decode[organism.Info](t, r.Calls[0].Result)
	cells := matches(`class="heat (up|down)"[^>]*fill-opacity="([\d.]+)"`, page)
	if len(cells) != 15 {
		t.Fatalf("the heat map has %d cells", len(cells))
	}
	for i, cell := range cells {
		label := rest.Phenotypes[i%3]
		shift := decode[organism.Measurement](t, r.Calls[2+i/3].Result).Phenotypes[label] - rest.Baseline[label]
		if strength, _ := strconv.ParseFloat(cell[1], 64); (cell[0] == "up") != (shift > 0) || math.Abs(strength-min(1, 2*math.Abs(shift))) > 0.006 {
			t.Errorf("a shift of %v is drawn as %v", shift, cell)
		}
	}
}

func TestLargeEpisodesAreSummarised(t *testing.T) {
	l := newLab(t)
	l.luca("run --genes 1280 --tier medium --mode disease --agent heuristic --seeds 1,2")
	records := l.records("")
	path := "/episodes/" + records[0].ID
	page := l.expect(ok, path, "Each column holds", "1 to 200 of")
	if len(page) > 1<<20 {
		t.Errorf("the page takes %d bytes", len(page))
	}
	for _, mover := range matches(`<th scope="row"><a href="([^"#]*)#(call-\d+)">([^<]*)<`, page)[:3] {
		call := matches(`(?s)id="`+mover[1]+`">(.*?)</summary>`, l.expect(ok, mover[0]))
		holds(t, call[0][0], mover[2])
	}
	drawing := l.luca("organism show --genes 1280 --tier medium --mode disease --seed 1 --out -")
	for _, route := range []string{"/organism", "/drawing"} {
		if !strings.Contains(l.expect(ok, path+route), drawing) {
			t.Errorf("%s is not the drawing of luca organism show", route)
		}
	}
	if l.expect(ok, path+"/record") != l.luca("export --seeds 1") {
		t.Error("the JSON is not that of luca export")
	}
	l.expect(http.StatusBadRequest, path+"?beside="+records[1].ID, "one seed")
}

func TestAPrivateEpisodeNeedsItsSecretForItsOrganism(t *testing.T) {
	l := newLab(t)
	secret, err := episode.NewSecret("another server's")
	if err != nil {
		t.Fatal(err)
	}
	live := l.begin("private", "model", secret)
	live.Call(organism.ToolInfo, nil)
	l.store(live.End(nil))
	l.expect(ok, "/episodes/private", "The real fault")
	l.expect(http.StatusConflict, "/episodes/private/organism", "LUCA_SECRET")
}

func TestTheTreatmentShownIsTheOneScored(t *testing.T) {
	l := newLab(t)
	l.luca("run --tier hard --mode disease --agent heuristic,causal-sweep --seeds 0-7")
	// Under published rules, a cure and then something else.
	l.luca("run --tier medium --mode disease --rules published --agent random --seeds 0")
	fault := decode[organism.Truth](t, l.records("--rules published")[0].Truth).Fault
	path, _ := l.visit(ok, "/play", disease, "seed=0&set:rules=published&set:tasks=rescue")
	for step, move := range []string{"tool=test_rescue&" + field("dose:"+fault.Target, string(fault.Type.Opposite())), "tool=test_rescue&" + field("dose:"+fault.Target, string(fault.Type.Mimic())), "tool=end_episode"} {
		l.visit(ok, path, fmt.Sprint("step=", step+1), move)
	}
	misled, earlier := 0, 0
	for _, r := range l.records("") {
		var attempts []organism.RescueReading
		for _, call := range r.Calls {
			if call.Tool == organism.ToolRescue && !call.Refused {
				attempts = append(attempts, decode[organism.RescueReading](t, call.Result))
			}
		}
		if attempts == nil {
			continue
		}
		card := matches(`(?s)id="treatment">(.*?)</div>`, l.expect(ok, "/episodes/"+r.ID))[0][0]
		aberrant, restored := decode[organism.Info](t, r.Calls[0].Result).Aberrant, 0.0
		for _, row := range matches(`<th scope="row">([^<]*)</th><td><span class="gauge( outside)?"`, card) {
			if slices.Contains(aberrant, row[0]) && row[1] == "" {
				restored++
			}
		}
		if got := restored / float64(len(aberrant)); math.Abs(got-r.Scores["rescue"]) > 1e-9 {
			t.Errorf("%s scored %v, and its card shows %v", r.ID, r.Scores["rescue"], got)
		}
		if last := attempts[len(attempts)-1]; math.Abs(last.RestoredFraction-r.Scores["rescue"]) < 1e-3 {
			continue
		} else if r.Settings["rules"] == "standard" {
			holds(t, card, "Noise put")
			misled++
		} else if len(attempts) > 1 {
			holds(t, card, "Best treatment", "Experiment 1 without")
			earlier++
		}
	}
	if misled == 0 || earlier == 0 {
		t.Errorf("these seeds have %d readings that mislead and %d best treatments that are not the last reading, so they prove little", misled, earlier)
	}
}

func TestNamesakesAreToldApart(t *testing.T) {
	l := newLab(t)
	for _, effort := range []string{"low", "high"} {
		r := l.begin("same-"+effort, "provider/"+strings.Repeat("long-", 12)+"model", episode.Secret{}).End(nil)
		r.AgentSettings = map[string]string{"reasoning_effort": effort}
		l.store(r)
	}
	for _, path := range []string{"/?section=leaderboard", "/episodes", "/episodes/same-low", "/episodes/same-low?beside=same-high"} {
		l.expect(ok, path, "model (reasoning_effort=low)", "model (reasoning_effort=high)")
	}
	l.expect(http.StatusBadRequest, "/episodes/same", "same-high and same-low")
}

func TestADrawingOwnsUpToTheTaskGenesThatItLacks(t *testing.T) {
	l := newLab(t)
	for tasks, whole := range map[int]bool{5: true, 30: false} {
		drawing := l.luca(fmt.Sprint("organism show --genes 320 --mode disease --seed 1 --out - --num-tasks ", tasks))
		asked := map[string]bool{}
		words := l.luca(fmt.Sprint("organism show --genes 320 --mode disease --seed 1 --num-tasks ", tasks))
		for _, gene := range matches(`(?:BLOCK|BOOST|DAMPEN) (G\d+)`, words) {
			asked[gene[0]] = true
		}
		lacking := 0
		for gene := range asked {
			if !strings.Contains(drawing, "<title>"+gene+":") {
				lacking++
			}
		}
		if said := strings.Contains(html.UnescapeString(drawing), fmt.Sprintf("no room for %d of the tasks' %d genes", lacking, len(asked))); (lacking == 0) != whole || said == whole {
			t.Errorf("with %d tasks, the drawing lacks %d of their genes, and that it says so is %v", tasks, lacking, said)
		}
	}
}

func TestAWorldWithNoViewHasItsTranscript(t *testing.T) {
	l := newLab(t)
	r := l.begin("foreign", "model", episode.Secret{}).End(nil)
	r.World, r.Calls = "elsewhere", []record.Call{{Tool: "weigh", Arguments: []byte(`{"coin":3}`), Result: []byte(`{"grams":8}`)}}
	l.store(r)
	l.expect(ok, "/episodes/foreign", "weigh", `{"coin":3} → {"grams":8}`, "1 call<", "<dt>composite")
	l.expect(ok, "/episodes", "elsewhere")
	l.expect(http.StatusNotFound, "/episodes/foreign/elsewhere")
}

func TestTheSharedPagesSpellNoWorldsWords(t *testing.T) {
	text := string(view.Concat(".html", view.Shared, os.DirFS(".")))
	text += string(view.Concat(".css", view.Shared, os.DirFS("."))) + string(view.Concat(".js", view.Shared, os.DirFS(".")))
	// These are the contract's, or plain English.
	common := strings.Fields("earned composite budget prediction rules mode effects noise variant holds end_episode")
	for _, w := range world.All() {
		words := append(w.About().ScoreNames(), w.About().Name)
		for _, s := range w.About().Settings {
			words = append(words, s.Name)
		}
		for _, tool := range w.About().Tools {
			words = append(words, tool.Name)
		}
		for _, word := range words {
			if !slices.Contains(common, word) && regexp.MustCompile(`\b`+word+`\b`).MatchString(text) {
				t.Errorf("the shared templates, styles or scripts spell %q", word)
			}
		}
	}
}
