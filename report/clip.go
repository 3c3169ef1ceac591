package report

// Clip cuts text to a length in runes, and marks the cut.
func Clip(text string, length int) string {
	if runes := []rune(text); len(runes) > length {
		return string(runes[:length-1]) + "…"
	}
	return text
}
