// Package views is the pathway world's part of the web lab.
package views

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"luca/record"
	"luca/view"
	"luca/world"
	"luca/world/pathway"
)

//go:embed *.html *.css *.js
var files embed.FS

// View starts a player on the easy tier, which can be solved by hand.
var View = view.View{
	Files: files, Read: read, Opening: pathway.ToolInfo, Start: world.Settings{"tier": "easy"},
	Scores: []string{world.Earned, world.Composite, pathway.ScoreEffects, pathway.ScoreSolved, pathway.ScoreWiring},
}

// A page is what an agent has seen and said, and the truth once it has been scored.
type page struct {
	*view.Episode
	Info             pathway.Info
	Rounds           []*round
	Left, RoundsLeft int
	rows             []*row // of all rounds
	notes            map[int]view.Note

	// Rules and Check are those of the latest check, and Checked the experiments that it covered.
	Rules   map[string]string
	Check   *pathway.Check
	Checked int
	Against map[string]int // by gene, its readings that the check contradicted

	Overlay  *overlay
	MostBits float64
}

type round struct {
	Number, Call int
	Rows         []*row
	Worth        *record.Step // nil without an audit
}

// A row is one experiment, with a cell for each signal and each readable gene.
type row struct {
	Number int
	Set    string
	Cells  []cell
}

type cell struct {
	Level                string // on, off, cycling, held-on or held-off
	Signal, Contradicted bool
}

// marks tell the levels apart without colour.
var marks = map[string]string{"on": "•", "off": "·", "cycling": "∿", "held-on": "1", "held-off": "0"}

// HTML is outside the template, which is too slow for the thousands of cells of a large pathway.
func (r *row) HTML() template.HTML {
	var html strings.Builder
	for _, c := range r.Cells {
		html.WriteString(`<td class="` + c.Level)
		if c.Signal {
			html.WriteString(" signal")
		} else if c.Contradicted {
			html.WriteString(" contradicted")
		}
		html.WriteString(`">` + marks[c.Level] + "</td>")
	}
	return template.HTML(html.String())
}

func read(e *view.Episode) (view.Page, error) {
	p := &page{Episode: e, notes: map[int]view.Note{}}
	errs := []error{json.Unmarshal(e.Opening, &p.Info)}
	p.Left, p.RoundsLeft = e.Budget, p.Info.RoundsRemaining
	errs = append(errs, e.EachCall(p.readCall))
	if e.Record == nil {
		p.markContradictions()
	} else if e.Scored() {
		var truth pathway.Truth
		errs = append(errs, json.Unmarshal(e.Record.Truth, &truth))
		p.Overlay = newOverlay(truth)
		p.readWorth(e.Record.Audit)
	}
	return view.Page{Data: p, Notes: p.notes, Spent: p.Spent(), Move: p.move}, errors.Join(errs...)
}

func (p *page) readCall(i int, call record.Call) (err error) {
	var model pathway.Model
	switch call.Tool {
	case pathway.ToolRun:
		var result pathway.Round
		err = json.Unmarshal(call.Result, &result)
		p.addRound(i, result)
	case pathway.ToolCheck:
		p.Check, p.Checked, p.Rules = new(pathway.Check), len(p.rows), map[string]string{}
		err = json.Unmarshal(call.Result, p.Check)
		_ = json.Unmarshal(call.Arguments, &model) // as the editor sent them; only it needs them back
		for _, rule := range model.Rules {
			p.Rules[rule.Gene] = rule.Rule
		}
		p.notes[i] = view.Note{Label: "Check", Text: fmt.Sprintf("%s of %s contradicted, where noise alone would give %s",
			view.Count(p.Check.Contradicted), view.Plural(p.Check.Readings, "reading"), view.Fixed(-1, p.Check.FromNoise))}
	case pathway.ToolSubmit:
		err = json.Unmarshal(call.Read, &model)
		p.notes[i] = view.Note{Label: "Model", Text: view.Plural(len(model.Rules), "rule")}
	}
	return err
}

func (p *page) addRound(call int, result pathway.Round) {
	r := &round{Number: len(p.Rounds) + 1, Call: call}
	for _, each := range result.Results {
		levels := map[string]string{}
		for level, genes := range map[string][]string{"on": each.On, "cycling": each.Cycling, "held-on": each.Set.On, "held-off": each.Set.Off} {
			for _, gene := range genes {
				levels[gene] = level
			}
		}
		row := &row{Number: each.Number, Set: p.spell(each.Set)}
		for _, signal := range p.Info.Signals {
			level := "off"
			if slices.Contains(each.Set.On, signal) {
				level = "on"
			}
			row.Cells = append(row.Cells, cell{Level: level, Signal: true})
		}
		for _, gene := range p.Info.Readable {
			row.Cells = append(row.Cells, cell{Level: cmp.Or(levels[gene], "off")})
		}
		r.Rows = append(r.Rows, row)
	}
	p.Rounds, p.rows = append(p.Rounds, r), append(p.rows, r.Rows...)
	p.Left, p.RoundsLeft = result.BudgetRemaining, result.RoundsRemaining
	text := "experiment " + view.Count(len(p.rows))
	if len(r.Rows) > 1 {
		text = "experiments " + view.Count(r.Rows[0].Number) + " to " + view.Count(len(p.rows))
	}
	if len(r.Rows) > 0 && p.Record == nil {
		last := result.Results[len(r.Rows)-1]
		text += fmt.Sprintf("; in no. %d, %s read on", last.Number, cmp.Or(strings.Join(last.On, ", "), "no gene"))
	}
	p.notes[call] = view.Note{Label: "Round " + view.Count(r.Number), Text: text}
}

// spell writes an experiment as it would be typed on a plate.
func (p *page) spell(e pathway.Experiment) string {
	var words []string
	for _, name := range e.On {
		if !slices.Contains(p.Info.Signals, name) {
			name += "=1"
		}
		words = append(words, name)
	}
	for _, name := range e.Off {
		words = append(words, name+"=0")
	}
	return cmp.Or(strings.Join(words, " "), nothing)
}

func (p *page) markContradictions() {
	if p.Check == nil {
		return
	}
	p.Against = map[string]int{}
	for _, c := range p.Check.Contradictions {
		column := slices.Index(p.Columns(), c.Gene)
		for _, number := range slices.Concat(c.ModelOn, c.ModelOff, c.ModelCycling) {
			p.rows[number-1].Cells[column].Contradicted = true
			p.Against[c.Gene]++
		}
	}
}

func (p *page) readWorth(audit *record.Audit) {
	if audit == nil {
		return
	}
	for _, step := range audit.Steps {
		if i := slices.IndexFunc(p.Rounds, func(r *round) bool { return r.Call == step.Call }); i >= 0 {
			p.Rounds[i].Worth, p.MostBits = &step, max(p.MostBits, step.Gain, step.Best, 0.1)
		}
	}
}

// Spent counts the experiments.
func (p *page) Spent() int { return len(p.rows) }

// Columns names the cells of a row.
func (p *page) Columns() []string { return slices.Concat(p.Info.Signals, p.Info.Readable) }

// Upright reports whether names are too long to head narrow columns, unless they are turned.
func (p *page) Upright() bool {
	return slices.ContainsFunc(slices.Concat(p.Info.Genes, p.Info.Signals), func(name string) bool { return len(name) > 2 })
}

// OfMost is a number of bits as a share of the most in any round.
func (p *page) OfMost(bits float64) float64 { return bits / p.MostBits }

// Shown lists the rounds in order, or from the latest while in play.
func (p *page) Shown() []*round {
	rounds := slices.Clone(p.Rounds)
	if p.Record == nil {
		slices.Reverse(rounds)
	}
	return rounds
}

// Readable reports whether experiments report a gene.
func (p *page) Readable(gene string) bool { return slices.Contains(p.Info.Readable, gene) }
