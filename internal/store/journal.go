package store

import (
	"database/sql"
	"encoding/json"

	"luca/record"
)

// A Place is a planned episode, which may have turns before it has a record.
type Place struct {
	ID, GroupKey string
	record.Instance
	Repeat int
}

// AppendTurn returns once a turn is on disk. An episode's turns stay until it
// has a record that is not in error, and go in the same transaction.
func (db *DB) AppendTurn(at Place, content []byte, used record.Usage) error {
	usage, packed := string(record.Encode(used)), pack(content)
	return db.perform(func(b *batch) error {
		b.exec("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?)", at.ID, at.GroupKey, at.Seed, at.File, at.Repeat, usage, packed)
		return nil
	})
}

// Turns returns an unfinished episode's turns, in order.
func (db *DB) Turns(id string) (turns [][]byte, err error) {
	err = db.each("SELECT content FROM turns WHERE episode = ? ORDER BY rowid", []any{id}, func(rows *sql.Rows) error {
		var packed sql.RawBytes
		if err := rows.Scan(&packed); err != nil {
			return err
		}
		turn, err := unpack(packed)
		turns = append(turns, turn)
		return err
	})
	return turns, err
}

// EachTurn visits what each turn of an unfinished episode used.
func (db *DB) EachTurn(visit func(Place, record.Usage)) error {
	return db.each("SELECT episode, group_key, seed, file, repeat, usage FROM turns", nil, func(rows *sql.Rows) error {
		var at Place
		var usage sql.RawBytes
		var used record.Usage
		err := rows.Scan(&at.ID, &at.GroupKey, &at.Seed, &at.File, &at.Repeat, &usage)
		if err == nil {
			err = json.Unmarshal(usage, &used)
		}
		if err == nil {
			visit(at, used)
		}
		return err
	})
}

// ForgetTurns drops an unfinished episode's turns, so that it starts again.
func (db *DB) ForgetTurns(id string) error {
	return db.perform(func(b *batch) error {
		b.exec("DELETE FROM turns WHERE episode = ?", id)
		return nil
	})
}
