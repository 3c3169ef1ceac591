package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"luca/internal/plain"
	"luca/record"
	"luca/report/render"
)

// Transcript prints an episode for a terminal, with all of an agent's text made harmless.
func Transcript(out io.Writer, r *record.Record) error {
	var text strings.Builder
	section := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&text, "\n%s\n    %s\n", title, strings.ReplaceAll(strings.TrimSpace(body), "\n", "\n    "))
		}
	}
	// What an agent sent or got back is left as it was, to be copied.
	wrapped := func(title, body string) { section(title, render.Paragraphs(plain.Printable(body), 4)) }
	instance := fmt.Sprintf("seed %d", r.Seed)
	if r.File != "" {
		instance = "file " + r.File
	}
	fmt.Fprintf(&text, "Episode %s: %s world, version %d, %s split, %s, repeat %d\n", r.ID, r.World, r.WorldVersion, r.Split, instance, r.Repeat)
	section("Agent", strings.Join(distinct([]string{r.Label(), r.Agent}), "\n")+"\n"+pairs(r.AgentSettings, "%s=%s"))
	section("Served by", strings.Join(r.Meta.ServedModels, ", "))
	wrapped("Settings", pairs(r.Settings, "%s=%s"))
	wrapped("Prompt", r.Prompt)
	section("System prompt", r.SystemPrompt)

	nudge := "" // which follows its turn's calls
	for _, entry := range r.Entries() {
		if turn := entry.Turn; turn != nil {
			section("Nudge", nudge)
			section(fmt.Sprintf("Turn %d, reasoning", entry.Number), turn.Reasoning)
			section(fmt.Sprintf("Turn %d", entry.Number), turn.Text)
			nudge = turn.Nudge
			continue
		}
		call, number, arrow := entry.Call, fmt.Sprintf("%d.", entry.Number), "→"
		if entry.Harness {
			number = "Harness:"
		}
		if call.Refused {
			arrow = "refused:"
		}
		fmt.Fprintf(&text, "\n%s %s %s\n    %s %s\n", number, strings.ReplaceAll(call.Tool, "\n", `\n`), call.Arguments, arrow, call.Result)
	}
	section("Nudge", nudge)

	section("Output", r.Output)
	section("Ending", fmt.Sprintf("%s: %s\n%s", r.Status, r.Ending, r.Detail))
	section("Truth", string(r.Truth))
	wrapped("Scores", pairs(r.Scores, "%s=%.3f"))
	if r.Meta.Usage != nil {
		section("Usage", string(record.Encode(r.Meta.Usage)))
	}
	section("Audit", EpisodeAudit(r))
	_, err := io.WriteString(out, plain.Printable(text.String()))
	return err
}

func pairs[V any](values map[string]V, format string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, fmt.Sprintf(format, name, values[name]))
	}
	return strings.Join(parts, "  ")
}
