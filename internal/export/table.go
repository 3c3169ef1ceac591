package export

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"

	"luca/internal/plain"
	"luca/record"
	"luca/world"
)

// A Row holds the cells that are not empty, by column. Each is a string, a
// float64, or a json.RawMessage that is a number or a boolean.
type Row map[string]any

func (r Row) text(column, value string) {
	if value != "" {
		r[column] = value
	}
}

func (r Row) optional(column string, value *float64) {
	if value != nil {
		r[column] = *value
	}
}

// A Table is a tidy table. Each of its rows is joined to the cells of its episode.
type Table struct {
	episodes iter.Seq2[Row, error] // read first, to learn their columns
	own      []string              // the other columns
	blocks   iter.Seq2[block, error]
}

// A block is the rows of one episode.
type block struct {
	episode Row
	rows    []Row
}

// each converts the items of a sequence that may fail.
func each[From, To any](items iter.Seq2[From, error], convert func(From) To) iter.Seq2[To, error] {
	return func(yield func(To, error) bool) {
		for item, err := range items {
			var converted To
			if err == nil {
				converted = convert(item)
			}
			if !yield(converted, err) {
				return
			}
		}
	}
}

// columns puts first those that say which episode a row is of, and sorts the rest.
func (t Table) columns() ([]string, error) {
	present := map[string]bool{}
	for row, err := range t.episodes {
		if err != nil {
			return nil, err
		}
		for column := range row {
			present[column] = true
		}
	}
	leading := []string{"id", "world"}
	if w, err := world.Find(""); err == nil {
		for _, s := range w.About().Settings[:min(4, len(w.About().Settings))] { // its weightiest
			leading = append(leading, s.Name)
		}
	}
	var columns []string
	for _, column := range append(leading, "split", "seed", "repeat", "agent", "status", world.Composite, world.Earned, "label") {
		if present[column] {
			columns = append(columns, column)
		}
		delete(present, column)
	}
	for _, column := range t.own { // even if empty, so that a script can count on them
		columns = append(columns, column)
		delete(present, column)
	}
	return append(columns, slices.Sorted(maps.Keys(present))...), nil
}

// write encodes each episode's cells once, and passes over any column that a run
// in progress has added since the first reading. It returns the number of rows.
func (t Table) write(encode func(cell any) string, header func(columns []string) error, write func(cells []string) error) (n int, err error) {
	columns, err := t.columns()
	if err != nil {
		return 0, err
	}
	shared, cells := make([]string, len(columns)), make([]string, len(columns))
	position := map[string]int{}
	for i, column := range columns {
		position[column] = i
	}
	for b, err := range t.blocks {
		if err == nil && n == 0 && b.rows != nil {
			err = header(columns)
		}
		if err != nil {
			return n, err
		}
		for i, column := range columns {
			shared[i] = encode(b.episode[column])
		}
		for _, row := range b.rows {
			copy(cells, shared)
			for column, cell := range row {
				cells[position[column]] = encode(cell)
			}
			if err := write(cells); err != nil {
				return n, err
			}
			n++
		}
	}
	return n, nil
}

// encoder spells cells, given how a format has text and an empty cell.
func encoder(text func(string) string, empty string) func(any) string {
	return func(cell any) string {
		switch value := cell.(type) {
		case string:
			return text(value)
		case float64:
			return strconv.FormatFloat(value, 'f', -1, 64)
		case json.RawMessage:
			return string(value)
		}
		return empty
	}
}

// CSV writes the table, with text that no spreadsheet takes for a formula, and returns its number of rows.
func (t Table) CSV(out io.Writer) (int, error) {
	w := csv.NewWriter(out)
	header := func(columns []string) error {
		var cells []string
		for _, column := range columns {
			cells = append(cells, plain.SpreadsheetText(column))
		}
		return w.Write(cells)
	}
	n, err := t.write(encoder(plain.SpreadsheetText, ""), header, w.Write)
	w.Flush()
	return n, cmp.Or(err, w.Error())
}

// JSONL writes each row as a flat object that has every column, with null for an empty cell.
func (t Table) JSONL(out io.Writer) (int, error) {
	quote := func(text string) string { return string(record.Encode(text)) }
	var keys []string
	var line []byte
	header := func(columns []string) error {
		for _, column := range columns {
			keys = append(keys, quote(column)+":")
		}
		return nil
	}
	return t.write(encoder(quote, "null"), header, func(cells []string) error {
		line = append(line[:0], '{')
		for i, cell := range cells {
			line = append(append(append(line, keys[i]...), cell...), ',')
		}
		line = append(line[:len(line)-1], '}', '\n')
		_, err := out.Write(line)
		return err
	})
}
