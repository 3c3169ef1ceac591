// Package plain keeps text from users and models harmless, and short enough to show.
package plain

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Printable escapes whatever could steer a terminal, and keeps line breaks and tabs.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

// OneLine is Printable, with each run of white space closed up to one space.
func OneLine(text string) string { return strings.Join(strings.Fields(Printable(text)), " ") }

// SpreadsheetText keeps a spreadsheet from reading text as a formula.
func SpreadsheetText(text string) string {
	text = Printable(text)
	if strings.IndexAny(strings.TrimLeft(text, " "), "=+-@\t\n") == 0 {
		return "'" + text
	}
	return text
}

// Clip cuts text to a length in runes, and marks the cut.
func Clip(text string, length int) string {
	if runes := []rune(text); len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return text
}

// Shorten puts text on one line, and cuts out its middle if it is long.
func Shorten(text string, length int) string {
	runes := []rune(OneLine(text))
	if len(runes) > length {
		runes = slices.Concat(runes[:length/2], []rune{'…'}, runes[len(runes)-length/2+1:])
	}
	return string(runes)
}
