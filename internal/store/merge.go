package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"

	"luca/record"
)

// Merged counts what a merge did with the episodes that it read.
type Merged struct {
	Added, Replaced, Kept int
	// Pending counts the episodes read that are in error or unfinished, and still are.
	Pending int
}

// A merger is a merge in progress.
type merger struct {
	*batch
	Merged
	ctx context.Context
}

// merging runs a merge that happens whole or not at all.
func (db *DB) merging(ctx context.Context, merge func(*merger) error) (merged Merged, err error) {
	err = db.perform(func(b *batch) error {
		m := &merger{batch: b, ctx: ctx}
		b.exec("SAVEPOINT merge")
		failure := merge(m)
		if failure != nil {
			b.exec("ROLLBACK TO merge")
			clear(b.groups)
		}
		merged = m.Merged
		return failure
	})
	return merged, err
}

// Merge folds other databases into this one: all of them, or nothing at all. An
// episode that is in error or unfinished gives way to a finished one of its id, and
// two finished ones that differ are a conflict. Merging again changes nothing.
func (db *DB) Merge(ctx context.Context, open func(path string) (*DB, error), paths ...string) (Merged, error) {
	return db.merging(ctx, func(m *merger) error {
		for _, path := range paths {
			source, err := open(path)
			if err != nil {
				return err
			}
			if err := errors.Join(m.database(source, nil), source.Close()); err != nil {
				return err
			}
		}
		return nil
	})
}

// Import is Merge for whole records, with their audits and labels.
func (db *DB) Import(ctx context.Context, records iter.Seq2[*record.Record, error]) (Merged, error) {
	return db.merging(ctx, func(m *merger) error {
		for r, err := range records {
			if err != nil {
				return err
			}
			e := incoming{encoded: *encode(r)}
			if r.Audit != nil {
				e.audit.String, e.steps = encodeAudit(r.Audit)
				e.audit.Valid = true
			}
			if err := m.episode(&e, db.name, func(string) (*record.Record, error) { return r, nil }); err != nil {
				return err
			}
			if r.GivenLabel != "" {
				m.label(r.AgentKey(), r.GivenLabel)
			}
		}
		return nil
	})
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

// among is true of an id that the JSON list ?1 holds, and of any if that is null.
func among(column string) string {
	return "(?1 = 'null' OR " + column + " IN (SELECT value FROM json_each(?1)))"
}

// database takes all that a source holds of the episodes with the given ids, or of all for nil.
func (m *merger) database(source *DB, ids []string) error {
	chosen := []any{string(record.Encode(ids))}
	var stop error // kept apart from failures to read
	err := source.each(selectEncoded+"WHERE "+among("e.id")+" ORDER BY e.seq", chosen, func(rows *sql.Rows) error {
		var e incoming
		if err := rows.Scan(e.columns()...); err != nil {
			return err
		}
		stop = m.episode(&e, source.name, source.Get)
		return stop
	})
	if stop != nil {
		return stop
	} else if err != nil {
		return err
	}
	// Read last, the files cover every episode above, even of a run in progress.
	err = m.copyRows(source, "SELECT digest, content FROM files WHERE digest IN (SELECT file FROM episodes WHERE "+among("id")+")", chosen,
		"INSERT OR IGNORE INTO files VALUES (?, ?)")
	labels, errLabels := source.Labels()
	for agent, label := range labels {
		m.label(agent, label)
	}
	return errors.Join(err, errLabels, m.turns(source, chosen), m.journals(source, chosen))
}

// copyRows runs insert with each row of a query on the source.
func (m *merger) copyRows(source *DB, query string, args []any, insert string) error {
	return source.each(query, args, func(rows *sql.Rows) error {
		columns, err := rows.Columns()
		row, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		if err = errors.Join(err, rows.Scan(into...)); err == nil {
			m.exec(insert, row...)
		}
		return err
	})
}

// label leaves an agent any label that it has.
func (m *merger) label(agent, label string) {
	if !m.scan("SELECT 1 FROM labels WHERE agent = ?", []any{agent}, new(int)) {
		m.exec("INSERT INTO labels VALUES (?, ?)", agent, label)
		m.revise()
	}
}

// turns takes the paid turns of each unfinished episode that the source has got further with.
func (m *merger) turns(source *DB, chosen []any) error {
	return source.each("SELECT episode, count(*) FROM turns WHERE "+among("episode")+" GROUP BY episode", chosen, func(rows *sql.Rows) error {
		var id string
		var theirs, ours int
		var status record.Status
		if err := rows.Scan(&id, &theirs); err != nil {
			return err
		}
		m.scan("SELECT count(*), coalesce((SELECT status FROM episodes WHERE id = ?1), '') FROM turns WHERE episode = ?1", []any{id}, &ours, &status)
		if status.Final() || ours >= theirs {
			return nil
		}
		m.exec("DELETE FROM turns WHERE episode = ?", id)
		return m.copyRows(source, "SELECT * FROM turns WHERE episode = ? ORDER BY rowid", []any{id}, "INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?)")
	})
}

// journals takes the calls of each resumable episode that the source has got further with.
func (m *merger) journals(source *DB, chosen []any) error {
	const withCalls = "SELECT name, id, seed, (SELECT count(*) FROM resumable_calls c WHERE c.id = r.id) FROM resumable r WHERE "
	return source.each(withCalls+among("id"), chosen, func(rows *sql.Rows) error {
		var name, id string
		var seed, theirs, ours int64
		if err := rows.Scan(&name, &id, &seed, &theirs); err != nil {
			return err
		}
		ourID := id
		known := m.scan(withCalls+"name = ? OR id = ?", []any{name, id}, new(string), &ourID, new(int64), &ours)
		if known && (ourID != id || ours >= theirs) {
			return nil
		}
		m.exec("INSERT OR IGNORE INTO resumable VALUES (?, ?, ?)", name, id, seed)
		err := m.copyRows(source, "SELECT * FROM resumable_calls WHERE id = ?", []any{id}, "INSERT OR REPLACE INTO resumable_calls VALUES (?, ?, ?, ?)")
		if err != nil || source.format < 2 {
			return err
		}
		return m.copyRows(source, "SELECT * FROM resumable_states WHERE id = ?", []any{id}, "INSERT OR REPLACE INTO resumable_states VALUES (?, ?)")
	})
}

// episode takes one record, which decode gives whole.
func (m *merger) episode(e *incoming, source string, decode func(id string) (*record.Record, error)) error {
	var stored incoming
	known := m.scan(selectEncoded+"WHERE e.id = ?", []any{e.id}, stored.columns()...)
	if !e.status.Final() && !stored.status.Final() {
		m.Pending++
	}
	switch {
	case !known:
		m.Added++
	case e.status.Final() && stored.status.Final():
		m.Kept++
		if err := m.agree(e, &stored, source, decode); err != nil {
			return err
		}
	case e.status.Final(), e.status == record.Unfinished && !stored.status.Final() && countCalls(e.transcript) > countCalls(stored.transcript):
		m.Replaced++
	default:
		m.Kept++
		return errors.Join(m.err, m.ctx.Err())
	}
	if err := e.put(m.batch); err != nil {
		return err
	}
	if e.audit.Valid {
		m.exec(`INSERT OR REPLACE INTO audits SELECT e.seq, ?2, ?3 FROM episodes e LEFT JOIN audits a USING (seq)
			WHERE e.id = ?1 AND (a.summary IS NULL OR a.summary ->> 'version' < ?2 ->> 'version')`, e.id, e.audit.String, e.steps)
	}
	return errors.Join(m.err, m.ctx.Err())
}

// agree fails if two finished records of one id differ.
func (m *merger) agree(e, stored *incoming, source string, decode func(id string) (*record.Record, error)) error {
	if e.group == stored.group && e.status == stored.status && e.ending == stored.ending && e.scores == stored.scores &&
		e.measures == stored.measures && e.traits == stored.traits && bytes.Equal(e.transcript, stored.transcript) {
		return nil
	}
	theirs, err := decode(e.id)
	if err != nil {
		return err
	}
	rows, err := m.tx.Query(selectRecord+"WHERE e.id = ?", e.id)
	if err != nil {
		return err
	}
	defer rows.Close()
	if !rows.Next() {
		return rows.Err()
	}
	ours, err := scanRecord(rows, storedGroup{group: theirs.Group}, nil)
	if err != nil {
		return err
	}
	// Either may be from before its world gained a score.
	pinned := ours.About().Pinned
	shared := func(name string) bool { return ours.Has(name) && theirs.Has(name) || slices.Contains(pinned, name) }
	ours.KeepOnly(shared)
	theirs.KeepOnly(shared)
	part := record.Difference(ours, theirs)
	if e.group != stored.group {
		part = "identity"
	}
	if part != "" {
		return fmt.Errorf("episode %s (%s, seed %d) in %s conflicts with another of that id in its %s; nothing was merged", e.id, theirs.Label(), theirs.Seed, source, part)
	}
	return nil
}
