package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"

	"luca/record"
)

// Merged counts what a merge did with the episodes that it read.
type Merged struct{ Added, Replaced, Kept int }

// Merge folds other databases into this one: all of them, or nothing at all. An
// episode in error gives way to any other of its id, and two others that differ
// are a conflict. Merging again changes nothing.
func (db *DB) Merge(ctx context.Context, paths ...string) (merged Merged, err error) {
	err = db.perform(func(b *batch) (failure error) {
		b.exec("SAVEPOINT merge")
		for i := 0; i < len(paths) && failure == nil; i++ {
			failure = b.merge(ctx, paths[i], &merged)
		}
		if failure != nil {
			b.exec("ROLLBACK TO merge")
			clear(b.groups)
		}
		return failure
	})
	return merged, err
}

// selectEncoded reads records as they are stored, so that a merge decodes none
// but those whose bytes differ.
const selectEncoded = `SELECT e.id, g.definition, g.prompt, e.seed, e.file, e.repeat, e.status, e.ending, e.detail,
	e.scores, e.measures, e.traits, e.meta, t.content, a.summary, a.steps
	FROM episodes e JOIN groups g ON g.id = e.group_id JOIN transcripts t USING (seq) LEFT JOIN audits a USING (seq) `

// An incoming record comes with its audit, if it has one.
type incoming struct {
	encoded
	audit sql.NullString
	steps []byte
}

func (e *incoming) columns() []any {
	return []any{
		&e.id, &e.group, &e.prompt, &e.instance.Seed, &e.instance.File, &e.repeat, &e.status, &e.ending, &e.detail,
		&e.scores, &e.measures, &e.traits, &e.meta, &e.transcript, &e.audit, &e.steps,
	}
}

func (b *batch) merge(ctx context.Context, path string, merged *Merged) error {
	source, err := Open(path)
	if err != nil {
		return err
	}
	defer source.Close()
	var stop error // kept apart from failures to read
	err = source.each(selectEncoded+"ORDER BY e.seq", nil, func(rows *sql.Rows) error {
		var e incoming
		if err := rows.Scan(e.columns()...); err != nil {
			return err
		}
		stop = errors.Join(b.mergeOne(source, &e, merged), b.err, ctx.Err())
		return stop
	})
	if stop != nil {
		return stop
	} else if err != nil {
		return err
	}
	// Read last, these cover every episode above, even of a run in progress.
	return source.each("SELECT digest, content FROM files", nil, func(rows *sql.Rows) error {
		var digest string
		var content []byte
		err := rows.Scan(&digest, &content)
		if err == nil {
			b.exec("INSERT OR IGNORE INTO files VALUES (?, ?)", digest, content)
		}
		return err
	})
}

func (b *batch) mergeOne(source *DB, e *incoming, merged *Merged) error {
	var stored incoming
	switch {
	case !b.scan(selectEncoded+"WHERE e.id = ?", []any{e.id}, stored.columns()...):
		merged.Added++
	case e.status == record.Failed:
		merged.Kept++
		return nil
	case stored.status == record.Failed:
		merged.Replaced++
	default:
		merged.Kept++
		if err := b.agree(source, e, &stored); err != nil {
			return err
		}
	}
	if err := e.put(b); err != nil {
		return err
	}
	if e.audit.Valid {
		b.exec(`INSERT OR REPLACE INTO audits SELECT e.seq, ?2, ?3 FROM episodes e LEFT JOIN audits a USING (seq)
			WHERE e.id = ?1 AND (a.summary IS NULL OR a.summary ->> 'version' < ?2 ->> 'version')`, e.id, e.audit.String, e.steps)
	}
	return nil
}

// agree fails if two finished records of one id differ.
func (b *batch) agree(source *DB, e, stored *incoming) error {
	if e.group == stored.group && e.status == stored.status && e.ending == stored.ending && e.scores == stored.scores &&
		e.measures == stored.measures && e.traits == stored.traits && bytes.Equal(e.transcript, stored.transcript) {
		return nil
	}
	theirs, err := source.Get(e.id)
	if err != nil {
		return err
	}
	rows, err := b.tx.Query(selectRecord+"WHERE e.id = ?", e.id)
	if err != nil {
		return err
	}
	defer rows.Close()
	if !rows.Next() {
		return rows.Err()
	}
	ours, err := scanRecord(rows, storedGroup{group: theirs.Group})
	if err != nil {
		return err
	}
	part := record.Difference(ours, theirs)
	if e.group != stored.group {
		part = "identity"
	}
	if part != "" {
		return fmt.Errorf("episode %s (%s, seed %d) in %s conflicts with another of that id in its %s; nothing was merged", e.id, theirs.Agent, theirs.Seed, source.path, part)
	}
	return nil
}
