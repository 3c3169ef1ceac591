package store_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"luca/internal/store"
	"luca/record"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

// written puts content in a folder of its own.
func written(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "luca.db")
	check(t, os.WriteFile(path, content, 0o644))
	return path
}

func requireUntouched(t *testing.T, path string, content []byte) {
	t.Helper()
	if files, _ := os.ReadDir(filepath.Dir(path)); !bytes.Equal(readFile(t, path), content) || len(files) != 1 {
		t.Errorf("the file changed, or others appeared: %v", files)
	}
}

func count(t *testing.T, open func(string) (*store.DB, error), path string) (n int) {
	t.Helper()
	db, err := open(path)
	check(t, err)
	for _, err := range db.Records(store.Filter{}) {
		check(t, err)
		n++
	}
	check(t, db.Close())
	return n
}

func formatOne(t *testing.T) []byte { return readFile(t, "../../cmd/luca/testdata/format-1.db") }

func TestAnOlderFormatIsReadAndMergedUntouched(t *testing.T) {
	content := formatOne(t)
	want := count(t, store.Open, written(t, content))
	for _, modes := range [][2]os.FileMode{{0o644, 0o755}, {0o444, 0o755}, {0o644, 0o555}, {0o444, 0o555}} {
		path := written(t, content)
		check(t, errors.Join(os.Chmod(path, modes[0]), os.Chmod(filepath.Dir(path), modes[1])))
		t.Cleanup(func() { _ = os.Chmod(filepath.Dir(path), 0o755) })
		db, _ := filled(t)
		merged, err := db.Merge(t.Context(), store.Read, path)
		check(t, err)
		if got := count(t, store.Read, path); got != want || merged.Added != want || want == 0 {
			t.Errorf("%v: read %d and merged %d of %d", modes, got, merged.Added, want)
		}
		requireUntouched(t, path, content)
	}
}

func TestManyCanMigrateAtOnce(t *testing.T) {
	content := formatOne(t)
	for range 10 {
		path := written(t, content)
		var openers sync.WaitGroup
		for range 6 {
			openers.Go(func() {
				db, err := store.Open(path)
				if err == nil {
					err = errors.Join(db.SetLabels(map[string]string{"agent": "label"}), db.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		openers.Wait()
		count(t, store.Read, path)
	}
}

func TestAMigrationThatFailsLeavesTheOldFormat(t *testing.T) {
	path := written(t, formatOne(t))
	raw, err := sql.Open("sqlite", path)
	check(t, err)
	_, err = raw.Exec("CREATE TABLE status (in_the_way)") // of the migration's last table
	check(t, errors.Join(err, raw.Close()))
	before := readFile(t, path)
	if _, err := store.Open(path); err == nil || !strings.Contains(err.Error(), "cannot bring it to format 2") {
		t.Errorf("got %v", err)
	}
	requireUntouched(t, path, before)
}

func TestADatabaseWithoutItsLastBytesIsRefusedUntouched(t *testing.T) {
	whole := formatOne(t)
	for _, lost := range []int{1, 100, 512, 4095, 4096, 4097, len(whole) / 2, len(whole) - 4096, len(whole) - 512} {
		content := whole[:len(whole)-lost]
		path := written(t, content)
		for _, open := range []func(string) (*store.DB, error){store.Read, store.Create} {
			if _, err := open(path); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("without %d bytes: got %v", lost, err)
			}
		}
		requireUntouched(t, path, content)
	}
}

func TestACopyWithoutItsLogSaysThatItIsShort(t *testing.T) {
	db, path := filled(t)
	dice := rand.NewChaCha8([32]byte{})
	for n := 1; n <= 6; n++ { // enough to pass a checkpoint
		r := sample(fmt.Sprint(n), record.Scored, 1)
		r.File, r.FileContent = r.ID, make([]byte, 4<<20)
		_, _ = dice.Read(r.FileContent)
		check(t, db.PutRepeat(r))
		if n != 1 && n != 6 {
			continue
		}
		alone := written(t, readFile(t, path))
		for _, open := range []func(string) (*store.DB, error){store.Read, store.Create, store.Read} {
			if _, err := open(alone); !errors.Is(err, store.ErrShort) {
				t.Fatalf("after %d episodes: got %v", n, err)
			}
		}
		if got := count(t, store.Salvage, alone); got >= n || n == 6 && got == 0 {
			t.Errorf("salvaged %d of %d", got, n)
		}

		check(t, os.WriteFile(alone+"-wal", readFile(t, path+"-wal"), 0o644))
		for range 2 { // the first reader folds the log in
			if got := count(t, store.Read, alone); got != n {
				t.Errorf("with its log, it has %d of %d", got, n)
			}
		}
	}
}

func TestAnyClientMayFoldInTheLogOfAKilledWriter(t *testing.T) {
	path := written(t, nil)
	count(t, store.Create, path)
	// An open snapshot keeps every commit in the log, and the main file as it is.
	content := readFile(t, path)
	other, err := sql.Open("sqlite", path)
	check(t, err)
	defer other.Close()
	snapshot, err := other.Begin()
	check(t, err)
	defer snapshot.Rollback()
	check(t, snapshot.QueryRow("SELECT count(*) FROM episodes").Scan(new(int)))
	db, err := store.Open(path)
	check(t, err)
	check(t, errors.Join(db.PutRepeat(sample("1", record.Scored, 1)), db.Close()))

	const header, frame = 32, 24 + 4096
	log, found := readFile(t, path+"-wal"), 0
	for end := header; end <= len(log); end += frame {
		killed := written(t, content)
		check(t, os.WriteFile(killed+"-wal", log[:end], 0o644))
		client, err := sql.Open("sqlite", killed)
		check(t, err)
		check(t, errors.Join(client.QueryRow("SELECT count(*) FROM episodes").Scan(new(int)), client.Close()))
		found = count(t, store.Read, killed)
	}
	if found != 1 {
		t.Errorf("the whole log gave %d episodes", found)
	}
}

func TestAReaderThatHoldsBackACheckpointLeavesACopyShort(t *testing.T) {
	db, path := filled(t, sample("0", record.Scored, 1))
	dice := rand.NewChaCha8([32]byte{})
	for _, err := range db.Records(store.Filter{}) {
		check(t, err)
		for n := 1; n <= 6; n++ { // enough to pass a checkpoint
			r := sample(fmt.Sprint(n), record.Scored, 1)
			r.File, r.FileContent = r.ID, make([]byte, 4<<20)
			_, _ = dice.Read(r.FileContent)
			check(t, db.PutRepeat(r))
		}
	}
	if _, err := store.Read(written(t, readFile(t, path))); !errors.Is(err, store.ErrShort) {
		t.Errorf("got %v", err)
	}
}
