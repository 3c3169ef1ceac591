package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"luca/audit"
	"luca/internal/plain"
	"luca/record"
	"luca/report/document"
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
	if len(a.Steps) > 0 {
		fmt.Fprintf(&out, "\n%s\n", auditSteps(r))
	}
	return plain.Printable(out.String() + "\n" + strings.ReplaceAll(audit.Caveat(r.World), ". ", ".\n") + "\n")
}

func auditSteps(r *record.Record) string {
	const widest = 60
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Options, t.Style().Format.Header = table.Options{SeparateHeader: true}, text.FormatDefault
	t.SetColumnConfigs([]table.ColumnConfig{
		{Number: 3, Align: text.AlignRight}, {Number: 4, Align: text.AlignRight}, {Number: 5, Align: text.AlignRight, Hidden: r.Audit.Prior == nil},
	})
	t.AppendHeader(table.Row{"call", "measurement", "bits gained", "best expected", "belief in the truth"})
	punctuation := strings.NewReplacer(`{"interventions":{}}`, "nothing", `{"interventions":`, "", `{"action_id":`, "", "{", "", "}", "", `"`, "", ":", " ", ",", ", ")
	for _, step := range r.Audit.Steps {
		var what, belief string
		if step.Call >= 0 && step.Call < len(r.Calls) {
			what = text.Snip(plain.Printable(punctuation.Replace(string(r.Calls[step.Call].Read))), widest, "…")
		}
		if step.Belief != nil {
			belief = fmt.Sprintf("%.3f", *step.Belief)
		}
		t.AppendRow(table.Row{step.Call + 1, what, fmt.Sprintf("%.2f", step.Gain), fmt.Sprintf("%.2f", step.Best), belief})
	}
	return t.Render()
}
