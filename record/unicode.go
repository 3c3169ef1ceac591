package record

import (
	"bytes"
	"regexp"
)

// escapes matches, in order of preference, an escaped backslash, a surrogate pair, and half of one.
var escapes = regexp.MustCompile(`\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u[dD][89a-fA-F]..`)

// ValidUnicode replaces each half of a surrogate pair in a JSON text with
// U+FFFD. JSON allows them, and many of its readers stop at one.
func ValidUnicode(text []byte) []byte {
	if !bytes.Contains(text, []byte(`\ud`)) && !bytes.Contains(text, []byte(`\uD`)) {
		return text
	}
	return escapes.ReplaceAllFunc(text, func(escape []byte) []byte {
		if len(escape) == len(`\ud83e`) {
			return []byte(`\ufffd`)
		}
		return escape
	})
}

// portable is a call in valid Unicode that still replays to its result. A
// refusal may quote a half pair as it was sent; a world reads an object the same
// from within a string, where that is mere text.
func (c Call) portable() Call {
	valid := ValidUnicode(c.Arguments)
	if c.Refused && !bytes.Equal(valid, c.Arguments) && valid[0] == '{' {
		valid = Encode(string(c.Arguments))
	}
	c.Arguments = valid
	return c
}
