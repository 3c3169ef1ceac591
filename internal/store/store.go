// Package store keeps records in one SQLite file.
package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	applicationID = 0x4C554341 // "LUCA"
	// patience is how long to wait for another process's lock.
	patience = time.Minute
)

// DB is an open database. It is safe for concurrent use, and other processes
// may use the file at the same time.
type DB struct {
	path string
	name string      // in messages
	file fs.FileInfo // as it was opened
	fileState
	pool       *sql.DB
	statements sync.Map // of *sql.Stmt, by query
	groupCache atomic.Pointer[groupSet]
	writer     writer
	lock       *flock.Flock
	temporary  bool
}

type mode int

const (
	reading mode = iota
	salvaging
	writing
	creating
)

// Read opens a database of any format, and never changes what it holds.
func Read(path string) (*DB, error) { return open(path, reading) }

// Salvage is Read that takes what there is of a database that is short.
func Salvage(path string) (*DB, error) { return open(path, salvaging) }

// Open opens a database for writing, and migrates it if its format is older.
func Open(path string) (*DB, error) { return open(path, writing) }

// Create is Open, and makes the database first if need be.
func Create(path string) (*DB, error) { return open(path, creating) }

// Temporary makes a database that Close deletes. Messages call it by the given name.
func Temporary(name string) (*DB, error) {
	folder, err := os.MkdirTemp("", "luca-")
	if err != nil {
		return nil, err
	}
	db, err := Create(filepath.Join(folder, "luca.db"))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(folder))
	}
	db.name, db.temporary = name, true
	return db, nil
}

func open(path string, mode mode) (*DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && mode != creating {
		return nil, fmt.Errorf("there is no database at %s: `luca run` makes one, and --db names another", path)
	}
	db := &DB{path: path, name: path}
	if err := db.open(mode); err != nil {
		if db.pool != nil {
			_ = db.pool.Close()
		}
		return nil, fmt.Errorf("cannot open the database %s: %w", path, err)
	}
	db.startWriter()
	return db, nil
}

func (db *DB) open(mode mode) (err error) {
	db.fileState, err = inspect(db.path, mode >= writing)
	switch {
	case err != nil:
		return err
	case db.short && mode != salvaging:
		return fmt.Errorf("%w. Copy the two together; if that file is lost, `luca merge --salvage` takes what is left", ErrShort)
	case db.format == 0 && mode != creating:
		return errors.New("it is empty: `luca run` fills it, and if it is a copy, its episodes are in the original's -wal file")
	}
	if mode >= writing {
		db.access = readWrite
	}
	if db.pool, err = connect(db.path, db.access); err != nil {
		return err
	}
	if mode >= writing {
		if err = enterWAL(db.pool); err == nil && db.format < FormatVersion {
			err = migrate(db.pool)
		}
		db.format = FormatVersion
	}
	if err == nil {
		db.file, err = os.Stat(db.path)
	}
	return err
}

// readWrite leaves checkpoints to the writer.
var readWrite = fmt.Sprintf("_txlock=immediate&_pragma=foreign_keys(1)&_pragma=synchronous(FULL)&_pragma=wal_autocheckpoint(0)&_pragma=journal_size_limit(%d)", walLimit)

func connect(path, options string) (*sql.DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	options = fmt.Sprintf("_pragma=busy_timeout(%d)&%s", patience.Milliseconds(), options)
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: options}
	pool, err := sql.Open("sqlite", name.String())
	if err == nil {
		pool.SetMaxIdleConns(8)
	}
	return pool, err
}

func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return sqlite3.SQLITE_OK
}

// Claim makes this the only run on the database, until Close or the process's end.
func (db *DB) Claim() error {
	path, err := filepath.EvalSymlinks(db.path)
	if err != nil {
		return err
	}
	db.lock = flock.New(path + ".lock")
	if claimed, err := db.lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", db.path, err)
	} else if !claimed {
		return fmt.Errorf("another run is using %s: wait for it, or give this one its own --db", db.path)
	}
	return nil
}

// Replaced reports whether the path now leads to another file than the one that is open, or to none.
func (db *DB) Replaced() bool {
	now, err := os.Stat(db.path)
	return err != nil || !os.SameFile(db.file, now)
}

// Close writes what is queued and releases the file. Nothing may be in use.
func (db *DB) Close() error {
	err := errors.Join(db.stopWriter(), db.pool.Close())
	if db.temporary {
		err = errors.Join(err, os.RemoveAll(filepath.Dir(db.path)))
	}
	if db.lock != nil {
		err = errors.Join(err, db.lock.Close())
	}
	return err
}

// prepared compiles a query once.
func (db *DB) prepared(query string) (*sql.Stmt, error) {
	if statement, ok := db.statements.Load(query); ok {
		return statement.(*sql.Stmt), nil
	}
	statement, err := db.pool.Prepare(query)
	if err == nil {
		db.statements.Store(query, statement)
	}
	return statement, err
}
