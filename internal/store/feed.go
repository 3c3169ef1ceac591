package store

import (
	"database/sql"
	"errors"
	"fmt"

	"luca/record"
)

// A Feed follows a database as this process and others write to it. It is not
// safe for concurrent use.
type Feed struct {
	db             *DB
	episode, audit int64 // the latest writes seen
	revision       int64
	groups         map[int64]*record.Group
}

// ErrStale says that what a Feed has visited no longer holds, since episodes
// were removed or agents' labels changed. Start again with a new Feed.
var ErrStale = errors.New("the episodes read so far are out of date")

// Feed starts before the first write.
func (db *DB) Feed() *Feed { return &Feed{db: db, groups: map[int64]*record.Group{}} }

// Behind is at least the number of episodes that Next would add.
func (f *Feed) Behind() (n int64, err error) {
	err = f.db.each("SELECT coalesce(max(seq), 0) - ? FROM episodes", []any{f.episode}, func(rows *sql.Rows) error { return rows.Scan(&n) })
	return n, err
}

// Next visits each summary that has been stored, replaced or audited since the
// last call that succeeded. The latest visit of an id stands. The first ones come
// by group and instance, and those of a group share one *record.Group for good.
func (f *Feed) Next(visit func(*record.Summary)) error {
	if err := f.refresh(); err != nil {
		return err
	}
	// An audit that arrives during the reads below is above this mark, and is seen next time.
	var mark int64
	err := f.db.each("SELECT coalesce(max(n), 0) FROM audit_order", nil, func(rows *sql.Rows) error { return rows.Scan(&mark) })
	if err != nil {
		return err
	}
	latest := f.episode
	read := func(rows *sql.Rows) error {
		var seq, group int64
		s, err := scanColumns(rows, &seq, &group)
		if err != nil {
			return err
		}
		g, err := f.group(group)
		if err == nil {
			latest = max(latest, seq)
			visit(inGroup(s, g))
		}
		return err
	}
	const selection = "SELECT " + summaryColumns + ", e.seq, e.group_id FROM episodes e LEFT JOIN audits a USING (seq) "
	switch {
	case f.episode == 0:
		err = f.db.each(selection+"ORDER BY e.group_id, e.seed, e.file, e.repeat", nil, read)
	case mark > f.audit:
		err = f.db.each(selection+"WHERE e.seq IN (SELECT seq FROM audit_order WHERE n > ? AND +seq <= ?)", []any{f.audit, f.episode}, read)
	}
	if err == nil && f.episode > 0 {
		err = f.db.each(selection+"WHERE e.seq > ? ORDER BY e.seq", []any{f.episode}, read)
	}
	if err == nil {
		f.episode, f.audit = latest, mark
	}
	return err
}

// refresh takes in new groups, and fails if the known ones are stale.
func (f *Feed) refresh() error {
	now, err := f.db.groups()
	if err != nil {
		return err
	}
	if len(f.groups) > 0 && now.revision != f.revision {
		return ErrStale
	}
	f.revision = now.revision
	for id, g := range now.byID {
		if f.groups[id] == nil {
			f.groups[id] = g.group
		} else if f.groups[id].Label() != g.group.Label() { // a namesake has come
			return ErrStale
		}
	}
	return nil
}

func (f *Feed) group(id int64) (*record.Group, error) {
	if f.groups[id] == nil {
		if err := f.refresh(); err != nil {
			return nil, err
		}
	}
	if f.groups[id] == nil {
		return nil, fmt.Errorf("group %d is missing", id)
	}
	return f.groups[id], nil
}
