package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"luca/internal/lucatest"
	"luca/world/organism"
)

const disease = "world=organism&name=script&set:mode=disease"

func TestPlayGivesNothingAway(t *testing.T) {
	l := newLab(t)
	l.luca("run --tier medium --agent random --seeds 7,8")
	spoilers := l.records("--seeds 7") // the healthy one has the same network
	diagnoses, fault := "/?section=diagnosis&seeds=7", string(decode[organism.Truth](t, l.records("--seeds 7 --mode disease")[0].Truth).Fault.Type)
	l.expect(ok, diagnoses, fault)

	chosen, _ := l.visit(ok, "/play", disease, "seed=7")
	for _, id := range []string{spoilers[0].ID, spoilers[1].ID} {
		for _, route := range []string{"", "/organism", "/drawing", "/record"} {
			l.expect(http.StatusConflict, "/episodes/"+id+route, "withheld")
		}
		l.expect(http.StatusConflict, "/episodes/"+l.records("--seeds 8")[0].ID+"?beside="+id, "withheld")
	}
	l.expect(ok, "/episodes", ">2 found", "2 more are withheld")
	if page := l.expect(ok, diagnoses, "0 of 4 episodes", "withheld"); strings.Contains(page, fault) {
		t.Errorf("the results of the seed in play name its fault, %s", fault)
	}
	l.visit(ok, chosen, "step=1&tool=end_episode")
	l.expect(ok, diagnoses, fault)
	l.expect(ok, "/episodes/"+spoilers[0].ID+"/organism")

	path, _ := l.visit(ok, "/play", disease)
	stored := strings.Replace(path, "/play/", "/episodes/", 1)
	pages := l.expect(ok, "/play", path)
	for step, move := range []string{
		"tool=run_experiment&dose:G001=BLOCK", "tool=submit_malfunction_hypothesis&target=G001&type=LOCK_HI", "tool=get_next_prediction_task",
	} {
		_, page := l.visit(ok, path, fmt.Sprint("step=", step+1), move)
		pages += page
	}
	for _, route := range []string{"", "/organism", "/drawing", "/record"} {
		l.expect(http.StatusConflict, stored+route, "withheld")
	}
	pages += l.expect(ok, "/episodes?order=seed&status=unfinished", ">0 found", "1 more is withheld")
	if at, _ := l.visit(ok, path, "step=4&tool=end_episode"); at != stored {
		t.Errorf("the end led to %s", at)
	}
	records := l.records("--agent script")
	if len(records) != 2 || records[0].Key() == records[1].Key() {
		t.Fatal("a blind episode and one on a chosen seed must be stored apart")
	}
	blind := records[0]
	if blind.Seed == 7 {
		blind = records[1]
	}
	l.expect(ok, stored, fmt.Sprint("seed ", blind.Seed))
	for _, secret := range []string{fmt.Sprint(blind.Seed), "data-score", "real fault", "truth is", "badge good"} {
		if strings.Contains(pages, secret) {
			t.Errorf("a page in play holds %q", secret)
		}
	}
	if status, _ := lucatest.Request(t, "GET", l.URL+stored, ""); status != http.StatusUnauthorized {
		t.Errorf("without the token, an episode answers %d", status)
	}
}

// Two seeds have different answers, so what their pages have in common cannot come from those.
func TestAPageInPlayShowsOnlyWhatTheToolsReturned(t *testing.T) {
	l := newLab(t)
	// What differs by right: the episode's id, and the readings.
	own := regexp.MustCompile(`data-version=".*?"|(?s:<section class="card" id="log">.*?</section>|<p id="latest">.*?</p>|<svg viewBox="0 0 200 190".*?</svg>)`)
	for settings, move := range map[string]string{
		"world=circuit": "tool=run_experiment&action_id=clamp-u-0", "world=pathway&set:tier=easy&set:feedback=0.5": "tool=run_experiments&plate=S1",
	} {
		var pages []string
		for seed := range 2 {
			path, before := l.visit(ok, "/play", settings, fmt.Sprint("name=script&seed=", seed))
			_, after := l.visit(ok, path, "step=1", move)
			pages = append(pages, own.ReplaceAllString(before+after, ""))
		}
		if pages[0] != pages[1] {
			t.Errorf("with %s, the pages tell two seeds apart:\n%s\n%s", settings, pages[0], pages[1])
		}
	}
}

func TestBadMovesCostNothing(t *testing.T) {
	l := newLab(t)
	for form, reason := range map[string]string{
		"world=organism&name=+": "Give a name", "world=organism&name=Classical": "built-in agent", "world=x&name=a": "cannot be played", disease + "&seed=x": "seed must be", disease + "&set:genes=3": "Genes must be",
	} {
		_, page := l.visit(http.StatusBadRequest, "/play", form)
		holds(t, page, reason)
	}
	l.expect(http.StatusNotFound, "/play/unknown", "Start one")

	path, _ := l.visit(ok, "/play", disease, "set:genes=100&set:budget=5")
	_, page := l.visit(ok, path, "step=1&tool=run_experiment", field("verb:BLOCK", "g003..G007, G020;G021"), "verb:BOOST=G001")
	holds(t, page, "BLOCK G003..G007, G020, G021 + BOOST G001", `id="budget">4<`)
	l.visit(http.StatusConflict, path, "step=1&tool=run_experiment&verb:BLOCK=G009") // from a page left behind
	_, page = l.visit(http.StatusUnprocessableEntity, path, "step=2&tool=test_rescue&verb:BLOCK=G001")
	holds(t, page, "Refused, at no cost", "commit to a diagnosis")
	l.expect(ok, path, `id="budget">4<`)
	_, page = l.visit(ok, path, "step=3&tool=get_next_prediction_task")
	l.visit(http.StatusBadRequest, path, "step=4&tool=submit_prediction&task=task_1")
	phenotype := matches(`name="value:([^"]*)"`, page)[0][0]
	l.visit(ok, path, "step=4&tool=submit_network", field("inhibits:"+phenotype, "G004"))
	l.visit(ok, path, "step=5&tool=end_episode")

	calls := l.records("")[0].Calls
	if doses := decode[organism.Experiment](t, calls[1].Read).Interventions; len(doses) != 8 || doses["G005"] != organism.Block {
		t.Errorf("the typed experiment was read as %v", doses)
	}
	want := organism.Edge{Gene: "G004", Phenotype: phenotype, Direction: organism.Inhibits}
	if edges := decode[organism.Network](t, calls[4].Read).Edges; len(edges) != 1 || edges[0] != want {
		t.Errorf("the network was read as %v", edges)
	}
}

// Each step is tried whether or not the settings allow it, so refusals are shown too.
func TestEveryKindOfEpisodeCanBePlayedAndRead(t *testing.T) {
	l := newLab(t)
	for _, settings := range []string{
		"mode=healthy", "rules=published", "tasks=rescue", "tasks=diagnose", "budget=0", "variant=backwards", "vocabulary=real&set:genes=50&set:tier=hard",
	} {
		path, page := l.visit(ok, "/play", "world=organism&name=script&seed=1", "set:"+settings, "set:mode=disease")
		gene, answer := matches(`name="dose:([^"]*)"`, page)[0][0], "tool=submit_prediction&task=task_1"
		for _, label := range matches(`<th scope="col">([^ <]*)`, page) {
			answer += "&" + field("value:"+label[0], "0.25")
		}
		for step, move := range []string{
			"tool=run_experiment&dose:" + gene + "=DAMPEN", "tool=submit_malfunction_hypothesis&type=LOCK_LO&target=" + gene, "tool=test_rescue&dose:" + gene + "=BOOST",
			"tool=get_next_prediction_task", answer, "tool=submit_hypothesis&text=unclear",
		} {
			l.visit(anyStatus, path, fmt.Sprint("step=", step+1), move)
		}
		page = l.expect(ok, path)
		if told := strings.Contains(page, "the truth is"); told != (settings == "rules=published") {
			t.Errorf("with %s, that an answer is followed by its truth is %v", settings, told)
		}
		stored, page := l.visit(ok, path, "step=7&tool=end_episode")
		holds(t, page, `data-score="composite"`, "unclear")
		if asked := settings != "tasks=rescue" && settings != "mode=healthy"; strings.Contains(page, "Its diagnosis") != asked {
			t.Errorf("with %s, that a diagnosis is shown is %v", settings, !asked)
		}
		l.expect(ok, stored+"/organism", gene)
	}

	file := filepath.Join(l.dir, "organism.json")
	if err := os.WriteFile(file, []byte(l.luca("organism export --mode disease --seed 2")), 0o600); err != nil {
		t.Fatal(err)
	}
	l.luca("run --file organism.json --agent heuristic")
	r := l.records("--agent heuristic")[0]
	l.expect(ok, "/episodes/"+r.ID+"/organism", "of file "+r.File[:6], string(decode[organism.Truth](t, r.Truth).Fault.Type))
}
