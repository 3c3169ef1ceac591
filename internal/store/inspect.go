package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	sqlite3 "modernc.org/sqlite/lib"
)

// ErrShort says that a database was parted from its write-ahead log.
var ErrShort = errors.New("it lacks its latest episodes, as it was copied during a run or after a kill without its -wal file")

// ErrForeign says that a file is something else than a database of ours.
var ErrForeign = errors.New("it is not a LUCA database")

var errTruncated = errors.New("its end is missing or damaged, as after a copy that was cut short: copy it again")

// The ways to connect without writing.
const (
	// queryOnly tidies away SQLite's side files if it is the last to close, and so folds in the log.
	queryOnly = "_pragma=query_only(1)"
	// readOnly leaves the log as it is.
	readOnly = "mode=ro"
	// immutable needs no side files, and takes no locks.
	immutable = "immutable=1"
)

// A fileState is what inspect found. Its format is 0 for a blank or missing file.
type fileState struct {
	format int
	short  bool
	access string // how to read it
}

// inspect refuses, without writing, a file that this program must not touch.
func inspect(path string, writing bool) (fileState, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
		return fileState{}, err
	} else if err != nil {
		return fileState{}, err
	} else if !info.Mode().IsRegular() {
		return fileState{}, errors.New("it is not a file")
	}
	log, access := sizeOf(walPath(path)), queryOnly
	if log > 0 {
		access = readOnly
	} else if log < 0 && !writable(path) {
		if writing {
			return fileState{}, errors.New("it is read-only, and this command writes: give it a copy of your own")
		}
		access = immutable
	}
	state, err := inspectBy(path, access)
	inLockedFolder := resultCode(err) == sqlite3.SQLITE_READONLY_DIRECTORY || resultCode(err) == sqlite3.SQLITE_CANTOPEN
	switch {
	case inLockedFolder && log <= 0 && !writing:
		return inspectBy(path, immutable)
	case inLockedFolder:
		return state, fmt.Errorf("%w: SQLite must write in its folder, so copy it, with any -wal file, to a folder of your own", err)
	}
	return state, err
}

// writable must not be asked of a database that is open, since closing a file drops the process's locks on it.
func writable(path string) bool {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	return err == nil && file.Close() == nil
}

func inspectBy(path, access string) (state fileState, err error) {
	pool, err := connect(path, access)
	if err != nil {
		return state, err
	}
	defer pool.Close()
	snapshot, err := pool.Begin()
	if err != nil {
		return state, err
	}
	defer snapshot.Rollback()
	var application, tables, pages, pageSize int64
	err = snapshot.QueryRow(`SELECT application_id, user_version, page_count, page_size, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version, pragma_page_count, pragma_page_size`).Scan(&application, &state.format, &pages, &pageSize, &tables)
	switch {
	case resultCode(err) == sqlite3.SQLITE_CORRUPT:
		return state, errTruncated
	case resultCode(err) == sqlite3.SQLITE_NOTADB:
		return state, fmt.Errorf("%w: %w", ErrForeign, err)
	case err != nil:
		return state, err
	case application == 0 && state.format == 0 && tables == 0 && sizeOf(path)%512 == 0:
		return state, nil
	case application != applicationID:
		return state, ErrForeign
	case state.format > FormatVersion:
		return state, checkFormat(state.format)
	}

	// SQLite takes the missing part of a page for zeros. A page beyond the end
	// must be in the log, unless a checkpoint has only now added it to the file.
	whole := sizeOf(path) / pageSize
	if whole < pages && !walHolds(walPath(path), whole+1, pageSize) && sizeOf(path)/pageSize == whole {
		return state, errTruncated
	}
	state.access = access
	if state.format >= 2 {
		err = snapshot.QueryRow("SELECT wal_mark.tick > wal_clock.tick FROM wal_mark, wal_clock").Scan(&state.short)
		if access == readOnly && !state.short {
			state.access = queryOnly // or a reader that outlasts a run would leave its log behind
		}
	}
	return state, err
}
