package web

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"luca/record"
	"luca/view"
	"luca/world"
)

const entriesPerPage = 200

// An entry is a model's turn, or one call.
type entry struct {
	record.Entry
	view.Note
	Refusal string
}

// Gist is a call in brief, where the world's view has no note on it.
func (e entry) Gist() string {
	sent := string(e.Call.Arguments)
	if sent == "{}" {
		sent = ""
	}
	return view.Clip(sent, 120) + " → " + view.Clip(string(e.Call.Result), 120)
}

// Parts lists what a call sent and got. A harness's are text, such as code, and are shown as that.
func (e entry) Parts() (parts [][2]string) {
	for i, encoded := range []json.RawMessage{e.Call.Arguments, e.Call.Result} {
		var fields map[string]string
		if !e.Harness || json.Unmarshal(encoded, &fields) != nil {
			fields = map[string]string{[]string{"sent", "result"}[i]: string(encoded)}
		}
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			parts = append(parts, [2]string{name, fields[name]})
		}
	}
	return parts
}

// refusal is the world's reason for refusing a call, or empty.
func refusal(call record.Call) string {
	var r world.Refusal
	if call.Refused && json.Unmarshal(call.Result, &r) != nil {
		return string(call.Result)
	}
	return r.Message
}

// turnTo picks the transcript's page that the query names, by its number or by a call on it.
func (v *shown) turnTo(path string, query url.Values) {
	all, pageNumber := v.Transcript.Entries(), number(query, v.Side+"page")
	if call := number(query, v.Side+"call"); call > 0 {
		pageNumber = 1 + slices.IndexFunc(all, func(e record.Entry) bool { return e.Call != nil && e.Number == call })/entriesPerPage
	}
	v.Pager = paginate(len(all), entriesPerPage, pageNumber, func(n string) string {
		return with(path, query, v.Side+"page", n, v.Side+"call", "") + "#" + v.Side + "transcript"
	})
	for _, e := range all[v.Pager.First-1 : v.Pager.Last] {
		v.Entries = append(v.Entries, entry{Entry: e})
	}
	v.callURL = func(call int) string {
		number := strconv.Itoa(call + 1)
		if v.Pager.Total <= entriesPerPage {
			return "#" + v.Side + "call-" + number
		}
		return with(path, query, v.Side+"call", number, v.Side+"page", "") + "#" + v.Side + "call-" + number
	}
}

// annotate adds the view's notes to the entries.
func (v *shown) annotate(notes map[int]view.Note) {
	for i, e := range v.Entries {
		if e.Call != nil {
			v.Entries[i].Refusal, v.Entries[i].Note = refusal(*e.Call), notes[e.Number-1]
		}
	}
}
