package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"

	"luca/record"
)

// Filter picks records. The zero Filter picks all.
type Filter struct {
	Group   func(*record.Group) bool   // nil for any
	Seeds   record.Seeds               // nil for any
	Files   []string                   // digests; nil for any instance
	Episode func(*record.Summary) bool // nil for any
}

// Get's errors, for an id that starts no episode's or more than one's.
var (
	ErrNotFound  = errors.New("no such episode")
	ErrAmbiguous = errors.New("several ids")
)

// errEnough stops a query whose reader has had enough.
var errEnough = errors.New("enough")

// each visits a query's rows until visit fails.
func (db *DB) each(query string, args []any, visit func(*sql.Rows) error) (err error) {
	defer func() {
		if db.access == immutable && db.modified() {
			err = errors.New("another user changed it meanwhile: try again")
		}
		if err != nil {
			err = fmt.Errorf("cannot read the database %s: %w", db.name, err)
		}
	}()
	statement, err := db.prepared(query)
	if err != nil {
		return err
	}
	rows, err := statement.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (db *DB) modified() bool {
	now, err := os.Stat(db.path)
	return err != nil || !now.ModTime().Equal(db.file.ModTime())
}

// Status returns the status of the episode with exactly this id, or "" if there is none.
func (db *DB) Status(id string) (status record.Status, err error) {
	err = db.each("SELECT status FROM episodes WHERE id = ?", []any{id}, func(rows *sql.Rows) error { return rows.Scan(&status) })
	return status, err
}

// Finished says which of the ids have final records.
func (db *DB) Finished(ids []string) (map[string]bool, error) {
	finished := map[string]bool{}
	return finished, db.each("SELECT id, status FROM episodes WHERE id IN (SELECT value FROM json_each(?))", []any{string(record.Encode(ids))}, func(rows *sql.Rows) error {
		var id string
		var status record.Status
		err := rows.Scan(&id, &status)
		finished[id] = status.Final()
		return err
	})
}

const (
	summaryColumns = "e.id, e.seed, e.file, e.repeat, e.status, e.ending, e.detail, e.scores, e.measures, e.traits, e.meta, a.summary"
	selectSummary  = "SELECT " + summaryColumns + " FROM episodes e LEFT JOIN audits a USING (seq) "
	selectRecord   = "SELECT " + summaryColumns + ", a.steps, t.content, f.content FROM episodes e LEFT JOIN audits a USING (seq) " +
		"LEFT JOIN transcripts t USING (seq) LEFT JOIN files f ON f.digest = e.file "
)

// scanColumns leaves the summary for inGroup to complete.
func scanColumns(rows *sql.Rows, more ...any) (*record.Summary, error) {
	s := new(record.Summary)
	var scores, measures, traits, meta, audit sql.RawBytes
	columns := []any{&s.ID, &s.Seed, &s.File, &s.Repeat, &s.Status, &s.Ending, &s.Detail, &scores, &measures, &traits, &meta, &audit}
	if err := rows.Scan(append(columns, more...)...); err != nil {
		return nil, err
	}
	err := errors.Join(decodeNumbers(scores, &s.Scores), decodeNumbers(measures, &s.Measures),
		decodeOptional(traits, &s.Traits), json.Unmarshal(meta, &s.Meta), decodeOptional(audit, &s.Audit))
	return s, err
}

// inGroup gives a summary its group, and any score that its world has since come to derive.
func inGroup(s *record.Summary, g *record.Group) *record.Summary {
	s.Group = g
	if s.Scores != nil {
		g.About().Derive(s.Scores)
	}
	return s
}

// scanSummary returns nil for a summary that is not wanted.
func scanSummary(rows *sql.Rows, g storedGroup, wanted func(*record.Summary) bool, more ...any) (*record.Summary, error) {
	s, err := scanColumns(rows, more...)
	if err != nil {
		return nil, err
	}
	s = inGroup(s, g.group)
	if wanted != nil && !wanted(s) {
		return nil, nil
	}
	return s, nil
}

// scanRecord returns nil for a record that is not wanted.
func scanRecord(rows *sql.Rows, g storedGroup, wanted func(*record.Summary) bool) (*record.Record, error) {
	var steps, transcript, file sql.RawBytes
	summary, err := scanSummary(rows, g, wanted, &steps, &transcript, &file)
	if summary == nil {
		return nil, err
	}
	r := &record.Record{Summary: *summary, Prompt: g.prompt}
	text, err := unpack(transcript)
	if err == nil {
		err = decodeTranscript(text, &r.Transcript)
	}
	if err == nil && r.Audit != nil {
		err = unpackJSON(steps, &r.Audit.Steps)
	}
	if err == nil && file != nil {
		r.FileContent, err = unpack(file)
	}
	if err != nil {
		return nil, fmt.Errorf("episode %s is damaged: %w", r.ID, err)
	}
	return r, nil
}

// Summaries yields summaries by group, then instance, then repeat. Those of
// one group share one *record.Group.
func (db *DB) Summaries(filter Filter) iter.Seq2[*record.Summary, error] {
	return inOrder(db, filter, selectSummary, func(rows *sql.Rows, g storedGroup) (*record.Summary, error) {
		return scanSummary(rows, g, filter.Episode)
	})
}

// Records yields whole records, in the order of Summaries.
func (db *DB) Records(filter Filter) iter.Seq2[*record.Record, error] {
	return inOrder(db, filter, selectRecord, func(rows *sql.Rows, g storedGroup) (*record.Record, error) {
		return scanRecord(rows, g, filter.Episode)
	})
}

func inOrder[T any](db *DB, filter Filter, selection string, scan func(*sql.Rows, storedGroup) (*T, error)) iter.Seq2[*T, error] {
	query := selection + "WHERE e.group_id = ?1 AND e.seed BETWEEN ?2 AND ?3 AND (?4 = 'null' OR e.file IN (SELECT value FROM json_each(?4))) " +
		"ORDER BY e.seed, e.file, e.repeat"
	files := string(record.Encode(filter.Files))
	if filter.Seeds == nil {
		filter.Seeds = record.Seeds{{First: 0, Last: record.MaxSeed}}
	}
	return func(yield func(*T, error) bool) {
		groups, err := db.groups()
		for _, g := range groups.inOrder {
			if err != nil || filter.Group != nil && !filter.Group(g.group) {
				continue
			}
			for i := 0; i < len(filter.Seeds) && err == nil; i++ {
				err = db.each(query, []any{g.id, filter.Seeds[i].First, filter.Seeds[i].Last, files}, func(rows *sql.Rows) error {
					item, err := scan(rows, g)
					if item != nil && !yield(item, nil) {
						return errEnough
					}
					return err
				})
			}
		}
		if err != nil && !errors.Is(err, errEnough) {
			yield(nil, err)
		}
	}
}

// Get returns the one record whose id starts with prefix.
func (db *DB) Get(prefix string) (r *record.Record, err error) {
	var ids []string
	var group int64
	err = db.each("SELECT id, group_id FROM episodes WHERE id >= ?1 AND id < ?1 || '~' LIMIT 3", []any{prefix}, func(rows *sql.Rows) error {
		ids = append(ids, "")
		return rows.Scan(&ids[len(ids)-1], &group)
	})
	if err == nil && len(ids) > 1 {
		err = fmt.Errorf("%w start with %q, such as %s: give more of it", ErrAmbiguous, prefix, strings.Join(ids, " and "))
	}
	if err != nil {
		return nil, err
	}
	groups, err := db.groups()
	if g, found := groups.byID[group]; found {
		err = db.each(selectRecord+"WHERE e.id = ?", []any{ids[0]}, func(rows *sql.Rows) (err error) {
			r, err = scanRecord(rows, g, nil)
			return err
		})
	}
	if err == nil && r == nil {
		err = fmt.Errorf("%w as %.40q in %s: `luca export --format csv` lists the ids", ErrNotFound, prefix, db.name)
	}
	return r, err
}
