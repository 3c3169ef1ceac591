//go:build linux

package main

import (
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "modernc.org/sqlite"

	"luca/internal/lucatest"
)

// storedIDs reads a database with SQLite alone, and fails if any episode is torn.
func storedIDs(t *testing.T, dir string) map[string]bool {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, "luca.db")+"?_pragma=busy_timeout(60000)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var format, torn int
	var list string
	if err := db.QueryRow("PRAGMA user_version").Scan(&format); err != nil || format == 0 {
		return nil // not yet made
	}
	err = db.QueryRow(`SELECT coalesce(group_concat(id, ' '), ''), count(*) - (SELECT count(*) FROM transcripts) FROM episodes`).Scan(&list, &torn)
	if err != nil || torn != 0 {
		t.Fatalf("%d episodes lack a transcript: %v", torn, err)
	}
	ids := map[string]bool{}
	for _, id := range strings.Fields(list) {
		ids[id] = true
	}
	return ids
}

// startEndlessRun returns once a run that never finishes has stored more than so many episodes.
func startEndlessRun(t *testing.T, dir string, stored int) *exec.Cmd {
	t.Helper()
	run := lucatest.Command(t, dir, "run", "--agent", "causal-sweep", "--tier", "hard", "--mode", "disease", "--seeds", "0-999999999")
	run.Stderr = new(strings.Builder)
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(dir, "luca.db.lock")); err == nil && len(storedIDs(t, dir)) > stored {
			return run
		}
	}
	t.Fatalf("the run stored nothing: %v: %v", errors.Join(run.Process.Kill(), run.Wait()), run.Stderr)
	return nil
}

func TestKillsLoseDoubleAndTearNothing(t *testing.T) {
	dir, calm := t.TempDir(), t.TempDir()
	dice := rand.New(rand.NewPCG(1, 2))
	args := []string{"run", "--agent", "causal-sweep", "--tier", "hard", "--mode", "disease", "--seeds"}
	var before map[string]bool
	for kill := range 50 {
		var run *exec.Cmd
		if kill%2 == 0 { // from the start: the first lands on making the database, others on its recovery
			run = lucatest.Command(t, dir, append(args, "0-999999999")...)
			if err := run.Start(); err != nil {
				t.Fatal(err)
			}
		} else {
			run = startEndlessRun(t, dir, len(before))
		}
		time.Sleep(time.Duration(dice.IntN(30_000)) * time.Microsecond)
		if err := run.Process.Kill(); err != nil || run.Wait() == nil || run.ProcessState.Exited() {
			t.Fatalf("kill %d: the run ended by itself: %v", kill, run.Stderr)
		}
		after := storedIDs(t, dir)
		for id := range before {
			if !after[id] {
				t.Fatalf("kill %d lost episode %s", kill, id)
			}
		}
		before = after
	}

	all := append(args, fmt.Sprint("0-", len(before)+500))
	lucatest.Run(t, dir, all...)
	lucatest.Run(t, calm, all...)
	if recordsIn(t, dir) != recordsIn(t, calm) {
		t.Error("the records differ from those of an undisturbed run")
	}
}

func TestASecondRunIsRefusedAndAnInterruptKeepsTheWork(t *testing.T) {
	dir := t.TempDir()
	first := startEndlessRun(t, dir, 0)
	if err := os.Symlink("luca.db", filepath.Join(dir, "alias.db")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"luca.db", "alias.db"} {
		output, err := lucatest.Command(t, dir, "run", "--agent", "random", "--db", name).CombinedOutput()
		if err == nil || !strings.Contains(string(output), "another run is using") {
			t.Errorf("a second run gave %v: %s", err, output)
		}
	}
	if err := first.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if _ = first.Wait(); first.ProcessState.ExitCode() != 130 || !strings.Contains(fmt.Sprint(first.Stderr), "the same command continues") {
		t.Errorf("an interrupt gave %v: %v", first.ProcessState, first.Stderr)
	}
	lucatest.Run(t, dir, "verify", "--seeds", "0-99")
	lucatest.Run(t, dir, "run", "--agent", "random", "--seeds", "0")
}

func TestAFullDiskIsNamedAndLosesNothing(t *testing.T) {
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		lucatest.Missing(t, "a mount namespace, for a small disk")
	}
	dir, calm, disk := t.TempDir(), t.TempDir(), t.TempDir()
	const script = `mount -t tmpfs -o size=1m tmpfs "$1" && cd "$1" &&
		"$2" run --agent causal-sweep --seeds 0-4 && "$2" run --agent causal-sweep --seeds 0-299
		echo "exit $?"; cp luca.db* "$3"`
	output, err := exec.Command("unshare", "-rm", "sh", "-c", script, "sh", disk, lucatest.Binary(t), dir).CombinedOutput()
	if err != nil || !strings.Contains(string(output), "disk is full") || !strings.Contains(string(output), "exit 1") {
		t.Fatalf("%v: %s", err, output)
	}
	if kept := lucatest.Run(t, dir, "verify", "--seeds", "0-4"); !strings.HasPrefix(kept, "30 episodes") {
		t.Errorf("of the first run's 30 episodes: %s", kept)
	}
	for _, folder := range []string{dir, calm} {
		lucatest.Run(t, folder, "run", "--agent", "causal-sweep", "--seeds", "0-299")
	}
	if recordsIn(t, dir) != recordsIn(t, calm) {
		t.Error("with room again, the records differ from those of an undisturbed run")
	}
}
