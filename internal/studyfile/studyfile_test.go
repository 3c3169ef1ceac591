package studyfile

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"luca/internal/study"
	"luca/world"
	_ "luca/world/all"
	"luca/world/circuit"
	"luca/world/organism"
)

func worlds(name string) (world.World, error) {
	if w, ok := map[string]world.World{"": organism.World{}, "organism": organism.World{}, "circuit": circuit.World{}}[strings.ToLower(name)]; ok {
		return w, nil
	}
	return nil, fmt.Errorf("unknown world %q", name)
}

func full(tb testing.TB) string {
	content, err := os.ReadFile("testdata/full.yaml")
	if err != nil {
		tb.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func TestFileAsPeopleSaveIt(t *testing.T) {
	want := study.Plan{
		Description: "Two models, with and without effort", Seeds: "0-4,42", Repeats: 2, Splits: []string{"train"},
		Grids: []world.Grid{
			{"mode": {"disease"}, "tasks": {"diagnose,rescue"}, "disclose": {"true"}, "tier": {"easy", "medium"}},
			{"mode": {"disease"}, "tasks": {"diagnose,rescue"}, "disclose": {"true"}, "tier": {"hard"}, "genes": {"30"}, "noise": {"0.05"}},
		},
		Cap: study.Cap{Tokens: 5e6, Cost: 12.5}, Shared: study.AgentSpec{Options: world.Grid{"max_turns": {"80"}}},
		Agents: []study.AgentSpec{
			{Name: "causal-sweep"},
			{Name: "vllm/org/model:7b", Concurrency: 4, Options: world.Grid{"price_input": {"0.5"}, "price_output": {"1.5"}}},
			{Name: "vllm/org/model:7b", Label: "model #2", Version: "1.10", Concurrency: 4, Options: world.Grid{
				"price_input": {"0.5"}, "price_output": {"1.5"}, "reasoning_effort": {"high"},
				"extra": {`{"chat_template_kwargs":{"enable_thinking":true},"stop":["5","end"],"top_p":0.9}`},
			}},
			{Name: "exec:true", TimeLimit: 90 * time.Second},
		},
	}
	clean := full(t)
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap("\n", "\r\n"))
	for name, text := range map[string]string{
		"clean": clean, "CRLF": swap("\n", "\r\n"), "CR": swap("\n", "\r"), "a byte-order mark": "\ufeff" + clean, "UTF-16": wide,
		"no last line break": strings.TrimSpace(clean), "trailing space": swap("\n", " \t\n"), "blank lines": swap("\n", "\n\n"),
		"document marks":   "%YAML 1.2\n---\n" + clean + "...\n",
		"letter case":      swap("seeds", "Seeds", "tier", "TIER", "hard", "Hard", "high", "HIGH", "disclose: true", "Disclose: Yes"),
		"flags' spellings": swap("max_cost", "max-cost", "agents", "agent", "version", "agent-version", "[easy, medium]", "easy, medium", "[diagnose, rescue]", "rescue,diagnose"),
		"numbers":          swap("5000000", "5e6", "30", `"30"`, "0.05", ".05", "repeats: 2", "repeats: 2.0"),
		"digits in groups": swap("5000000", "5_000_000"),
	} {
		if got, err := Parse([]byte(text), worlds); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	bomb := "extra:\n  a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9)+"x")
	}
	for text, want := range map[string]string{
		"seeds: 0\ntiers: easy":                         `line 2: a study .* has no key "tiers": choose from .* tier,`,
		"agents:\n  - name: vllm/m\n    temprature: 1":  `line 3: an agent has no key "temprature": choose from .* temperature,`,
		"conditions:\n  - {tier: easy}\n  - {seeds: 1}": `line 3: a condition has no key "seeds"`,
		"tier: easy\nworld: circuit":                    `line 1: a study of the circuit world has no key "tier"`,
		"\nworld: mars":                                 `line 2: unknown world`,
		"tier:\n  - easy\n  - extreme":                  `line 3: unknown tier "extreme": choose from easy`,
		"tier: easy\r\n\r\nTier: hard":                  `line 3: tier is given twice`,
		"tier: easy\ntier: hard":                        `line 2 .* already defined`,
		"seeds:\ntier: easy":                            `line 1: seeds has no value`,
		"agents: []":                                    `line 1: agents has no value`,
		"seeds: 9-1":                                    `line 1: "9-1" is not a seed`,
		"budget: 1,000":                                 `line 1: .* without commas`,
		"genes: [20, 1,280]":                            `line 1: genes must be a whole number from 10`,
		"max_cost: $5":                                  `line 1: max_cost must be a number`,
		"max_cost: 0":                                   `line 1: max_cost must be a number`,
		"time_limit: 600":                               `line 1: time_limit must be a time with its unit`,
		"agents:\n  - label: x":                         `line 2: this agent has no name`,
		"agents:\n  - exec: ./run":                      `line 2: an agent has no key "exec"`,
		"repeats: [1, 2]":                               `line 1: repeats needs one value`,
		"agents:\n\t- random":                           `line 2 is not valid YAML`,
		"seeds: 1\ntier:\u00a0easy\nmode: healthy":      `line 2 is not valid YAML.*tier:\\u00a0easy`,
		"tier: [easy":                                   `line 1 is not valid YAML`,
		"- easy":                                        `line 1: .* must be a set of keys`,
		"seeds: 1\n---\nseeds: 2":                       `line 3: a second document`,
		"seeds: *all":                                   `line 1: no anchor`,
		"# nothing\n":                                   `empty`,
		"description: caf\xe9":                          `not UTF-8`,
		"tier: " + strings.Repeat("[", 50_000):          `line 1 is nested`,
		strings.Repeat("- ", 50_000):                    `line 1 is nested`,
		strings.Repeat(" ", maxFile+1):                  `over the limit`,
		bomb:                                            `more than 200000 values`,
	} {
		if _, err := Parse([]byte(text), worlds); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

// FuzzParse holds that any file is refused in a few words, or read into a plan that prints and reads back.
func FuzzParse(f *testing.F) {
	f.Add([]byte(full(f)))
	for _, content := range builtins {
		f.Add(content)
	}
	f.Add([]byte("tasks: [[predict], [diagnose, rescue]]\nfiles: ['a b.json', 'null', \"\\t\\u00e9\\x01\"]\ndescription: |\n  a: b\n  # c\n"))
	f.Add([]byte("{seeds: 1, conditions: [{}, {}], agent: {name: 'exec:echo \"a, b\" \\', label: 0x10}, ? a : !!str b}"))
	f.Fuzz(func(t *testing.T, content []byte) {
		plan, err := Parse(content, worlds)
		if err != nil {
			if len(err.Error()) > 1500 {
				t.Fatalf("a message of %d bytes", len(err.Error()))
			}
			return
		}
		w, _ := worlds(plan.World)
		printed := Format(plan, w)
		again, err := Parse([]byte(printed), worlds)
		plan.World = w.About().Name
		if err != nil || !reflect.DeepEqual(plan, again) {
			t.Fatalf("%+v\nprints as\n%s\nwhich reads as\n%+v, %v", plan, printed, again, err)
		}
	})
}
