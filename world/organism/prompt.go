package organism

import (
	_ "embed"
	"strings"
	"text/template"
)

//go:embed prompt.tmpl
var promptText string

var promptTemplate = template.Must(template.New("prompt").Parse(promptText))

func (c Config) prompt() string {
	var text strings.Builder
	if err := promptTemplate.Execute(&text, c); err != nil {
		panic(err) // the template and its data are both ours
	}
	return strings.TrimSpace(text.String())
}
