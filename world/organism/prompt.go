package organism

import (
	_ "embed"
	"strings"
	"text/template"
)

//go:embed prompt.tmpl
var promptText string

var promptTemplate = template.Must(template.New("prompt").Parse(promptText))

// A prompt is what the template is filled from.
type prompt struct {
	Config
	Rewarded bool // a named reward follows it, in place of the overall score
	Network  bool // that reward pays for a network
}

func (p prompt) String() string {
	var text strings.Builder
	if err := promptTemplate.Execute(&text, p); err != nil {
		panic(err) // the template and its data are both ours
	}
	return strings.TrimSpace(text.String())
}
