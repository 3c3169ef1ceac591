package fakemodel

import (
	"fmt"

	"github.com/tidwall/gjson"

	"luca/record"
	"luca/world"
	"luca/world/organism"
)

// TokensPerTurn is what each of a Scientist's replies uses.
const TokensPerTurn = 1000

// Scientist is a model of an organism's agent, a call a turn: it blocks some
// genes, answers each task with its last reading, and ends. Each reply follows
// from the conversation alone, so a lost or doubled turn would show in the record.
func Scientist(experiments int) func(*Request) Reply {
	return func(r *Request) Reply {
		n := len(r.Results)
		call := Call{ID: fmt.Sprint("call_", n), Name: organism.ToolNextTask, Arguments: "{}"}
		switch {
		case n == 0:
			call.Name = organism.ToolInfo
		case n <= experiments:
			genes := gjson.Get(r.Results[0], "gene_names").Array()
			call.Name, call.Arguments = organism.ToolExperiment, fmt.Sprintf(`{"interventions":[{"target":%s,"type":"BLOCK"}]}`, genes[n%len(genes)].Raw)
		case gjson.Get(r.Results[n-1], "done").Bool():
			call.Name = world.EndTool
		case r.Calls[n-1].Name == organism.ToolNextTask:
			call.Name, call.Arguments = organism.ToolPredict, fmt.Sprintf(`{"task_id":%s,"prediction":%s}`,
				gjson.Get(r.Results[n-1], "task_id").Raw, gjson.Get(r.Results[experiments], "phenotypes").Raw)
		}
		return Reply{
			Text: "Next, " + call.Name + ".", Reasoning: "Having seen " + record.Digest(record.Encode(r.Results)),
			Calls: []Call{call}, Input: TokensPerTurn - 100, Output: 100,
		}
	}
}
