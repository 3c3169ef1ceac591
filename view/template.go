package view

import (
	"embed"
	"encoding/json"
	"html/template"
	"io/fs"
	"math"
	"path"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"luca/world"
)

// Shared holds the templates, styles and scripts that every view may use.
//
//go:embed *.html *.css *.js
var Shared embed.FS

// Funcs are the functions that every template may call.
var Funcs = template.FuncMap{
	"count":    func(n any) string { return humanize.Comma(reflect.ValueOf(n).Int()) },
	"fixed":    Fixed,
	"figure":   func(x float64) string { return Fixed(-1, math.Round(1e4*x)/1e4) },
	"plural":   Plural,
	"signed":   signed,
	"percent":  percent,
	"clip":     func(length int, text string) string { return Clip(text, length) },
	"words":    world.Words,
	"text":     Text,
	"sentence": sentence,
	"decode": func(encoded json.RawMessage) (value any, err error) {
		err = json.Unmarshal(encoded, &value)
		return value, err
	},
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

// sentence makes one of an error's message, in which `backticks` mark code.
func sentence(message string) template.HTML {
	parts := strings.Split(template.HTMLEscapeString(Text(strings.TrimSuffix(message, ".")+".")), "`")
	first, size := utf8.DecodeRuneInString(parts[0])
	if unicode.IsLower(first) {
		parts[0] = string(unicode.ToUpper(first)) + parts[0][size:]
	}
	for i := 1; i < len(parts)-1; i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return template.HTML(strings.Join(parts, ""))
}
