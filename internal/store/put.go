package store

import (
	"fmt"

	"github.com/tidwall/gjson"

	"luca/record"
)

// Queue stores a record soon, in place of one of the same id that is in error
// or unfinished; any other of that id stands. It returns the failure of an earlier
// write, as do Flush and Close. The record must not change afterwards.
func (db *DB) Queue(r *record.Record) error { return db.enqueue(encode(r).put) }

// PutRepeat is Queue for a record that is the next repeat of its instance, whatever
// repeat it names; one that replaces another of its group keeps that one's repeat. It returns
// once the record is on disk or has failed.
func (db *DB) PutRepeat(r *record.Record) error { return db.perform(encode(r).putRepeat) }

// QueueAudit stores an episode's audit soon, in place of any earlier one.
func (db *DB) QueueAudit(id string, audit *record.Audit) error {
	summary, steps := encodeAudit(audit)
	return db.enqueue(func(b *batch) error {
		var seq int64
		if !b.scan("SELECT seq FROM episodes WHERE id = ?", []any{id}, &seq) {
			return fmt.Errorf("there is no episode %s to audit", id)
		}
		b.exec("INSERT OR REPLACE INTO audits VALUES (?, ?, ?)", seq, summary, steps)
		return nil
	})
}

func encodeAudit(audit *record.Audit) (summary string, steps []byte) {
	brief := *audit
	brief.Steps = nil
	return string(record.Encode(brief)), pack(record.Encode(audit.Steps))
}

// encoded is a record ready to insert. Callers encode, to spare the writer.
type encoded struct {
	id, group, prompt, ending, detail string
	scores, measures, traits, meta    string
	instance                          record.Instance
	repeat                            int
	status                            record.Status
	transcript, file                  []byte
}

func encode(r *record.Record) *encoded {
	text := func(value any) string { return string(record.Encode(value)) }
	return &encoded{
		id: r.ID, group: text(r.Group), prompt: r.Prompt, ending: r.Ending, detail: r.Detail,
		scores: text(r.Scores), measures: text(r.Measures), traits: text(r.Traits), meta: text(r.Meta),
		instance: r.Instance, repeat: r.Repeat, status: r.Status,
		transcript: pack(encodeTranscript(r.Transcript)), file: r.FileContent,
	}
}

func (e *encoded) groupID(b *batch) int64 {
	id, known := b.groups[e.group]
	if !known {
		key := record.Digest([]byte(e.group))
		if !b.scan("SELECT id FROM groups WHERE key = ?", []any{key}, &id) {
			id = b.exec("INSERT INTO groups (key, definition, prompt) VALUES (?, ?, ?)", key, e.group, e.prompt)
		} else if e.prompt != "" { // which an export of the first release lacked
			b.exec("UPDATE groups SET prompt = ? WHERE id = ? AND prompt = ''", e.prompt, id)
		}
		b.groups[e.group] = id
	}
	return id
}

func (e *encoded) putRepeat(b *batch) error {
	b.scan(`SELECT coalesce((SELECT repeat FROM episodes WHERE id = ?1 AND group_id = ?2), max(repeat) + 1, 0)
		FROM episodes WHERE group_id = ?2 AND seed = ?3 AND file = ?4`, []any{e.id, e.groupID(b), e.instance.Seed, e.instance.File}, &e.repeat)
	return e.put(b)
}

func (e *encoded) put(b *batch) error {
	var stored record.Status
	var transcript []byte
	var group int64
	if b.scan("SELECT status, group_id, content FROM episodes LEFT JOIN transcripts USING (seq) WHERE id = ?", []any{e.id}, &stored, &group, &transcript) {
		behind := stored == record.Unfinished && e.status == record.Unfinished && countCalls(e.transcript) < countCalls(transcript)
		if stored.Final() || behind {
			return nil
		}
		b.exec("DELETE FROM episodes WHERE id = ?", e.id)
		if group != e.groupID(b) { // its harness has since said more of its agent
			b.dropIfEmpty(group)
		}
	}
	if e.file != nil && !b.scan("SELECT 1 FROM files WHERE digest = ?", []any{e.instance.File}, new(int)) {
		b.exec("INSERT INTO files VALUES (?, ?)", e.instance.File, pack(e.file))
	}
	seq := b.exec("INSERT INTO episodes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		e.id, e.groupID(b), e.instance.Seed, e.instance.File, e.repeat, string(e.status), e.ending, e.detail, e.scores, e.measures, e.traits, e.meta)
	b.exec("INSERT INTO transcripts VALUES (?, ?)", seq, e.transcript)
	return nil
}

// dropIfEmpty removes a group that has no episode, which would still bear on the others' labels.
func (b *batch) dropIfEmpty(group int64) {
	const query = "DELETE FROM groups WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM episodes WHERE group_id = ?1) AND key NOT IN (SELECT group_key FROM turns) RETURNING id"
	if b.scan(query, []any{group}, new(int64)) {
		clear(b.groups)
		b.revise()
	}
}

// countCalls takes a damaged transcript to have none.
func countCalls(transcript []byte) int64 {
	text, _ := unpack(transcript)
	return gjson.GetBytes(text, "calls.#").Int()
}
