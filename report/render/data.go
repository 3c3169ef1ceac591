package render

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"luca/internal/plain"
	"luca/record"
	"luca/report/document"
)

// groupKeys gives the key of every group behind any cell.
func groupKeys(d document.Document) map[*record.Group]string {
	keys := map[*record.Group]string{}
	for _, s := range d.Sections {
		for _, t := range s.Tables {
			for _, part := range t.Parts {
				for _, cell := range slices.Concat(part.Rows...) {
					for _, g := range []*record.Group{cell.Group, cell.Against} {
						if g != nil && keys[g] == "" {
							keys[g] = g.Key()
						}
					}
				}
			}
		}
	}
	return keys
}

type object = map[string]any

// JSON writes each row as an object keyed by column, with numbers unrounded.
func JSON(out io.Writer, d document.Document) error {
	keys, groups, sections := groupKeys(d), object{}, []object{}
	for g, key := range keys {
		groups[key] = g
	}
	for _, s := range d.Sections {
		var tables []object
		for _, t := range s.Tables {
			t = t.WithAliases()
			var rows []object
			for _, part := range t.Parts {
				for _, cells := range part.Rows {
					rows = append(rows, jsonRow(t, part, cells, keys))
				}
			}
			tables = append(tables, object{"title": t.Title, "scope": t.Scope, "columns": t.Columns, "notes": append([]string{}, t.Notes...), "rows": rows})
		}
		sections = append(sections, object{"id": s.ID, "title": s.Title, "intro": s.Intro, "tables": tables})
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	return encoder.Encode(object{"title": d.Title, "program": d.Program, "date": d.Date, "seeds": d.Seeds, "methods": d.Methods, "sections": sections, "groups": groups})
}

func jsonRow(t document.Table, part document.Part, cells []document.Cell, keys map[*record.Group]string) object {
	values := object{}
	row := object{"condition": part.Title, "values": values}
	if part.Warning != "" {
		row["warning"] = part.Warning
	}
	for i, cell := range slices.Backward(cells) {
		switch e := cell.Estimate; {
		case e != nil:
			estimate := object{"value": e.Value, "low": e.Low, "high": e.High, "n": e.N}
			if math.IsInf(e.High, 1) {
				estimate["high"] = nil
			}
			values[t.Columns[i]] = estimate
		case cell.Label:
			values[t.Columns[i]] = cell.Text
		default:
			values[t.Columns[i]] = cell.Number
		}
		if cell.Group != nil {
			row["group"] = keys[cell.Group]
		}
		if cell.Against != nil {
			row["against"] = keys[cell.Against]
		}
	}
	return row
}

// CSV writes a line for each number, with the settings of its group in columns of their own.
func CSV(out io.Writer, d document.Document) error {
	keys, present := groupKeys(d), map[string]string{}
	for g := range keys {
		maps.Copy(present, g.Settings)
	}
	settings := slices.Sorted(maps.Keys(present))
	describe := func(g *record.Group) []string {
		if g == nil {
			return make([]string, 4+len(settings))
		}
		fields := []string{g.World, strconv.Itoa(g.WorldVersion), g.Split, g.Agent}
		for _, name := range settings {
			fields = append(fields, g.Settings[name])
		}
		return fields
	}
	w := csv.NewWriter(out)
	write := func(before, numbers, after []string) { // the writer keeps its first error
		_ = w.Write(slices.Concat(spreadsheetTexts(before), numbers, spreadsheetTexts(after)))
	}
	write([]string{"section", "table", "condition", "row", "column"}, []string{"value", "low", "high", "n"},
		slices.Concat([]string{"world", "world_version", "split", "agent"}, settings, []string{"group", "against", "scope", "warning", "program", "date"}))
	for _, s := range d.Sections {
		for _, t := range s.Tables {
			t = t.WithAliases()
			for _, part := range t.Parts {
				for _, cells := range part.Rows {
					var labels []string
					var own *record.Group // the row's, for a cell such as a rank that has none
					for _, cell := range cells {
						if cell.Label && cell.Episode == "" {
							labels, own = append(labels, cell.Text), cmp.Or(own, cell.Group)
						}
					}
					for i, cell := range cells {
						if numbers := numbersOf(cell); numbers != nil {
							g := cmp.Or(cell.Group, own)
							write([]string{s.ID, t.Title, part.Title, strings.Join(labels, "; "), t.Columns[i]}, numbers,
								append(describe(g), keys[g], keys[cell.Against], t.Scope, part.Warning, d.Program, d.Date))
						}
					}
				}
			}
		}
	}
	w.Flush()
	return w.Error()
}

// numbersOf gives a cell's value, interval and n, or nil if it has no value.
func numbersOf(c document.Cell) []string {
	exact := func(value float64) string { return strconv.FormatFloat(value, 'g', -1, 64) }
	if e := c.Estimate; e != nil {
		return []string{exact(e.Value), exact(e.Low), exact(e.High), strconv.Itoa(e.N)}
	} else if c.Number != nil {
		return []string{exact(*c.Number), "", "", ""}
	}
	return nil
}

func spreadsheetTexts(texts []string) []string {
	safe := make([]string, len(texts))
	for i, text := range texts {
		safe[i] = plain.SpreadsheetText(text)
	}
	return safe
}
