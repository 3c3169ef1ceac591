package web

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"

	"luca/record"
	"luca/world"
)

const entriesPerPage = 200

// An entry is a model's turn, or one call.
type entry struct {
	Turn   *record.Turn
	Call   *record.Call
	Number int // of the turn or the call, from 1

	Gist, Refusal string
	Gauges        []gauge
	Unsettled     bool
	Clear         bool // the evidence became sufficient here
}

// refusal is the world's reason for refusing a call, or empty.
func refusal(call record.Call) string {
	var r world.Refusal
	if call.Refused && json.Unmarshal(call.Result, &r) != nil {
		return string(call.Result)
	}
	return r.Message
}

// entries puts each turn before the calls that it made.
func entries(r *record.Record) (all []entry) {
	next := 0
	addCalls := func(upTo int) {
		for ; next < min(upTo, len(r.Calls)); next++ {
			all = append(all, entry{Call: &r.Calls[next], Number: next + 1})
		}
	}
	for i := range r.Turns {
		all = append(all, entry{Turn: &r.Turns[i], Number: i + 1})
		addCalls(next + r.Turns[i].Calls)
	}
	addCalls(len(r.Calls))
	return all
}

// turnTo picks the transcript's page that the query names, by its number or by a call on it.
func (v *view) turnTo(path string, query url.Values) {
	all, pageNumber := entries(v.Record), number(query, v.Side+"page")
	if call := number(query, v.Side+"call"); call > 0 {
		pageNumber = 1 + slices.IndexFunc(all, func(e entry) bool { return e.Call != nil && e.Number == call })/entriesPerPage
	}
	v.Entries, v.Pager = paginate(all, entriesPerPage, pageNumber, func(n string) string {
		return with(path, query, v.Side+"page", n, v.Side+"call", "") + "#" + v.Side + "transcript"
	})
	v.callURL = func(call int) string {
		number := strconv.Itoa(call + 1)
		if v.Pager.Total <= entriesPerPage {
			return "#" + v.Side + "call-" + number
		}
		return with(path, query, v.Side+"call", number, v.Side+"page", "") + "#" + v.Side + "call-" + number
	}
	clearAt := sufficientAt(v.Audit)
	for i, e := range v.Entries {
		if e.Call == nil {
			continue
		}
		e.Refusal, e.Clear = refusal(*e.Call), e.Number-1 == clearAt
		if n := v.Notebook; n != nil {
			e.Gist = n.Gists[e.Number-1]
			if j, found := n.readingAt(e.Number - 1); found {
				e.Gauges, e.Unsettled = n.Gauges(n.Readings[j].Values), n.Readings[j].Unsettled
			}
		}
		v.Entries[i] = e
	}
}

// readingAt returns how many readings came before a call, and whether it was one itself.
func (n *notebook) readingAt(call int) (int, bool) {
	return slices.BinarySearchFunc(n.Readings, call, func(r reading, call int) int { return r.Call - call })
}

// sufficientAt is the first call after which the true fault had sufficient belief, or -1.
func sufficientAt(audit *record.Audit) int {
	if audit != nil {
		for _, step := range audit.Steps {
			if step.Belief != nil && *step.Belief >= record.Sufficient {
				return step.Call
			}
		}
	}
	return -1
}
