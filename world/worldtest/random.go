package worldtest

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"luca/agent"
	"luca/record"
	"luca/world"
	"luca/world/portable"
)

// A randomPlayer plays any world at random, from its schemas and the words that it has been shown.
type randomPlayer struct {
	dice  *portable.Stream
	words []string
}

var (
	// word finds names, labels and ids, and passes over a result's keys.
	word    = regexp.MustCompile(`"([\w-]+)"[^:]`)
	rubbish = []string{``, `null`, `[]`, `7`, `"text"`, `{"a":`, `{"a":{"b":[1e999]}}`, "\xff\x00{", `{"":""}`, `{"a":"\ud800"}`}
)

func (m *randomPlayer) play(episode agent.Episode, calls int) {
	m.dice, m.words = portable.NewStream(episode.Dice()), []string{"nonsense"}
	tools := slices.DeleteFunc(slices.Clone(episode.Brief().Tools), func(t world.Tool) bool { return t.Name == world.EndTool })
	for range calls {
		tool := pick(m, tools)
		arguments := record.Encode(m.invent(gjson.ParseBytes(tool.InputSchema)))
		switch m.dice.Below(20) {
		case 0:
			arguments = json.RawMessage(pick(m, rubbish))
		case 1:
			arguments = arguments[:m.dice.Below(len(arguments))]
		case 2:
			tool.Name = pick(m, rubbish)
		}
		reply := episode.Call(tool.Name, arguments)
		for _, match := range word.FindAllSubmatch(reply.JSON, 40) {
			if !slices.Contains(m.words, string(match[1])) {
				m.words = append(m.words, string(match[1]))
			}
		}
	}
}

func pick[T any](m *randomPlayer, from []T) T { return from[m.dice.Below(len(from))] }

func (m *randomPlayer) invent(schema gjson.Result) any {
	switch schema.Get("type").Str {
	case "object":
		object := map[string]any{}
		schema.Get("properties").ForEach(func(name, property gjson.Result) bool {
			object[name.Str] = m.invent(property)
			return true
		})
		return object
	case "array":
		list := make([]any, pick(m, []int{0, 1, 1, 1, 2, 3}))
		for i := range list {
			list[i] = m.invent(schema.Get("items"))
		}
		return list
	case "integer":
		return m.dice.Below(20)
	case "number":
		return m.dice.Float()
	}
	if choices := schema.Get("enum").Array(); len(choices) > 0 {
		return pick(m, choices).Str
	}
	return pick(m, m.words)
}
