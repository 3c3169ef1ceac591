// Package store keeps records in one SQLite file.
package store

import (
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// FormatVersion rises with any change to schema.sql, along with a migration.
	FormatVersion = 1
	applicationID = 0x4C554341 // "LUCA"
	// patience is how long to wait for another process's lock.
	patience = time.Minute
)

//go:embed schema.sql
var schema string

// DB is an open database. It is safe for concurrent use, and other processes
// may use the file at the same time.
type DB struct {
	path       string
	pool       *sql.DB
	statements sync.Map // of *sql.Stmt, by query
	writer     writer
	lock       *flock.Flock
}

// Open opens a database that exists.
func Open(path string) (*DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no database at %s: `luca run` makes one, and --db names another", path)
	}
	return open(path, false)
}

// Create opens a database, and makes it first if need be.
func Create(path string) (*DB, error) { return open(path, true) }

func open(path string, create bool) (db *DB, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot open the database %s: %w", path, err)
		}
	}()
	blank, err := inspect(path)
	if err != nil {
		return nil, err
	}
	if blank && !create {
		return nil, errors.New("it is empty; `luca run` fills it")
	}
	pool, err := connect(path, "_txlock=immediate&_pragma=foreign_keys(1)&_pragma=synchronous(FULL)&_pragma=wal_autocheckpoint(4000)")
	if err != nil {
		return nil, err
	}
	if err = enterWAL(pool); err == nil && blank {
		err = initialise(pool)
	}
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	db = &DB{path: path, pool: pool}
	db.startWriter()
	return db, nil
}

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

// inspect refuses, without writing, a file that this program must not touch.
func inspect(path string) (blank bool, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(path))
		return true, err
	} else if err != nil {
		return false, err
	} else if !info.Mode().IsRegular() {
		return false, errors.New("it is not a file")
	}
	pool, err := connect(path, "_pragma=query_only(1)")
	if err != nil {
		return false, err
	}
	defer pool.Close()
	var application, format, tables int
	err = pool.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&application, &format, &tables)
	switch {
	case resultCode(err) == sqlite3.SQLITE_READONLY_DIRECTORY:
		return false, errors.New("even to read it, SQLite must write in its folder: copy it to a folder of your own")
	case err != nil:
		return false, err
	case application == 0 && format == 0 && tables == 0 && info.Size()%512 == 0:
		return true, nil
	case application != applicationID:
		return false, errors.New("it is not a LUCA database")
	case format > FormatVersion:
		return false, fmt.Errorf("a newer LUCA wrote it, in format %d, and this one reads up to %d: upgrade LUCA", format, FormatVersion)
	}
	return false, nil
}

// enterWAL sets the file's journal mode, which lasts. When two processes do so at
// once, SQLite refuses one without waiting, since each holds a lock that the other needs.
func enterWAL(pool *sql.DB) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		_, err := pool.Exec("PRAGMA journal_mode = WAL")
		if resultCode(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

func resultCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()
	}
	return sqlite3.SQLITE_OK
}

func initialise(pool *sql.DB) error {
	tx, err := pool.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	var format int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&format); err != nil || format != 0 {
		return err // another process may have come first
	}
	if _, err := tx.Exec(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d;", schema, applicationID, FormatVersion)); err != nil {
		return err
	}
	return tx.Commit()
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

// Close writes what is queued and releases the file. Nothing may be in use.
func (db *DB) Close() error {
	err := errors.Join(db.stopWriter(), db.pool.Close())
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
