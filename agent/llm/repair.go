package llm

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"luca/episode"
	"luca/record"
	"luca/world"
)

// The kinds of odd call that a record counts. All but the last have one
// meaning, and cost the model nothing.
const (
	MissingID        = "missing_ids"
	RepeatedID       = "repeated_ids"
	ControlTokens    = "control_tokens"
	BlankArguments   = "blank_arguments"
	ObjectArguments  = "object_arguments"
	EncodedTwice     = "encoded_twice"
	InvalidArguments = "invalid_arguments"
)

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// repair makes a call fit to be sent back to the provider, and returns what to
// pass to the world. The world alone reads the arguments, as they were sent.
func (c *conversation) repair(call *Call) (tool, arguments string, incidents []string) {
	if call.ID == "" {
		incidents = append(incidents, MissingID)
	} else if c.ids[call.ID] {
		incidents = append(incidents, RepeatedID)
	}
	for n := len(c.ids); call.ID == "" || c.ids[call.ID]; n++ {
		call.ID = fmt.Sprintf("luca%05d", n) // nine letters and digits, as the strictest templates demand
	}
	c.ids[call.ID] = true

	if name, _, found := strings.Cut(call.Name, "<|"); found && schemaOf(c.request.Tools, name) != nil {
		call.Name, incidents = name, append(incidents, ControlTokens)
	}
	tool = call.Name
	schema := schemaOf(c.request.Tools, tool)
	if schema == nil && !validName.MatchString(tool) {
		call.Name = "unknown_tool"
	}

	if call.Unquoted {
		incidents = append(incidents, ObjectArguments)
	}
	arguments, call.Arguments = strings.TrimSpace(call.Sent.String()), "{}"
	switch inner := gjson.Parse(arguments).Str; {
	case arguments == "" || arguments == "null":
		arguments, incidents = "{}", append(incidents, BlankArguments)
	case isObject(arguments):
		call.Arguments = arguments
		if quotesAContainer(arguments, schema) {
			incidents = append(incidents, EncodedTwice)
		}
	case gjson.Valid(arguments) && isObject(inner):
		call.Arguments, incidents = inner, append(incidents, EncodedTwice)
	default:
		incidents = append(incidents, InvalidArguments)
	}
	// What a provider cannot read back would have the next request rejected, and the episode left unscored.
	if episode.CleanArguments([]byte(call.Arguments))[0] != '{' {
		call.Arguments = "{}"
	}
	call.Arguments = string(record.ValidUnicode([]byte(call.Arguments)))
	return tool, arguments, incidents
}

func isObject(text string) bool { return gjson.Valid(text) && gjson.Parse(text).IsObject() }

func schemaOf(tools []world.Tool, name string) []byte {
	if i := slices.IndexFunc(tools, func(t world.Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i].InputSchema
	}
	return nil
}

// quotesAContainer reports whether a list or an object came inside a string.
func quotesAContainer(arguments string, schema []byte) (found bool) {
	gjson.Parse(arguments).ForEach(func(key, value gjson.Result) bool {
		if value.Type == gjson.String && gjson.Valid(value.Str) && gjson.Parse(value.Str).Type == gjson.JSON {
			wanted := gjson.GetBytes(schema, "properties."+gjson.Escape(key.Str)+".type").Str
			found = wanted == "array" || wanted == "object"
		}
		return !found
	})
	return found
}

var callMarkup = regexp.MustCompile(`(?i)<\W*tool.?calls?|\[TOOL_CALLS]|<function=|invoke name=|<\|python_tag|to=functions\.`)

// looksLikeCall reports whether text holds a call that the server should have parsed.
func looksLikeCall(text string, tools []world.Tool) bool {
	return callMarkup.MatchString(text) || slices.ContainsFunc(tools, func(t world.Tool) bool {
		return strings.Contains(text, t.Name+"(") || strings.Contains(text, t.Name+"{") || strings.Contains(text, t.Name+"[ARGS]") ||
			strings.Contains(text, `"`+t.Name+`"`) && strings.Contains(text, "{")
	})
}
