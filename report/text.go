package report

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable escapes whatever could steer a terminal, and keeps line breaks and tabs.
func Printable(text string) string {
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

// SpreadsheetText keeps a spreadsheet from reading text as a formula.
func SpreadsheetText(text string) string {
	if text = Printable(text); strings.IndexAny(strings.TrimLeft(text, " "), "=+-@\t\n") == 0 {
		return "'" + text
	}
	return text
}

// slug reduces text to lower-case letters and digits, in words joined by a separator.
func slug(text, separator string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), separator)
}
