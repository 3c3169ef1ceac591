package store_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"luca/internal/store"
	"luca/record"
)

func TestFeedFollowsAnotherWriter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "luca.db")
	var handles [2]*store.DB
	for i := range handles {
		var err error
		if handles[i], err = store.Create(path); err != nil {
			t.Fatal(err)
		}
		defer handles[i].Close()
	}
	writer, feed, groups := handles[0], handles[1].Feed(), map[*record.Group]bool{}
	put := func(id string, status record.Status) error {
		return writer.Queue(&record.Record{Summary: record.Summary{ID: id, Group: &record.Group{Agent: "agent"}, Status: status}})
	}
	audit := func(id string, version int) error { return writer.QueueAudit(id, &record.Audit{Version: version}) }
	expect := func(writes []error, want ...string) {
		t.Helper()
		var got []string
		writes = append(writes, writer.Flush(), feed.Next(func(s *record.Summary) {
			version := 0
			groups[s.Group] = true
			if s.Audit != nil {
				version = s.Audit.Version
			}
			got = append(got, fmt.Sprint(s.ID, " ", s.Status, " ", version))
		}))
		if slices.ContainsFunc(writes, func(err error) bool { return err != nil }) || !slices.Equal(got, want) {
			t.Fatalf("got %q and %v, want %q", got, writes, want)
		}
	}
	expect(nil)
	expect([]error{put("a", record.Scored), put("b", record.Failed)}, "a scored 0", "b error 0")
	expect(nil)
	expect([]error{put("b", record.Scored), audit("b", 1), audit("a", 1)}, "a scored 1", "b scored 1")
	expect([]error{audit("a", 2)}, "a scored 2")
	expect([]error{audit("a", 3), put("c", record.Skipped)}, "a scored 3", "c skipped 0")
	expect(nil)
	if len(groups) != 1 {
		t.Errorf("one group came as %d", len(groups))
	}
}
