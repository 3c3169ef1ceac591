package worldtest

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"luca/agent"
	"luca/record"
	"luca/world"
)

var create = flag.Bool("create", false, "write the golden files of a new world, agent or version")

// golden reads a file that belongs to one version of a world. It is never
// rewritten, so a change that alters it must raise the version.
func golden(tb testing.TB, w world.World, name string, generate func() []byte) []byte {
	tb.Helper()
	path := filepath.Join("testdata", "golden", fmt.Sprintf("%s-v%d-%s", w.About().Name, w.About().Version, name))
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && *create {
		content = generate()
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666))
	}
	if err != nil {
		tb.Fatalf("%v (for a new version, run this test with -create)", err)
	}
	return content
}

// matchGolden fails unless text has every line of the golden file. It may have more, as a world grows.
func matchGolden(t *testing.T, w world.World, name string, text []byte) {
	t.Helper()
	for line := range bytes.Lines(golden(t, w, name, func() []byte { return text })) {
		if !bytes.Contains(text, line) {
			t.Fatalf("%s no longer has %s: a change to what a world or an agent does must raise its version", name, bytes.TrimSpace(line))
		}
	}
}

// goldenRecords returns a stored transcript for each of the Examples: the
// record on the first line, and then a call a line.
func (s Suite) goldenRecords(tb testing.TB) (records []*record.Record) {
	for _, name := range slices.Sorted(maps.Keys(s.examples())) {
		lines := bytes.Split(bytes.TrimSpace(golden(tb, s.World, name+".jsonl", func() []byte {
			live := start(tb, s.env(tb, s.examples()[name]), 0)
			if players := agent.Builtins(s.World); len(players) == 0 {
				new(randomPlayer).play(live, 60)
			} else if _, err := live.Play(tb.Context(), players[len(players)-1].Agent); err != nil {
				tb.Fatal(err)
			}
			r := live.End(nil)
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

func (s Suite) goldenTranscriptsReplay(t *testing.T) {
	for _, r := range s.goldenRecords(t) {
		if err := s.env(t, r.Settings).Verify(t.Context(), r); err != nil {
			t.Errorf("%v: %v: a change to what a world does must raise its version", r.Settings, err)
		}
	}
}

// The digests cover what the transcripts do not: every setting, larger sizes and refusals.
func (s Suite) goldenRandomPlay(t *testing.T) {
	var text []byte
	about := s.World.About()
	for _, settings := range append(s.variations(), s.More...) {
		live := start(t, s.env(t, settings), 1)
		new(randomPlayer).play(live, 60)
		r := live.End(nil)
		r.KeepOnly(func(name string) bool { return slices.Contains(about.Pinned, name) })
		text = fmt.Appendf(text, "%s %v\n", record.Digest(record.Encode([]any{r.Transcript, r.Status, r.Scores, r.Measures, r.Traits})), settings)
	}
	matchGolden(t, s.World, "digests.txt", text)
}

// An agent's play is its tools and their results. Its answers show in its score,
// to three decimals, since a reference's arithmetic may differ between CPUs.
func (s Suite) goldenBuiltinPlay(t *testing.T) {
	for _, player := range agent.Builtins(s.World) {
		var text []byte
		for _, name := range slices.Sorted(maps.Keys(s.examples())) {
			env := s.env(t, s.examples()[name])
			for seed := range int64(3) {
				r, err := env.Play(t.Context(), player, seed)
				if err != nil {
					t.Fatal(err)
				}
				var play []byte
				for _, call := range r.Calls[:max(len(r.Calls)-1, 0)] {
					play = append(append(play, call.Tool...), call.Result...)
				}
				text = fmt.Appendf(text, "%s, seed %d: id %s, play %s, earned %.3f\n", name, seed, r.ID, record.Digest(play), r.Scores[world.Earned])
			}
		}
		matchGolden(t, s.World, fmt.Sprintf("%s-v%d.txt", player.Name, player.Version), text)
	}
}
