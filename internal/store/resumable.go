package store

import (
	"database/sql"
	"fmt"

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

// A Journal is a server's resumable episode.
type Journal struct {
	ID    string
	Seed  int64
	State []byte // whatever it takes, beside the calls, to reopen it
}

// PutJournal makes a journal, or replaces the state of the one with its id.
func (db *DB) PutJournal(j Journal) error {
	return db.perform(func(b *batch) error {
		b.exec("INSERT OR IGNORE INTO resumable VALUES (?1, ?1, ?2)", j.ID, j.Seed)
		b.exec("INSERT OR REPLACE INTO resumable_states VALUES (?, ?)", j.ID, j.State)
		return nil
	})
}

// Journals lists, oldest first, those made by PutJournal whose episodes have not ended.
func (db *DB) Journals() (all []Journal, err error) {
	err = db.each(`SELECT id, r.seed, state FROM resumable r JOIN resumable_states USING (id) LEFT JOIN episodes e USING (id)
		WHERE coalesce(e.status, ?1) = ?1 ORDER BY r.rowid`, []any{string(record.Unfinished)}, func(rows *sql.Rows) error {
		var j Journal
		err := rows.Scan(&j.ID, &j.Seed, &j.State)
		all = append(all, j)
		return err
	})
	return all, err
}

// DropJournal removes a journal, and leaves any record of its episode.
func (db *DB) DropJournal(id string) error {
	return db.perform(func(b *batch) error {
		for _, table := range []string{"resumable_calls", "resumable_states", "resumable"} {
			b.exec("DELETE FROM "+table+" WHERE id = ?", id)
		}
		return nil
	})
}

// AppendCall returns a resumable episode's calls after the first known, and in
// the same transaction stores next, unless it is nil, after them all.
func (db *DB) AppendCall(id string, known int, next *record.Call) (missed []record.Call, err error) {
	err = db.perform(func(b *batch) error {
		// A refusal of its own, since a broken constraint would undo the other writes of its transaction.
		if next != nil && !b.scan("SELECT 1 FROM resumable WHERE id = ?", []any{id}, new(int)) {
			return fmt.Errorf("episode %s was ended or removed by another process", id)
		}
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

// Unattributed counts the episodes that `luca mcp` left unfinished in format 1,
// which kept their calls but not their groups. Each gets a record when it is resumed.
func (db *DB) Unattributed() (n int, err error) {
	err = db.each("SELECT count(*) FROM resumable_calls WHERE n = 0 AND id NOT IN (SELECT id FROM episodes)", nil,
		func(rows *sql.Rows) error { return rows.Scan(&n) })
	return n, err
}
