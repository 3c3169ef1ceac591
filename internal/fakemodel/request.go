package fakemodel

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// History is the conversation, in the API's own form.
func (r *Request) History() gjson.Result {
	if r.API == Responses {
		return r.Body.Get("input")
	}
	return r.Body.Get("messages")
}

// MaxOutput is the request's limit on output.
func (r *Request) MaxOutput() int {
	return int(r.Body.Get("[max_tokens,max_output_tokens,max_completion_tokens].0").Int())
}

// Session is what tells an episode's requests from others', where the API has such a thing.
func (r *Request) Session() string { return r.Body.Get("[session_id,prompt_cache_key].0").Str }

// read gathers the calls and results, and checks what providers check.
func (r *Request) read() (err error) {
	if !gjson.Valid(r.Body.Raw) {
		return errors.New("it is not JSON")
	}
	err = r.checkFields()
	fail := func(broken bool, format string, args ...any) {
		if broken && err == nil {
			err = fmt.Errorf(format, args...)
		}
	}
	call := func(id, name, arguments string) {
		fail(id == "" || slices.ContainsFunc(r.Calls, func(c Call) bool { return c.ID == id }), "the id %q is empty or repeated", id)
		fail(!validName.MatchString(name), "%q is no name for a tool", name)
		fail(!gjson.Valid(arguments) || !gjson.Parse(arguments).IsObject(), "the arguments %q are not an object", arguments)
		r.Calls = append(r.Calls, Call{id, name, arguments})
	}
	result := func(id, content string) {
		fail(len(r.Results) >= len(r.Calls) || r.Calls[len(r.Results)].ID != id, "the result for %q is out of order", id)
		r.Results = append(r.Results, content)
	}
	answered := func() { fail(len(r.Results) != len(r.Calls), "a call has no result") }

	previous := "system"
	for _, message := range r.History().Array() {
		role, content, calls := message.Get("role").Str, message.Get("content"), message.Get("tool_calls")
		// As the strictest chat templates demand.
		fail(role == "user" && previous != "system" && previous != "assistant" && r.API != Responses, "unexpected role 'user' after role '%s'", previous)
		fail(role == "system" && previous != "system", "a system message is not the first")
		previous = role
		switch kind := message.Get("type").Str; {
		case kind == "function_call":
			call(message.Get("call_id").Str, message.Get("name").Str, message.Get("arguments").Str)
		case kind == "function_call_output":
			result(message.Get("call_id").Str, message.Get("output").Str)
		case kind == "reasoning":
			fail(message.Get("encrypted_content").Str != sign(message.Get("summary.0.text").Str), "reasoning was altered")
		case role == "tool":
			result(message.Get("tool_call_id").Str, content.Str)
		case r.API == Messages && content.IsArray():
			fail(len(content.Array()) == 0, "a message is empty")
			if role == "assistant" {
				answered()
			}
			for _, block := range content.Array() {
				switch block.Get("type").Str {
				case "text":
					fail(strings.TrimSpace(block.Get("text").Str) == "", "a text block is empty")
				case "thinking":
					fail(block.Get("signature").Str != sign(block.Get("thinking").Str), "thinking was altered")
				case "tool_use":
					call(block.Get("id").Str, block.Get("name").Str, block.Get("input").Raw)
				case "tool_result":
					result(block.Get("tool_use_id").Str, block.Get("content").Str)
				}
			}
		default:
			answered()
			fail(role == "", "a message has no role")
			fail(content.String() == "" && !calls.Exists() || calls.Exists() && len(calls.Array()) == 0, "a message or its list of calls is empty")
			for _, c := range calls.Array() {
				fail(c.Get("type").Str != "function", "a call has no type")
				call(c.Get("id").Str, c.Get("function.name").Str, c.Get("function.arguments").Str)
			}
		}
	}
	answered()
	return err
}

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
