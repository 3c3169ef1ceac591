package studyfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"luca/agent/llm"
	"luca/internal/study"
	"luca/world"
)

// PromptFile is the key, and the flag, that reads a system prompt from a file.
var PromptFile = llm.Option{
	Play: true, Setting: world.Setting{Name: "system_prompt_file", Help: "a `file` that holds the system prompt"},
	Text: func(path string) (string, error) {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		content, err := io.ReadAll(io.LimitReader(file, maxFile))
		if err != nil {
			return "", err
		}
		text, err := asText(content)
		if len(content) == maxFile {
			err = errors.New("it is too long for a system prompt")
		} else if err == nil && strings.TrimSpace(text) == "" {
			err = errors.New("it is empty")
		} else if err == nil {
			text, err = llm.SystemPrompt.Canonical(text)
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
		return text, nil
	},
}

// ModelOptions lists the keys and flags that SetOption takes.
var ModelOptions = append(slices.Clone(llm.Options), PromptFile)

// SetOption checks the values that a file or a flag gives one of a model's options.
func SetOption(spec *study.AgentSpec, option llm.Option, texts []string) error {
	var values []string
	for _, text := range texts {
		value, err := option.Canonical(boolean(option.Setting, text))
		if err != nil {
			return err
		}
		if !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	name := option.Name
	if name == PromptFile.Name {
		name = llm.SystemPrompt.Name
	}
	if len(values) > 1 && !option.Play {
		return fmt.Errorf("%s takes one value, since it does not affect play", name)
	} else if spec.Options[name] != nil {
		return errors.New("give system_prompt or system_prompt_file, not both")
	}
	if spec.Options == nil {
		spec.Options = world.Grid{}
	}
	spec.Options[name] = values
	return nil
}

// SplitList reads a comma list, for an option whose own values hold no comma.
func SplitList(option llm.Option, text string) []string {
	if option.Text != nil || !option.Play {
		return []string{text}
	}
	return strings.Split(text, ",")
}

// readOption reads one of a model's options, or a list of its values.
func readOption(spec *study.AgentSpec, option llm.Option) func(node) error {
	return func(n node) error {
		var texts []string
		err := each(func(item node) error {
			switch {
			case item.kind == mapping && option.Name == "extra":
				texts = append(texts, llm.JSON(item.value()))
			case item.kind == mapping, item.kind == list:
				return item.errorf("%s needs a value here, or a list of values; text that holds a colon needs quotes", option.Name)
			case option.Choices != nil:
				texts = append(texts, SplitList(option, item.text)...)
			default:
				texts = append(texts, item.text)
			}
			return nil
		})(n)
		if err != nil {
			return err
		} else if err := SetOption(spec, option, texts); err != nil {
			return n.errorf("%w", err)
		}
		return nil
	}
}
