package all_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"luca/agent"
	"luca/record"
	"luca/world"
	_ "luca/world/all"
)

var create = flag.Bool("create", false, "write the golden files of a new world or version")

// golden reads a file that belongs to one version of a world. It is never
// rewritten, so a change that alters it must raise the version.
func golden(tb testing.TB, w world.World, name string, generate func() []byte) []byte {
	tb.Helper()
	path := filepath.Join("testdata", "golden", fmt.Sprintf("%s-v%d-%s", w.About().Name, w.About().Version, name))
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && *create {
		content = generate()
		err = os.WriteFile(path, content, 0o644)
	}
	if err != nil {
		tb.Fatalf("%v (for a new version: go test ./world/all -create)", err)
	}
	return content
}

// goldenRecords returns a stored transcript for each of a world's modes: the
// record on the first line, and then a call a line.
func goldenRecords(tb testing.TB, w world.World) (records []*record.Record) {
	conditions := map[string]world.Settings{"default": nil}
	modes := []string{"default"}
	if mode, err := w.About().Setting("mode"); err == nil {
		modes = mode.Choices
		for _, choice := range modes {
			conditions[choice] = world.Settings{"mode": choice}
		}
	}
	for _, mode := range modes {
		lines := bytes.Split(bytes.TrimSpace(golden(tb, w, mode+".jsonl", func() []byte {
			players := agent.Builtins(w)
			r, err := start(tb, stageOf(tb, w, conditions[mode]), 0).Play(tb.Context(), players[min(2, len(players)-1)].Agent)
			if err != nil {
				tb.Fatal(err)
			}
			calls := r.Calls
			r.Calls, r.Meta = nil, record.Meta{}
			text := record.Encode(r)
			for _, call := range calls {
				text = append(append(text, '\n'), record.Encode(call)...)
			}
			return append(text, '\n')
		})), []byte("\n"))
		r := new(record.Record)
		calls := fmt.Appendf(nil, "[%s]", bytes.Join(lines[1:], []byte(",")))
		if err := errors.Join(json.Unmarshal(lines[0], r), json.Unmarshal(calls, &r.Calls)); err != nil {
			tb.Fatal(err)
		}
		records = append(records, r)
	}
	return records
}

const bump = "a change to what a world does must raise its version"

func TestGoldenTranscriptsReplay(t *testing.T) {
	for _, w := range world.All() {
		for _, r := range goldenRecords(t, w) {
			if err := stageOf(t, w, r.Settings).Verify(t.Context(), r); err != nil {
				t.Errorf("%s %v: %v: %s", r.World, r.Settings, err, bump)
			}
		}
	}
}

// The digests cover what the transcripts do not: every setting, larger sizes and refusals.
func TestGoldenDigestsOfRandomPlay(t *testing.T) {
	for _, w := range world.All() {
		conditions := variations(w.About())
		if _, err := w.About().Setting("genes"); err == nil {
			for _, genes := range []int{10, 160, 2001} {
				conditions = append(conditions, world.Settings{"genes": strconv.Itoa(genes), "tier": "hard", "mode": "disease"})
			}
		}
		var text []byte
		for _, settings := range conditions {
			live := start(t, stageOf(t, w, settings), 1)
			new(monkey).play(live, 60)
			r := live.End(nil)
			delete(r.Scores, world.Earned) // which is derived
			text = fmt.Appendf(text, "%s %v\n", record.Digest(record.Encode([]any{r.Transcript, r.Status, r.Scores, r.Measures, r.Traits})), settings)
		}
		want := golden(t, w, "digests.txt", func() []byte { return text })
		for line := range bytes.Lines(want) {
			if !bytes.Contains(text, line) {
				t.Fatalf("%s no longer gives %s: %s", w.About().Name, bytes.TrimSpace(line), bump)
			}
		}
	}
}
