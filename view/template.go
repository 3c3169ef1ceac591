package view

import (
	"embed"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"

	"luca/internal/plain"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Shared holds the templates and styles that every view may use.
//
//go:embed *.html *.css
var Shared embed.FS

// Funcs are the functions that every template may call.
var Funcs = template.FuncMap{
	"count":    Count,
	"fixed":    Fixed,
	"signed":   func(x float64) string { return strings.Replace(fmt.Sprintf("%+.2f", x), "-", "−", 1) },
	"percent":  func(share float64) string { return fmt.Sprintf("%.1f%%", 100*min(1, max(0, share))) },
	"words":    func(name string) string { return strings.ReplaceAll(name, "_", " ") },
	"text":     Text,
	"sentence": func(text string) string { return strings.TrimSuffix(text, ".") + "." },
	"decode":   func(encoded json.RawMessage) (value any, err error) { return value, json.Unmarshal(encoded, &value) },
}

// Concat joins all the files that have an extension, such as ".css".
func Concat(extension string, folders ...fs.FS) (all []byte) {
	for _, folder := range folders {
		// The files are built into the program, so reading them cannot fail.
		_ = fs.WalkDir(folder, ".", func(name string, _ fs.DirEntry, _ error) error {
			if path.Ext(name) == extension {
				content, _ := fs.ReadFile(folder, name)
				all = append(all, content...)
			}
			return nil
		})
	}
	return all
}

// Count spells a whole number, with commas.
func Count(n any) string { return message.NewPrinter(language.English).Sprintf("%d", n) }

// Fixed spells a number to so many decimals, with a true minus sign.
func Fixed(decimals int, x float64) string {
	return strings.Replace(strconv.FormatFloat(x, 'f', decimals, 64), "-", "−", 1)
}

// Tenth rounds a coordinate.
func Tenth(x float64) float64 { return math.Round(10*x) / 10 }

// maxText bounds one piece of an agent's text on a page.
const maxText = 40_000

// Text makes visible whatever could hide or reorder an agent's text. Markup is the template's to escape.
func Text(text string) string {
	if len(text) > maxText {
		text = strings.ToValidUTF8(text[:maxText], "") + fmt.Sprintf("… (%s more bytes are in the JSON record)", Count(len(text)-maxText))
	}
	return plain.Printable(strings.ReplaceAll(strings.TrimSpace(text), "\r\n", "\n"))
}
