package web_test

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"luca/episode"
	"luca/record"
	"luca/report"
	"luca/world/organism"
)

const ok = http.StatusOK

func TestEachNumberLeadsToItsEpisodes(t *testing.T) {
	l := newLab(t)
	l.luca("run --tier easy,hard --mode disease --agent random,causal-sweep --seeds 0-11")
	l.luca("run --world circuit --agent classical --seeds 0-3")
	for _, id := range report.SectionIDs() {
		l.expect(ok, "/?section="+id, "52 episodes")
	}
	for path, least := range map[string]int{"/": 5, "/?section=diagnosis&tier=hard&agent=causal-sweep": 4} {
		means := matches(`<a href="([^"]*value=[^"]*)">([\d.]+)</a> <small>`, l.expect(ok, path))
		if len(means) < least {
			t.Fatalf("%s links %d means", path, len(means))
		}
		for _, mean := range means {
			var values []float64
			sum := 0.0
			for _, listed := range matches(`class="scored"><span class="number">([\d.]+)<`, l.expect(ok, mean[0])) {
				value, _ := strconv.ParseFloat(listed[0], 64)
				values, sum = append(values, value), sum+value
			}
			if shown, _ := strconv.ParseFloat(mean[1], 64); len(values) == 0 || math.Abs(sum/float64(len(values))-shown) > 0.006 || !slices.IsSorted(values) {
				t.Errorf("%s leads to %v, at %s", mean[1], values, mean[0])
			}
		}
	}
	if page := l.expect(ok, "/?world=circuit", ">classical</a>"); strings.Contains(page, ">causal-sweep</a>") {
		t.Error("the filter let another world's agent through")
	}
	l.expect(ok, "/episodes?page=999", "51 to 52 of 52")
	l.expect(ok, "/episodes?only.seed=3&tier=easy", ">2 found")
	l.expect(ok, "/episodes?agent=nobody", "No episode matches")
	l.expect(http.StatusNotFound, "/?section=x", "choose from leaderboard")
}

func TestAnErrorIsListedUntilItIsReplaced(t *testing.T) {
	l := newLab(t)
	live := l.begin("flaky", "model", episode.Secret{})
	live.Call(organism.ToolInfo, nil)
	l.store(live.End(errors.New("the provider is away")))
	errorsURL := matches(`href="([^"]*only.status=error[^"]*)">1<`, l.expect(ok, "/"))[0][0]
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
	audit := &record.Audit{Prior: new(0.1), Gaps: map[string]record.Gap{"diagnosis": {}}, Verdicts: map[string]record.Verdict{"diagnosis": {Name: record.EvidenceIgnored}}}
	for i, belief := range []float64{0.2, 0.89, 0.9, 0.5, 0.99} {
		live.Call(organism.ToolExperiment, fmt.Appendf(nil, `{"interventions": {"G00%d": "BLOCK"}}`, i+1))
		audit.Steps = append(audit.Steps, record.Step{Call: i + 2, Belief: &belief})
	}
	r := live.End(nil)
	r.Audit = audit
	l.store(r)
	page := l.expect(ok, "/episodes/aud", "sufficient after experiment 3", `class="call refused" id="call-2"`, "BLOCK G003</span> <span class=\"badge good\">evidence now", "no proven ceiling")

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
