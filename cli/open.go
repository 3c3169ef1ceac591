package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"luca/internal/export"
	"luca/internal/store"
)

// isExport goes by a file's name. A pipe cannot be a database.
func isExport(path string) bool {
	info, err := os.Stat(path)
	piped := err == nil && info.Mode()&fs.ModeNamedPipe != 0
	return piped || slices.Contains([]string{".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(path)))
}

// openSource opens a database, or loads an export into a temporary one.
func openSource(ctx context.Context, path string, open func(string) (*store.DB, error)) (*store.DB, error) {
	if !isExport(path) {
		db, err := open(path)
		if errors.Is(err, store.ErrForeign) {
			err = fmt.Errorf("%w, and the name of an export must end in .jsonl", err)
		}
		return db, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	db, err := store.Temporary(path)
	if err != nil {
		return nil, err
	}
	if _, err := db.Import(ctx, export.Read(file)); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read %s: %w", path, err), db.Close())
	}
	return db, nil
}

func addDBFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("db", "luca.db", "the database `file`")
}
