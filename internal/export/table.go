package export

import (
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

// A Table is a tidy table. Its rows are read twice, first to learn the columns.
type Table struct {
	Rows iter.Seq2[Row, error]
	own  []string // the columns that set its rows apart from their episodes
}

// columns puts first those that say which episode a row is of, and sorts the rest.
func (t Table) columns() ([]string, error) {
	present := map[string]bool{}
	for row, err := range t.Rows {
		if err != nil {
			return nil, err
		}
		for column := range row {
			present[column] = true
		}
	}
	if len(present) == 0 {
		return nil, nil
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

// write passes over any column that a run in progress has added since the first reading.
func (t Table) write(header func(columns []string) error, write func(columns []string, row Row) error) (n int, err error) {
	columns, err := t.columns()
	if columns == nil {
		return 0, err
	}
	if err := header(columns); err != nil {
		return 0, err
	}
	for row, err := range t.Rows {
		if err == nil {
			err = write(columns, row)
		}
		if err != nil {
			return n, err
		}
		n++
	}
	return n, nil
}

// CSV writes the table, with text that no spreadsheet takes for a formula, and returns its number of rows.
func (t Table) CSV(out io.Writer) (int, error) {
	w := csv.NewWriter(out)
	var cells []string
	header := func(columns []string) error {
		for _, column := range columns {
			cells = append(cells, plain.SpreadsheetText(column))
		}
		return w.Write(cells)
	}
	n, err := t.write(header, func(columns []string, row Row) error {
		clear(cells)
		for i, column := range columns {
			switch value := row[column].(type) {
			case string:
				cells[i] = plain.SpreadsheetText(value)
			case float64:
				cells[i] = strconv.FormatFloat(value, 'f', -1, 64)
			case json.RawMessage:
				cells[i] = string(value)
			}
		}
		return w.Write(cells)
	})
	w.Flush()
	if err != nil {
		return n, err
	}
	return n, w.Error()
}

// JSONL writes each row as a flat object that has every column, with null for an empty cell.
func (t Table) JSONL(out io.Writer) (int, error) {
	var keys []json.RawMessage
	var line []byte
	header := func(columns []string) error {
		for _, column := range columns {
			keys = append(keys, append(record.Encode(column), ':'))
		}
		return nil
	}
	return t.write(header, func(columns []string, row Row) error {
		line = append(line[:0], '{')
		for i, column := range columns {
			line = append(line, keys[i]...)
			switch value := row[column].(type) {
			case nil:
				line = append(line, "null"...)
			case float64:
				line = strconv.AppendFloat(line, value, 'f', -1, 64)
			default:
				line = append(line, record.Encode(value)...)
			}
			line = append(line, ',')
		}
		_, err := out.Write(append(line[:len(line)-1], '}', '\n'))
		return err
	})
}
