package program

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

// kept is how many bytes of a program's output are kept at each end.
const kept = 32 << 10

// secrets are values that must not reach a record.
type secrets []string

var secretName = regexp.MustCompile(`(?i)(KEY|TOKEN|SECRET|PASSWORD)$`)

// isOurs reports whether a variable is one that no agent may inherit.
func isOurs(name string) bool {
	return strings.EqualFold(name, "LUCA_SECRET") || strings.EqualFold(name, "LUCA_TOKEN")
}

// findSecrets leaves out others' short values, which are placeholders such as "none".
func findSecrets(environment []string) (found secrets) {
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		value = strings.TrimSpace(value)
		if isOurs(name) && value != "" || secretName.MatchString(name) && len(value) >= 8 {
			found = append(found, value)
		}
	}
	return found
}

// unmistakable are the secrets too long to occur in an honest call's arguments.
func (s secrets) unmistakable() secrets {
	return slices.DeleteFunc(slices.Clone(s), func(secret string) bool { return len(secret) < 20 })
}

// Redact removes the values of our environment's keys, tokens and secrets from a text.
func Redact(text string) string { return findSecrets(os.Environ()).redact(text) }

func (s secrets) redact(text string) string { return s.redactPart([]byte(text), 0, len(text)) }

// redactPart redacts text[from:to], and with it any piece of a secret that lies across a cut.
func (s secrets) redactPart(text []byte, from, to int) string {
	var hidden []bool
	for _, secret := range s {
		for at := 0; ; at++ {
			next := bytes.Index(text[at:], []byte(secret))
			if next < 0 {
				break
			}
			at += next
			if hidden == nil {
				hidden = make([]bool, len(text))
			}
			for i := range len(secret) {
				hidden[at+i] = true
			}
		}
	}
	if hidden == nil {
		return string(text[from:to])
	}
	var part strings.Builder
	for i := from; i < to; i++ {
		if !hidden[i] {
			part.WriteByte(text[i])
		} else if i == from || !hidden[i-1] {
			part.WriteString("[redacted]")
		}
	}
	return part.String()
}

// output keeps the two ends of what is written to it, each with a margin in
// which a secret that crosses the cut can still be recognised.
type output struct {
	secrets    secrets
	room       int
	head, tail []byte
	total      int64
}

func newOutput(s secrets) *output {
	o := &output{secrets: s, room: kept}
	for _, secret := range s {
		o.room = max(o.room, kept+len(secret))
	}
	return o
}

func (o *output) Write(text []byte) (int, error) {
	o.total += int64(len(text))
	first := min(len(text), o.room-len(o.head))
	o.head, o.tail = append(o.head, text[:first]...), append(o.tail, text[first:]...)
	if len(o.tail) > 4*o.room {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-o.room:]...)
	}
	return len(text), nil
}

func (o *output) String() string {
	var text string
	if o.total <= int64(2*o.room) {
		text = o.secrets.redact(string(o.head) + string(o.tail))
	} else {
		text = fmt.Sprintf("%s\n[%d bytes left out]\n%s", o.secrets.redactPart(o.head, 0, kept), o.total-2*kept,
			o.secrets.redactPart(o.tail, len(o.tail)-kept, len(o.tail)))
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
