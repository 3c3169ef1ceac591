package store

import (
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
)

// batchSize bounds a transaction, and the writes that wait for the next.
const batchSize = 256

// writer is the one goroutine that writes. Whatever arrives while it commits
// one transaction goes into the next, so many writes share a sync to disk.
type writer struct {
	queue   chan write
	stopped chan struct{}
	wal     string                // the log's path, once there has been a checkpoint
	failure atomic.Pointer[error] // the first of a write that nobody waited for
}

type write struct {
	apply func(*batch) error
	done  chan<- error // nil if nobody waits
}

// A batch is one transaction. Its first failure sticks, and undoes all of it.
type batch struct {
	db         *DB
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	groups     map[string]int64 // by definition
	err        error
}

func (db *DB) startWriter() {
	w := &db.writer
	w.queue, w.stopped = make(chan write, batchSize), make(chan struct{})
	go func() {
		defer close(w.stopped)
		for first := range w.queue {
			writes := []write{first}
			for len(writes) < batchSize && len(w.queue) > 0 {
				writes = append(writes, <-w.queue)
			}
			for i, err := range db.commit(writes) {
				if writes[i].done != nil {
					writes[i].done <- err
				} else if err != nil {
					w.failure.CompareAndSwap(nil, &err)
				}
			}
		}
	}()
}

// commit returns each write's result. A write may refuse, with an error of its
// own, before it changes anything; the others then go ahead.
func (db *DB) commit(writes []write) []error {
	b := &batch{db: db, statements: map[string]*sql.Stmt{}, groups: map[string]int64{}}
	results := make([]error, len(writes))
	if db.writer.wal == "" || sizeOf(db.writer.wal) > walLimit {
		db.writer.wal, b.err = walPath(db.path), db.checkpoint()
	}
	if b.err == nil {
		b.tx, b.err = db.pool.Begin()
	}
	if b.err == nil {
		defer b.tx.Rollback()
	}
	for i := 0; i < len(writes) && b.err == nil; i++ {
		results[i] = writes[i].apply(b)
	}
	if b.err == nil {
		b.err = b.tx.Commit()
	}
	if b.err != nil {
		for i := range results {
			results[i] = fmt.Errorf("cannot write to the database %s: %w", db.name, b.err)
		}
	}
	return results
}

func (b *batch) statement(query string) *sql.Stmt {
	if b.statements[query] == nil && b.err == nil {
		var shared *sql.Stmt // which each connection compiles only once
		if shared, b.err = b.db.prepared(query); b.err == nil {
			b.statements[query] = b.tx.Stmt(shared)
		}
	}
	return b.statements[query]
}

// exec returns the rowid of the row that was last inserted.
func (b *batch) exec(query string, args ...any) (rowID int64) {
	var result sql.Result
	statement := b.statement(query)
	if b.err == nil {
		result, b.err = statement.Exec(args...)
	}
	if b.err == nil {
		rowID, b.err = result.LastInsertId()
	}
	return rowID
}

// scan reads one row, and reports whether there was one.
func (b *batch) scan(query string, args []any, into ...any) bool {
	statement := b.statement(query)
	if b.err != nil {
		return false
	}
	err := statement.QueryRow(args...).Scan(into...)
	if !errors.Is(err, sql.ErrNoRows) {
		b.err = err
	}
	return err == nil
}

// enqueue starts a write, and returns the failure of an earlier one, if any.
func (db *DB) enqueue(apply func(*batch) error) error {
	db.writer.queue <- write{apply: apply}
	return db.writer.failed()
}

// perform returns once a write is on disk, or has failed.
func (db *DB) perform(apply func(*batch) error) error {
	done := make(chan error, 1)
	db.writer.queue <- write{apply, done}
	return <-done
}

// Flush waits for what is queued, and returns the first failure among it.
func (db *DB) Flush() error {
	_ = db.perform(func(*batch) error { return nil }) // if it fails, so has all that it waited for
	return db.writer.failed()
}

func (db *DB) stopWriter() error {
	close(db.writer.queue)
	<-db.writer.stopped
	return db.writer.failed()
}

func (w *writer) failed() error {
	if err := w.failure.Load(); err != nil {
		return *err
	}
	return nil
}
