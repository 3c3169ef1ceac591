package web_test

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"os"
	"regexp"
	"slices"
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

// A view's failure fails any visit.
func TestEveryBuiltInAgentCanBeRead(t *testing.T) {
	l := newLab(t)
	l.luca("run --world pathway --genes 3,5 --seeds 0-2")
	l.luca("run --world circuit --budget 0,8 --seeds 0")
	l.luca("audit")
	for _, r := range l.records("") {
		l.expect(ok, "/episodes/"+r.ID+"?beside="+r.ID, `id="other-transcript"`, "the truth")
	}
}
