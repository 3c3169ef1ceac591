package llm

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"luca/record"
	"luca/world"
)

// An Option is one of a model's settings. Flags and study files are built from these.
type Option struct {
	world.Setting
	// Play marks an option that affects play, and so is part of an episode's identity.
	Play bool
	// Text checks a value that is neither a number nor a choice.
	Text func(string) (string, error)
}

// SystemPrompt is the option that adds to a model's instructions.
var SystemPrompt = Option{Play: true, Setting: world.Setting{Name: "system_prompt", Help: "text to add to a model's instructions, after the world's prompt"}, Text: checkPrompt}

// Options lists every option.
var Options = []Option{
	{Play: true, Setting: world.Setting{Name: "reasoning_effort", Help: "how hard a model thinks", Choices: []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}}},
	SystemPrompt,
	{Play: true, Setting: world.Setting{Name: "tools", Help: "a tool to give a model beside the world's", Default: "none", Choices: []string{"none", PythonTool}}},
	{Play: true, Setting: world.Setting{Name: "python_seconds", Help: "CPU time for one call of the python tool (default 30)", Default: "30", Min: 1, Max: 3600, Whole: true}},
	{Play: true, Setting: world.Setting{Name: "temperature", Help: "sampling temperature (default: the provider's)", Max: 2}},
	{Play: true, Setting: whole("max_turns", "replies in an episode (default: 50 + 3 × budget)", 1, 1e6)},
	{Play: true, Setting: whole("max_output_tokens", "tokens in one reply (default: 32,000 to 64,000, by the budget)", 16, 1e7)},
	{Play: true, Setting: whole("max_episode_tokens", "tokens in an episode, input and output (default: no limit)", 1, 1e12)},
	{Play: true, Setting: whole("nudges", "reminders to a model that stops before the end (default: 3 + budget / 100)", 0, 1000)},
	{Play: true, Setting: world.Setting{Name: "extra", Help: "a JSON object of further fields for each request"}, Text: checkExtra},
	{Play: true, Setting: world.Setting{Name: "allow_truncation", Help: "play on when the server seems to shorten the conversation", Default: "false", Choices: []string{"false", "true"}}},
	{Play: true, Setting: world.Setting{Name: "score_text_calls", Help: "score an episode in which the model wrote its calls only as text", Default: "false", Choices: []string{"false", "true"}}},
	{Setting: world.Setting{Name: "price_input", Help: "US dollars for a million input tokens", Max: 1e6}},
	{Setting: world.Setting{Name: "price_output", Help: "US dollars for a million output tokens", Max: 1e6}},
	{Setting: world.Setting{Name: "price_cache_read", Help: "the same for tokens read from the cache (default: as input)", Max: 1e6}},
	{Setting: world.Setting{Name: "price_cache_write", Help: "the same for tokens written to the cache (default: 1.25 × input)", Max: 1e6}},
	{Setting: whole("price_long_from", "input tokens above which a request has the long-context prices (default: by the model, or 200,000)", leastLongContext, 1e9)},
	{Setting: world.Setting{Name: "price_long_input", Help: "the price of input in such a request (default: by the model, or 2 × input)", Max: 1e6}},
	{Setting: world.Setting{Name: "price_long_output", Help: "the price of output in such a request (default: by the model, or 1.5 × output)", Max: 1e6}},
	{Setting: whole("retries", "further tries of a request that fails (default 8)", 0, 1000)},
	{Setting: world.Setting{Name: "retry_wait", Help: "seconds before the first retry, doubling up to 30 (default 0.25)", Min: 0.001, Max: 30}},
	{Setting: world.Setting{Name: "request_timeout", Help: "seconds that one request may take (default: 1 for every 4 of max_output_tokens, and at least 1800)", Min: 0.01, Max: 86400}},
	{Setting: world.Setting{Name: "endpoint", Help: "use NAME_BASE_URL and NAME_API_KEY in place of the provider's variables"}, Text: checkEndpoint},
}

func whole(name, help string, least, most float64) world.Setting {
	return world.Setting{Name: name, Help: help, Min: least, Max: most, Whole: true}
}

// Unset is the value that stands for an option's not being given, so that a list can compare with and without it.
const Unset = "default"

// Canonical checks a value and returns its one spelling.
func (o Option) Canonical(value string) (string, error) {
	value = strings.TrimSpace(value)
	switch {
	case o.Play && strings.EqualFold(value, Unset), o.Play && o.Text != nil && (value == "" || strings.EqualFold(value, "none")):
		return Unset, nil
	case o.Text != nil:
		return o.Text(value)
	}
	return o.Setting.Canonical(value)
}

// InIdentity is how a canonical value appears among a record's agent settings.
// A long prompt is its first words and a digest, which fits a table's cell.
func (o Option) InIdentity(value string) string {
	if o.Name != SystemPrompt.Name || len(value) <= 32 && !strings.Contains(value, "\n") {
		return value
	}
	return fmt.Sprintf("%.16s…%.12s", strings.Join(strings.Fields(value), " "), record.Digest([]byte(value)))
}

const maxPrompt = 100_000

func checkPrompt(text string) (string, error) {
	if len(text) > maxPrompt || !utf8.ValidString(text) {
		return "", errors.New("system_prompt must be UTF-8 text of at most 100,000 bytes")
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}

var endpointName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)

func checkEndpoint(value string) (string, error) {
	if !endpointName.MatchString(value) {
		return "", errors.New("endpoint must be a name such as GPU2, whose address is then read from GPU2_BASE_URL")
	}
	return strings.ToUpper(value), nil
}

// ownFields are those that the loop must control for models to be treated alike.
var ownFields = []string{
	"model", "messages", "input", "system", "instructions", "tools", "stream", "n",
	"max_tokens", "max_output_tokens", "max_completion_tokens", "previous_response_id", "conversation",
}

func checkExtra(value string) (string, error) {
	fields, ok := decodeObject(value)
	if !ok {
		return "", errors.New(`extra must be a JSON object, such as {"top_p": 0.9}`)
	}
	for _, name := range ownFields {
		if _, set := fields[name]; set {
			return "", fmt.Errorf("extra cannot set %s: LUCA sets it, and the option max_output_tokens bounds a reply", name)
		}
	}
	return JSON(fields), nil
}

func decodeObject(text string) (fields map[string]any, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	ok = json.Valid([]byte(text)) && decoder.Decode(&fields) == nil && fields != nil
	return fields, ok
}

// Settings holds the options that were given, by name.
type Settings map[string]string

// Combinations multiplies out lists of options' values.
func Combinations(lists world.Grid) ([]Settings, error) {
	var about world.About
	for _, option := range Options {
		about.Settings = append(about.Settings, option.Setting)
	}
	combinations, err := lists.Combinations(about, false)
	all := make([]Settings, len(combinations))
	for i, settings := range combinations {
		all[i] = Settings(settings)
	}
	return all, err
}

// Canonical checks the settings and returns them in their one spelling.
func (s Settings) Canonical() (Settings, error) {
	canonical := Settings{}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		i := slices.IndexFunc(Options, func(o Option) bool { return o.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("a model has no option %.40q", name)
		}
		value, err := Options[i].Canonical(s[name])
		if err != nil {
			return nil, err
		}
		if value != Options[i].Default && value != Unset {
			canonical[name] = value
		}
	}
	if !canonical.UsesPython() {
		delete(canonical, "python_seconds")
	}
	return canonical, canonical.checkPrices()
}

func (s Settings) number(name string, otherwise float64) float64 {
	if n, err := strconv.ParseFloat(s[name], 64); err == nil {
		return n
	}
	return otherwise
}
