package organism_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"luca/world"
	"luca/world/organism"
)

func exported(t tester, settings string, seed int) (*organism.Instance, []byte) {
	t.Helper()
	in := draw(t, configure(t, settings, nil), seed)
	file, err := in.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return in, file
}

func TestAnExportedOrganismBehavesTheSame(t *testing.T) {
	for seed := range 12 {
		in, file := exported(t, "tier=hard mode=disease", seed)
		c := configure(t, "", file)
		if s := c.Brief().Settings; s["rules"] != "published" || s["tier"] != "hard" || s["mode"] != "disease" {
			t.Fatalf("the file's settings are %v", s)
		}
		read := draw(t, c, 0)
		for _, task := range in.Tasks {
			if got, _ := organism.NewSolver(read.Organism).Phenotypes(task.Doses[:]...); got.Distance(task.Truth) > 1e-5 || *read.Fault != *in.Fault {
				t.Errorf("seed %d: got %v with %v, want %v with %v", seed, got, read.Fault, task.Truth, in.Fault)
			}
		}
		// Replay reads the canonical form, so it must be its own canonical form.
		if again := configure(t, "", c.File()); !bytes.Equal(again.File(), c.File()) {
			t.Errorf("seed %d: the canonical form drifts", seed)
		}
	}
}

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	_, file := exported(t, "mode=disease", 1)
	var indented bytes.Buffer
	if err := json.Indent(&indented, file, "", "\t"); err != nil {
		t.Fatal(err)
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(file)
	if err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string][]byte{
		"CRLF":     bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte("\r\n")),
		"BOM":      append([]byte("\ufeff"), file...),
		"UTF-16":   utf16,
		"its seed": bytes.Replace(file, []byte(`"seed":0`), []byte(`"seed":7.0`), 1),
		"case":     regexp.MustCompile(`"(medium|activates|inhibits|genes|bias|dynamics)"`).ReplaceAllFunc(file, bytes.ToUpper),
	} {
		if !bytes.Equal(configure(t, "", saved).File(), configure(t, "", file).File()) {
			t.Errorf("%s changes the organism", name)
		}
	}
}

func TestABadFileNamesItsFault(t *testing.T) {
	_, file := exported(t, "mode=disease", 1)
	everyGene := gjson.GetBytes(file, "genes.#.id").Raw
	for _, c := range []struct{ pattern, with, words string }{
		{`.*`, ``, "not valid JSON"},
		{`.*`, `[1]`, "array cannot stand for the organism"},
		{`.*`, `{}`, `"genes" must list 10 to 20000`},
		{`"difficulty":"medium",`, "\n\n'", "line 3 is not valid JSON"},
		{`"medium"`, `"middling"`, "choose from easy, medium, hard"},
		{`"name":"G002"`, `"name":"g001"`, "used twice"},
		{`"name":"G002"`, `"name":"\u001b[31m"`, "printable"},
		{`"latent_genes":\[\]`, `"latent_genes":` + everyGene, "every gene is latent"},
		{`"src":"g_0`, `"src":"g_9`, "no gene's id"},
		{`"weight":[^,}]+`, `"weight":null`, "must be a number"},
		{`"weight":[^,}]+`, `"weight":1e300`, "must be a number"},
		{`"weight":[^,}]+`, `"weight":"1"`, "string cannot stand for"},
		{`"weights":\[[^,]+,`, `"weights":[`, "4 genes and 3 weights"},
		{`"mode":"\w+"`, `"mode":"on"`, "choose from activates, inhibits"},
		{`"sigmoid_steepness"`, `"steepness"`, "sigmoid_steepness"},
		{`"type":"(LOCK_..|PERSIST)"`, `"type":"LOST"`, "choose from LOCK_HI"},
	} {
		spoilt := regexp.MustCompile(c.pattern).ReplaceAllLiteral(file, []byte(c.with))
		if _, err := organism.Parse(spoilt); err == nil || !strings.Contains(err.Error(), c.words) {
			t.Errorf("with %s: got %v, want an error with %q", c.with, err, c.words)
		}
	}
	if _, err := (organism.World{}).Configure(settingsOf("tier=easy"), file); err == nil || !strings.Contains(err.Error(), "the file's tier is medium") {
		t.Errorf("a setting that contradicts the file gave %v", err)
	}
}

func TestAFileWithNoValidTaskIsSkipped(t *testing.T) {
	_, file := exported(t, "tier=easy rules=published", 0)
	if _, err := configure(t, "rules=standard", file).Open(t.Context(), keyOf(0)); !errors.Is(err, world.ErrSkipped) || !strings.Contains(err.Error(), "defeat addition") {
		t.Errorf("got %v", err)
	}
}

// A replay configures a file with the settings that its record holds.
func TestAFileWithFewerSignalsKeepsItsBudget(t *testing.T) {
	in := draw(t, configure(t, "", nil), 0)
	in.Signals = in.Signals[:1]
	file, err := in.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	for settings, want := range map[string]int{"": 29, "budget=31": 31} {
		replayed, err := organism.World{}.Configure(configure(t, settings, file).Brief().Settings, file)
		if err != nil {
			t.Fatal(err)
		}
		if got := replayed.Brief().Budget; got != want {
			t.Errorf("with %q, the replay's budget is %d, want %d", settings, got, want)
		}
	}
}

func TestAFileWhoseFaultDoesNotShowIsSkipped(t *testing.T) {
	in, _ := exported(t, "mode=disease", 1)
	for p := range in.Phenotypes {
		in.Phenotypes[p].Healthy = organism.Range{0, 1}
	}
	file, err := in.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := configure(t, "tasks=diagnose", file).Open(t.Context(), keyOf(0)); !errors.Is(err, world.ErrSkipped) {
		t.Errorf("got %v", err)
	}
}

func FuzzFile(f *testing.F) {
	for seed := range 3 {
		_, file := exported(f, "genes=10 tier=hard mode=disease", seed)
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		c, err := organism.World{}.Configure(nil, append([]byte{}, file...))
		if err != nil {
			return
		}
		if again := configure(t, "", c.File()); !bytes.Equal(again.File(), c.File()) {
			t.Error("the canonical form drifts")
		}
		if episode, err := c.Open(t.Context(), keyOf(0)); err == nil {
			reply := episode.Call(organism.ToolExperiment, []byte(`{"interventions":[]}`))
			if _, err := json.Marshal([]any{reply, episode.End()}); err != nil || reply.Refused() {
				t.Errorf("the episode gave %v and %v", reply, err)
			}
		}
	})
}
