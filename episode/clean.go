package episode

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"luca/record"
)

const (
	// MaxArguments bounds the bytes of one call's arguments.
	MaxArguments = 4 << 20
	maxName      = 200
	// maxDepth keeps a record within the nesting that JSON readers accept.
	maxDepth = 32
)

func cleanName(tool string) string {
	return strings.ToValidUTF8(tool[:min(len(tool), maxName)], "?")
}

// CleanArguments makes JSON that a record can hold of whatever was sent. The
// world reads this and not the original, so that a replay sees what the play
// did. Cleaning twice changes nothing.
func CleanArguments(sent []byte) json.RawMessage {
	if len(sent) > MaxArguments {
		return record.Encode(fmt.Sprintf("(%d bytes, over the limit of %d MiB)", len(sent), MaxArguments>>20))
	}
	sent = bytes.TrimSpace(bytes.ToValidUTF8(sent, []byte("?")))
	if len(sent) == 0 {
		return json.RawMessage("{}")
	}
	compact := bytes.NewBuffer(make([]byte, 0, len(sent)))
	if json.Compact(compact, sent) != nil || tooDeep(sent) {
		return CleanArguments(record.Encode(string(sent)))
	}
	if sent[0] != '{' { // an export could not both mend these and keep their meaning
		return record.ValidUnicode(compact.Bytes())
	}
	return compact.Bytes()
}

func tooDeep(valid []byte) bool {
	if bytes.Count(valid, []byte("["))+bytes.Count(valid, []byte("{")) <= maxDepth {
		return false
	}
	tokens := json.NewDecoder(bytes.NewReader(valid))
	tokens.UseNumber()
	for depth := 0; depth <= maxDepth; {
		switch token, err := tokens.Token(); {
		case err != nil:
			return false
		case token == json.Delim('[') || token == json.Delim('{'):
			depth++
		case token == json.Delim(']') || token == json.Delim('}'):
			depth--
		}
	}
	return true
}
