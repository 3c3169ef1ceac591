package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"luca/internal/store"
)

func TestADatabaseInAReadOnlyFolderSaysWhatToDo(t *testing.T) {
	if os.Getuid() <= 0 {
		t.Skip("a folder's permissions bind neither root nor Windows")
	}
	dir := t.TempDir()
	path := filepath.Join(dir, "luca.db")
	db, err := store.Create(path)
	if err == nil {
		err = db.Close()
	}
	if err == nil {
		err = os.Chmod(dir, 0o555)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod(dir, 0o755) })
	if _, err := store.Open(path); err == nil || !strings.Contains(err.Error(), "copy it to a folder of your own") {
		t.Errorf("got %v", err)
	}
}
