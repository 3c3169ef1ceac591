package store

import (
	"database/sql"

	"luca/record"
)

// Resumable returns the id and the seed of the resumable episode with a name.
// If there is none, it is made with the given ones.
func (db *DB) Resumable(name, id string, seed int64) (string, int64, error) {
	err := db.perform(func(b *batch) error {
		b.exec("INSERT OR IGNORE INTO resumable VALUES (?, ?, ?)", name, id, seed)
		b.scan("SELECT id, seed FROM resumable WHERE name = ?", []any{name}, &id, &seed)
		return nil
	})
	return id, seed, err
}

// A Journal names a resumable episode.
type Journal struct {
	ID    string
	Seed  int64
	State []byte // as SetJournalState left it
}

// FindJournal looks for the resumable episode with a name.
func (db *DB) FindJournal(name string) (j Journal, found bool, err error) {
	err = db.each("SELECT id, seed, state FROM resumable LEFT JOIN resumable_states USING (id) WHERE name = ?", []any{name}, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(&j.ID, &j.Seed, &j.State)
	})
	return j, found, err
}

// SetJournalState keeps whatever a route needs, beside the calls, to reopen a resumable episode.
func (db *DB) SetJournalState(id string, state []byte) error {
	return db.perform(func(b *batch) error {
		b.exec("INSERT OR REPLACE INTO resumable_states VALUES (?, ?)", id, state)
		return nil
	})
}

// AppendCall returns a resumable episode's calls after the first known, and in
// the same transaction stores next, unless it is nil, after them all.
func (db *DB) AppendCall(id string, known int, next *record.Call) (missed []record.Call, err error) {
	err = db.perform(func(b *batch) error {
		for {
			var call record.Call
			if !b.scan("SELECT tool, arguments FROM resumable_calls WHERE id = ? AND n = ?", []any{id, known + len(missed)}, &call.Tool, (*[]byte)(&call.Arguments)) {
				break
			}
			missed = append(missed, call)
		}
		if next != nil {
			b.exec("INSERT INTO resumable_calls VALUES (?, ?, ?, ?)", id, known+len(missed), next.Tool, []byte(next.Arguments))
		}
		return nil
	})
	return missed, err
}
