package store_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"luca/internal/store"
	"luca/record"
)

func unfinished(id string, calls int) *record.Record {
	r := sample(id, record.Unfinished, 0)
	r.Calls = slices.Repeat(r.Calls, calls)
	return r
}

func TestAnUnfinishedEpisodeOnlyMovesOn(t *testing.T) {
	db, _ := filled(t)
	for _, r := range []*record.Record{unfinished("a", 0), unfinished("b", 0), unfinished("a", 2), unfinished("a", 1), sample("b", record.Scored, 1), unfinished("b", 5)} {
		check(t, db.PutRepeat(r))
	}
	var got []string
	for r, err := range db.Records(store.Filter{}) {
		check(t, err)
		got = append(got, fmt.Sprint(r.ID, " ", r.Status, " ", r.Repeat, len(r.Calls)))
	}
	if want := []string{"a unfinished 0 2", "b scored 1 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsMovedOutMergesBackWhole(t *testing.T) {
	db, _ := filled(t, sample("audited", record.Scored, 1), sample("paid", record.Failed, 0), unfinished("open", 1), sample("stays", record.Scored, 0))
	key := sample("", "", 0).AgentKey()
	_, _, err := db.Resumable("name", "open", 7)
	check(t, err)
	_, err = db.AppendCall("open", 0, &record.Call{Tool: "tool"})
	check(t, errors.Join(err, db.QueueAudit("audited", &record.Audit{Version: 1, Steps: make([]record.Step, 2)}),
		db.AppendTurn(store.Place{ID: "paid"}, []byte("turn"), record.Usage{}), db.SetLabels(map[string]string{key: "mine"})))
	state := func(db *store.DB) string {
		turns, err := db.Turns("paid")
		check(t, err)
		calls, err := db.AppendCall("open", 0, nil)
		check(t, err)
		groups, err := db.Groups()
		check(t, err)
		return fmt.Sprintf("%s %s %d %s", contents(t, db), turns, len(calls), groups[0].Label())
	}
	before, feed := state(db), db.Feed()
	check(t, feed.Next(func(*record.Summary) {}))

	removed, path := filled(t)
	check(t, db.Move(t.Context(), []string{"audited", "paid", "open"}, removed))
	if got := state(db); got != "stays:scored:0 [] 0 mine" {
		t.Errorf("there remains %s", got)
	}
	if got := state(removed); got != "audited:scored:1:audit1 2 open:unfinished:0 paid:error:0 [turn] 1 mine" {
		t.Errorf("moved %s", got)
	}
	if err := feed.Next(func(*record.Summary) {}); !errors.Is(err, store.ErrStale) {
		t.Errorf("the feed gave %v", err)
	}
	for range 2 {
		_, err = db.Merge(t.Context(), store.Read, path)
		check(t, err)
		if got := state(db); got != before {
			t.Errorf("got %s, want %s", got, before)
		}
	}
}

func TestACallOfARemovedEpisodeFailsAlone(t *testing.T) {
	db, _ := filled(t)
	for i := range 20 { // so that some share a transaction
		check(t, db.Queue(sample(fmt.Sprint("kept", i), record.Scored, 1)))
		if _, err := db.AppendCall("gone", 0, &record.Call{Tool: "tool"}); err == nil || !strings.Contains(err.Error(), "removed") {
			t.Fatal(err)
		}
	}
	check(t, db.Flush())
}
