package pathway

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"luca/world"
)

//go:embed prompt.tmpl
var promptText string

var promptTemplate = sync.OnceValue(func() *template.Template {
	count := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return fmt.Sprint(n, " ", noun)
	}
	return template.Must(template.New("prompt").Funcs(template.FuncMap{"count": count}).Parse(promptText))
})

// BriefFor keeps every tool, since all the scores rest on one model.
func (c *Condition) BriefFor([]string) world.Brief {
	brief := c.brief
	brief.Prompt = c.prompt(true)
	return brief
}

// prompt names no overall score if a named reward is to follow.
func (c Config) prompt(rewarded bool) string {
	var text strings.Builder
	if err := promptTemplate().Execute(&text, struct {
		Config
		Rewarded bool
	}{c, rewarded}); err != nil {
		panic(err) // the template is fixed, and so are the fields that it reads
	}
	return strings.TrimSpace(text.String())
}

var (
	noArguments = json.RawMessage(`{"type":"object","properties":{}}`)
	modelSchema = json.RawMessage(`{"type":"object","properties":{"rules":{"type":"array","description":"One rule for each gene.",` +
		`"items":{"type":"object","properties":{"gene":{"type":"string","description":"A gene's name."},` +
		`"rule":{"type":"string","description":"When it is on, such as: S1 and (G2 or not G3)"}},"required":["gene","rule"]}}},"required":["rules"]}`)
)

var tools = []world.Tool{{
	Name:        ToolInfo,
	Description: "List the genes, the signals and the readable genes, with your remaining budget and rounds. Free.",
	InputSchema: noArguments,
}, {
	Name:        ToolRun,
	Description: "Run a round of experiments and read their results. Costs one round, and one unit of budget for each experiment.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{"experiments":{"type":"array","description":"The experiments of this round.",` +
		`"items":{"type":"object","properties":{` +
		`"on":{"type":"array","description":"Signals to turn on, and genes to hold on.","items":{"type":"string"}},` +
		`"off":{"type":"array","description":"Genes to hold off. A signal is off unless it is turned on.","items":{"type":"string"}}},` +
		`"required":["on","off"]}}},"required":["experiments"]}`),
}, {
	Name: ToolCheck,
	Description: "Compare a model with your readings so far. For each gene, lists the experiments in which the model contradicts the reading, " +
		"under what the model gives (model_on, model_off, model_cycling). Free.",
	InputSchema: modelSchema,
}, {
	Name:        ToolSubmit,
	Description: "Submit your final model. This ends the episode and shows your scores.",
	InputSchema: modelSchema,
}, {
	Name:        world.EndTool,
	Description: "Give up without a model. The score is 0.",
	InputSchema: noArguments,
}}
