package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"luca/audit"
	"luca/internal/plain"
	"luca/record"
	"luca/report/document"
	"luca/report/render"
)

// EpisodeAudit describes one episode's audit for a terminal, or is empty if it has none.
func EpisodeAudit(r *record.Record) string {
	a := r.Audit
	if a == nil {
		return ""
	}
	var out strings.Builder
	for _, score := range slices.Sorted(maps.Keys(a.Gaps)) {
		gap := a.Gaps[score]
		fmt.Fprintf(&out, "%s: agent %.3f, reader %.3f, reference %.3f; design gap %s, inference gap %s\n",
			score, gap.Agent, gap.Reader, gap.Reference, document.Plus(gap.Design(), 3), document.Plus(gap.Inference(), 3))
	}
	if a.OtherTasks {
		out.WriteString("The reference was set other tasks, because a measured one is swapped for a spare.\n")
	}
	for _, score := range slices.Sorted(maps.Keys(a.Verdicts)) {
		verdict := a.Verdicts[score]
		fmt.Fprintf(&out, "Verdict on %s: %s. %s\n", score, Words(verdict.Name), verdict.Meaning())
		if a.Prior != nil {
			fmt.Fprintf(&out, "Belief in the truth went from %.3f to %.3f before the answer.\n", *a.Prior, verdict.Belief)
		}
	}
	for _, mode := range slices.Sorted(maps.Keys(a.Failures)) {
		if a.Failures[mode] {
			fmt.Fprintf(&out, "Failure mode: %s.\n", Words(mode))
		}
	}
	text := render.Paragraphs(out.String(), 4) // a transcript indents it
	if len(a.Steps) > 0 {
		text += "\n" + auditSteps(r)
	}
	return plain.Printable(text + "\n" + strings.ReplaceAll(audit.Caveat(r.World), ". ", ".\n") + "\n")
}

func auditSteps(r *record.Record) string {
	t := document.Table{Scope: "Measurements", Columns: []string{"call", "measurement", "bits gained", "best expected", "belief in the truth", "reader's score"}, Parts: make([]document.Part, 1)}
	for _, step := range r.Audit.Steps {
		what := ""
		if step.Call >= 0 && step.Call < len(r.Calls) {
			what = inBrief(r.Calls[step.Call].Read)
		}
		t.Parts[0].Rows = append(t.Parts[0].Rows, []document.Cell{
			document.Count(step.Call + 1), document.Label(what), document.Number(step.Gain, 2), document.Number(step.Best, 2), share(step.Belief), share(step.Reader),
		})
	}
	return render.TextTable(t.Filled())
}

func share(value *float64) document.Cell {
	if value == nil {
		return document.Blank
	}
	return document.Number(*value, 3)
}

// inBrief gives a call's arguments without their punctuation, or the name of a lone one.
func inBrief(arguments json.RawMessage) string {
	read := gjson.ParseBytes(arguments)
	if values := read.Get("@values").Array(); len(values) == 1 {
		read = values[0]
	}
	punctuation := strings.NewReplacer("[{", "", "}]", "", "},{", "; ", "{", "", "}", "", `"`, "", ":", " ", ",", ", ")
	return plain.Clip(plain.Printable(cmp.Or(punctuation.Replace(read.Raw), "nothing")), 50)
}
