package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"luca/internal/lucatest"
	"luca/internal/store"
)

// Each released format has a sample database, with what it exported then. They
// hold both worlds, a file, audits, a model's turns, and every status.
func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	for format := 1; format <= store.FormatVersion; format++ {
		sample, dir := filepath.Join("testdata", fmt.Sprint("format-", format)), t.TempDir()
		database, err := os.ReadFile(sample + ".db")
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, "luca.db"), database, 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		then, err := os.ReadFile(sample + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		lucatest.Run(t, dir, "report")
		lucatest.Run(t, dir, "merge", "luca.db", "--db", "merged.db")
		for _, name := range []string{"luca.db", "merged.db"} {
			requireAllOf(t, name, asList(string(then)), asList(lucatest.Run(t, dir, "export", "--db", name)))
		}
		lucatest.Run(t, dir, "run", "--agent", "random", "--seeds", "7")
	}
}

func asList(lines string) gjson.Result {
	return gjson.Parse("[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]")
}

// requireAllOf lets now have more fields than then, and no other difference.
func requireAllOf(t *testing.T, path string, then, now gjson.Result) {
	t.Helper()
	switch {
	case then.IsObject():
		for name, value := range then.Map() {
			requireAllOf(t, path+"."+name, value, now.Map()[name])
		}
	case then.IsArray() && len(then.Array()) == len(now.Array()):
		for i, value := range then.Array() {
			requireAllOf(t, fmt.Sprint(path, ".", i), value, now.Array()[i])
		}
	case then.Raw != now.Raw:
		t.Errorf("%s was %.80s and is now %.80s", path, then.Raw, now.Raw)
	}
}
