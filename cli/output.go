package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"luca/internal/store"
	"luca/report"
	"luca/report/analysis"
	"luca/report/document"
	"luca/report/render"
)

var documentFormats = []string{"table", "md", "csv", "json", "html", "latex"}

// output holds the flags that say how and where a document is written.
type output struct{ format, path, figures string }

func addOutputFlags(cmd *cobra.Command) *output {
	o := new(output)
	cmd.Flags().StringVar(&o.format, "format", "", strings.Join(documentFormats, ", ")+" (default: by the extension of --out, or table)")
	cmd.Flags().StringVar(&o.path, "out", "", "write to this `file` (default: standard output)")
	cmd.Flags().StringVar(&o.figures, "figures", "", "also save each figure in this `folder`, as SVG and PDF")
	return o
}

// run writes what compose makes of the selected episodes.
func (o *output) run(cmd *cobra.Command, selected *selection, compose func(*report.Report) (document.Document, error)) error {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(o.path), "."))
	if extension == "tex" {
		extension = "latex"
	}
	if slices.Contains(documentFormats, extension) {
		o.format = cmp.Or(o.format, extension)
	} else if o.format == "" && extension != "" && extension != "txt" {
		return fmt.Errorf("cannot write a .%.20s file: end --out in .txt, .md, .csv, .json, .html or .tex, or give --format; --figures saves SVG and PDF", extension)
	}
	o.format = cmp.Or(o.format, "table")
	if !slices.Contains(documentFormats, o.format) {
		return fmt.Errorf("unknown format %.40q: choose from %s", o.format, strings.Join(documentFormats, ", "))
	}
	db, filter, err := selected.open()
	if err != nil {
		return err
	}
	defer db.Close()
	selected.warnOfBias()
	if isSameFile(o.path, *selected.db) {
		return fmt.Errorf("--out names the database %s, and would overwrite it", o.path)
	}
	r, err := loadReport(db, filter)
	if err != nil {
		return err
	}
	d, err := compose(r)
	if err != nil {
		return err
	}
	if o.figures != "" {
		if err := saveFigures(d, o.figures); err != nil {
			return err
		}
	}
	if o.path == "" {
		return o.write(cmd.OutOrStdout(), d)
	}
	var content bytes.Buffer
	if err := o.write(&content, d); err != nil {
		return err
	}
	return os.WriteFile(o.path, content.Bytes(), 0o666)
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// loadReport reads the episodes that a filter picks, of which there must be some.
func loadReport(db *store.DB, filter store.Filter) (*report.Report, error) {
	data, err := analysis.Collect(db.Summaries(filter))
	if err != nil {
		return nil, err
	} else if len(data.Pools) == 0 {
		return nil, errNoEpisodes
	}
	r := report.New(data.Pools)
	r.Fetch = db.Get
	return r, nil
}

func (o *output) write(out io.Writer, d document.Document) error {
	switch o.format {
	case "latex":
		return render.LaTeX(out, d)
	case "md":
		return render.Markdown(out, d, o.figuresFromDocument())
	case "csv":
		return render.CSV(out, d)
	case "json":
		return render.JSON(out, d)
	case "html":
		return render.HTML(out, d)
	}
	return render.Text(out, d)
}

func (o *output) figuresFromDocument() string {
	if o.figures == "" {
		return ""
	}
	from, _ := filepath.Abs(filepath.Dir(o.path))
	to, _ := filepath.Abs(o.figures)
	relative, _ := filepath.Rel(from, to) // empty if there is no such path
	return filepath.ToSlash(cmp.Or(relative, o.figures))
}

func saveFigures(d document.Document, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, section := range d.Sections {
		for _, f := range section.Figures {
			pdf, err := f.PDF()
			if err != nil {
				return fmt.Errorf("cannot draw %s: %w", f.Name, err)
			}
			path := filepath.Join(folder, f.Name)
			if err := cmp.Or(os.WriteFile(path+".svg", f.SVG(), 0o666), os.WriteFile(path+".pdf", pdf, 0o666)); err != nil {
				return err
			}
		}
	}
	return nil
}
