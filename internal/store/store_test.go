package store_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"luca/internal/store"
	"luca/record"
	_ "luca/world/all"
)

func sample(id string, status record.Status, composite float64) *record.Record {
	r := &record.Record{
		Summary: record.Summary{
			ID: id, Group: &record.Group{Agent: "<agent>", Settings: map[string]string{"tier": "easy"}},
			Instance: record.Instance{Seed: record.MaxSeed, File: "digest"}, Status: status,
		},
		Transcript: record.Transcript{Calls: []record.Call{{Tool: "tool", Arguments: json.RawMessage(`"<é>"`), Result: json.RawMessage(`{"n":1.50}`)}}},
		Prompt:     "the prompt", FileContent: []byte("the file"),
	}
	if status == record.Scored {
		r.Scores = map[string]float64{"composite": composite}
	}
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filled makes a database of the records, and returns it open with its path.
func filled(t *testing.T, records ...*record.Record) (*store.DB, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "an odd name?#%41.db")
	db, err := store.Create(path)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	for _, r := range records {
		check(t, db.Queue(r))
	}
	check(t, db.Flush())
	return db, path
}

func contents(t *testing.T, db *store.DB) string {
	t.Helper()
	var lines []string
	for r, err := range db.Records(store.Filter{}) {
		check(t, err)
		line := fmt.Sprint(r.ID, ":", r.Status, ":", r.Scores["composite"])
		if r.Audit != nil {
			line += fmt.Sprint(":audit", r.Audit.Version, len(r.Audit.Steps))
		}
		lines = append(lines, line)
		if string(r.FileContent) != "the file" {
			t.Errorf("%s has lost its file", r.ID)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}

func TestARecordComesBackWhole(t *testing.T) {
	r := sample("abc", record.Scored, 1./3)
	db, path := filled(t, r, sample("abd", record.Scored, 0))
	got, err := db.Get("abc")
	check(t, err)
	if !bytes.Equal(got.Export(), r.Export()) || got.Prompt != r.Prompt || !bytes.Equal(got.FileContent, r.FileContent) {
		t.Errorf("got %s, want %s", got.Export(), r.Export())
	}
	if _, err := db.Get("ab"); err == nil || !strings.Contains(err.Error(), "several ids") {
		t.Errorf("an ambiguous prefix gave %v", err)
	}
	_, err = os.Stat(path)
	check(t, err)
}

func TestOnlyAnErrorIsReplaced(t *testing.T) {
	db, _ := filled(t,
		sample("a", record.Failed, 0), sample("a", record.Scored, 1),
		sample("b", record.Scored, 1), sample("b", record.Failed, 0), sample("b", record.Scored, 0))
	if got := contents(t, db); got != "a:scored:1 b:scored:1" {
		t.Error(got)
	}
}

func TestMerge(t *testing.T) {
	db, own := filled(t, sample("a", record.Failed, 0), sample("b", record.Scored, 1))
	other, shard := filled(t, sample("a", record.Scored, 0.5), sample("b", record.Failed, 0), sample("c", record.Scored, 1), sample("d", record.Failed, 0))
	check(t, other.QueueAudit("c", &record.Audit{Version: 2, Steps: make([]record.Step, 3)}))
	check(t, other.Flush())
	rerun := sample("c", record.Scored, 1)
	rerun.Meta.Seconds, rerun.Output = 9, "finished at noon"
	older, again := filled(t, rerun)
	check(t, older.QueueAudit("c", &record.Audit{Version: 1}))
	check(t, older.Flush())

	const want = "a:scored:0.5 b:scored:1 c:scored:1:audit2 3 d:error:0"
	for _, counts := range []store.Merged{{Added: 2, Replaced: 1, Kept: 4, Pending: 2}, {Kept: 9, Pending: 2}} {
		merged, err := db.Merge(t.Context(), store.Read, own, again, shard)
		check(t, err)
		if got := contents(t, db); got != want || merged != counts {
			t.Errorf("got %s with %+v, want %s with %+v", got, merged, want, counts)
		}
	}

	otherCall, otherText := sample("e", record.Scored, 1), sample("e", record.Scored, 1)
	otherCall.Calls[0].Tool, otherText.Turns = "another", []record.Turn{{Text: "hello"}}
	_, first := filled(t, sample("e", record.Scored, 1))
	for part, conflicting := range map[string]*record.Record{"scores": sample("e", record.Scored, 0), "call 1": otherCall, "model's text": otherText} {
		_, second := filled(t, conflicting)
		if _, err := db.Merge(t.Context(), store.Read, first, second); err == nil || !strings.Contains(err.Error(), "in its "+part) || contents(t, db) != want {
			t.Errorf("a conflict in %s gave %v, and left %s", part, err, contents(t, db))
		}
	}
}

func TestWhatIsNotOursIsRefusedUntouched(t *testing.T) {
	withSQL := func(path, statement string) {
		db, err := sql.Open("sqlite", path)
		check(t, err)
		_, err = db.Exec(statement)
		check(t, err)
		check(t, db.Close())
	}
	for words, makeFile := range map[string]func(path string){
		"not a database":      func(path string) { check(t, os.WriteFile(path, bytes.Repeat([]byte("notes\n"), 1024), 0o644)) },
		"not a":               func(path string) { check(t, os.WriteFile(path, []byte("x"), 0o644)) },
		"not a LUCA database": func(path string) { withSQL(path, "CREATE TABLE recipes (name)") },
		"upgrade LUCA": func(path string) {
			db, err := store.Create(path)
			check(t, err)
			check(t, db.Close())
			withSQL(path, fmt.Sprint("PRAGMA user_version = ", store.FormatVersion+1))
		},
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, "luca.db")
		makeFile(path)
		before, err := os.ReadFile(path)
		check(t, err)
		if _, err := store.Create(path); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want an error with %q", err, words)
		}
		after, err := os.ReadFile(path)
		check(t, err)
		if files, _ := os.ReadDir(folder); !bytes.Equal(before, after) || len(files) != 1 {
			t.Errorf("%s: the file changed, or others appeared: %v", words, files)
		}
	}
}

// Each process of a trainer may start a server on one new database.
func TestManyCanCreateOneDatabaseAtOnce(t *testing.T) {
	for range 100 {
		path := filepath.Join(t.TempDir(), "luca.db")
		var creators sync.WaitGroup
		for range 8 {
			creators.Go(func() {
				db, err := store.Create(path)
				if err == nil {
					err = db.Close()
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		creators.Wait()
	}
}
