package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"luca/record"
)

// Unrecorded lists the episodes that a filter picks among those that have paid
// turns and no record, as a kill leaves them.
func (db *DB) Unrecorded(filter Filter) (found []*record.Summary, err error) {
	all, err := db.Groups()
	if err != nil {
		return nil, err
	}
	groups := map[string]*record.Group{}
	for _, g := range all {
		if filter.Group == nil || filter.Group(g) {
			groups[g.Key()] = g
		}
	}
	const query = "SELECT DISTINCT episode, group_key, seed, file, repeat FROM turns WHERE episode NOT IN (SELECT id FROM episodes)"
	err = db.each(query, nil, func(rows *sql.Rows) error {
		s, key := &record.Summary{Status: record.Failed, Ending: record.EndingInterrupted}, ""
		err := rows.Scan(&s.ID, &key, &s.Seed, &s.File, &s.Repeat)
		s.Group = groups[key]
		if s.Group != nil && (filter.Seeds == nil || filter.Seeds.Contains(s.Seed)) && (filter.Files == nil || slices.Contains(filter.Files, s.File)) &&
			(filter.Episode == nil || filter.Episode(s)) {
			found = append(found, s)
		}
		return err
	})
	return found, err
}

// Move puts the episodes with the given ids into another database, with their
// audits, files, turns and journals. Once that is on disk, it deletes them here.
func (db *DB) Move(ctx context.Context, ids []string, into *DB) error {
	if len(ids) == 0 {
		return errors.New("there is no episode to move")
	}
	// The write lock is held throughout, so that nothing changes between the copy and the deletion.
	return db.perform(func(b *batch) error {
		if _, err := into.merging(ctx, func(m *merger) error { return m.database(db, ids) }); err != nil {
			return err
		}
		for _, rows := range []string{"episodes WHERE id", "turns WHERE episode", "resumable_calls WHERE id", "resumable_states WHERE id", "resumable WHERE id"} {
			b.exec("DELETE FROM "+rows+" IN (SELECT value FROM json_each(?))", string(record.Encode(ids)))
		}
		b.exec("DELETE FROM groups WHERE id NOT IN (SELECT group_id FROM episodes) AND key NOT IN (SELECT group_key FROM turns)")
		b.exec("DELETE FROM files WHERE digest NOT IN (SELECT file FROM episodes)")
		clear(b.groups)
		b.revise()
		return nil
	})
}
