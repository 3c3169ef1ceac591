package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"luca/internal/plain"
	"luca/internal/version"
	"luca/report/document"
)

// methods goes with every document, so that a table can be described without the manual.
const methods = "The unit is the seed, or the file: repeats are averaged within it first, and n counts seeds. " +
	"An episode in error, skipped or unfinished is counted and never averaged. " +
	"Intervals are 95% and rounded outwards. They are Gaffke's: each end allows for one more seed at that end of the range. " +
	"Differences are paired by seed, and each table names its test."

// newDocument starts one that says what it was made by, when, and from which episodes.
func newDocument(title string, entries []*Entry) document.Document {
	var seeds []int64
	files, splits, episodes := map[string]bool{}, []string{}, 0
	for _, e := range entries {
		seeded := e.About().SeededFiles
		splits, episodes = append(splits, plain.OneLine(e.Split)), episodes+len(e.Episodes)
		for _, episode := range e.Episodes {
			if episode.File != "" {
				files[episode.File] = true
			}
			if episode.File == "" || seeded {
				seeds = append(seeds, episode.Seed)
			}
		}
	}
	d := document.Document{Title: title, Program: "LUCA " + version.Version, Date: time.Now().UTC().Format(time.DateOnly), Seeds: spans(seeds), Methods: methods}
	d.Data = english.Plural(episodes, "episode", "")
	if len(seeds) > 0 {
		d.Data += fmt.Sprintf(", on seeds %s of the %s split", plain.Shorten(d.Seeds, 200), strings.Join(distinct(splits), " and the "))
	}
	if len(files) > 0 {
		d.Data += ", on " + english.Plural(len(files), "file", "")
	}
	return d
}

// spans spells seeds as --seeds takes them.
func spans(seeds []int64) string {
	slices.Sort(seeds)
	seeds = slices.Compact(seeds)
	var parts []string
	for len(seeds) > 0 {
		n := 1
		for n < len(seeds) && seeds[n] == seeds[0]+int64(n) {
			n++
		}
		parts = append(parts, strings.Join(distinct([]string{strconv.FormatInt(seeds[0], 10), strconv.FormatInt(seeds[n-1], 10)}), "-"))
		seeds = seeds[n:]
	}
	return strings.Join(parts, ",")
}

var agents = Section{
	ID: "agents", Title: "Agents", Intro: "Who each label stands for.",
	Build: func(b *Builder) {
		const maxText = 400
		var part document.Part
		entries := b.Entries()
		for _, label := range b.agents {
			e := entries[slices.IndexFunc(entries, func(e *Entry) bool { return e.Label() == label })]
			row := []document.Cell{document.Label(label), document.Blank, document.Blank}
			if name := plain.Shorten(e.Agent, maxText); name != label {
				row[1] = document.Label(name)
			}
			if len(e.AgentSettings) > 0 {
				row[2] = document.Label(plain.Shorten(pairs(e.AgentSettings, "%s=%s"), maxText))
			}
			part.Rows = append(part.Rows, row)
		}
		b.Add(document.Table{Scope: plain.OneLine(b.Name) + " world", Columns: []string{"agent", "name", "settings"}, Parts: []document.Part{part}})
	},
}
