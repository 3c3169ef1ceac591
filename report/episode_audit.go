package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	audits "luca/audit"
	"luca/record"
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
		fmt.Fprintf(&out, "%s: agent %.3f, reader %.3f, reference %.3f; design gap %+.3f, inference gap %+.3f\n",
			score, gap.Agent, gap.Reader, gap.Reference, gap.Design(), gap.Inference())
	}
	if a.OtherTasks {
		out.WriteString("The reference was set other tasks, because a measured one is swapped for a spare.\n")
	}
	if verdict, ok := a.Verdicts["diagnosis"]; ok && a.Prior != nil {
		fmt.Fprintf(&out, "Verdict: %s. Belief in the true fault went from %.3f to %.3f before the diagnosis.\n",
			strings.ReplaceAll(verdict.Name, "_", " "), *a.Prior, verdict.Belief)
	}
	for _, mode := range slices.Sorted(maps.Keys(a.Failures)) {
		if a.Failures[mode] {
			fmt.Fprintf(&out, "Failure mode: %s.\n", strings.ReplaceAll(mode, "_", " "))
		}
	}
	if len(a.Steps) > 0 {
		fmt.Fprintf(&out, "\n%s\n", auditSteps(r))
	}
	return Printable(out.String() + "\n" + strings.ReplaceAll(audits.Caveat(r.World), ". ", ".\n") + "\n")
}

func auditSteps(r *record.Record) string {
	const widest = 60
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Options, t.Style().Format.Header = table.Options{SeparateHeader: true}, text.FormatDefault
	t.SetColumnConfigs([]table.ColumnConfig{
		{Number: 3, Align: text.AlignRight}, {Number: 4, Align: text.AlignRight}, {Number: 5, Align: text.AlignRight, Hidden: r.Audit.Prior == nil},
	})
	t.AppendHeader(table.Row{"call", "measurement", "bits gained", "best expected", "belief in true fault"})
	punctuation := strings.NewReplacer(`{"interventions":{}}`, "nothing", `{"interventions":`, "", `{"action_id":`, "", "{", "", "}", "", `"`, "", ":", " ", ",", ", ")
	for _, step := range r.Audit.Steps {
		var what, belief string
		if step.Call >= 0 && step.Call < len(r.Calls) {
			what = text.Snip(Printable(punctuation.Replace(string(r.Calls[step.Call].Read))), widest, "…")
		}
		if step.Belief != nil {
			belief = fmt.Sprintf("%.3f", *step.Belief)
		}
		t.AppendRow(table.Row{step.Call + 1, what, fmt.Sprintf("%.2f", step.Gain), fmt.Sprintf("%.2f", step.Best), belief})
	}
	return t.Render()
}
