package organism

import (
	"encoding/json"

	"luca/world"
)

var (
	noArguments = json.RawMessage(`{"type":"object","properties":{}}`)

	interventionsSchema = json.RawMessage(`{"type":"object","properties":{"interventions":{"type":"array",` +
		`"description":"Applied together. An empty list measures the organism as it is.",` +
		`"items":{"type":"object","properties":{` +
		`"target":{"type":"string","description":"A gene's name or a signal's label."},` +
		`"type":{"type":"string","enum":["BLOCK","BOOST","DAMPEN","ACTIVATE","DEACTIVATE"],` +
		`"description":"BLOCK, BOOST or DAMPEN for a gene; ACTIVATE or DEACTIVATE for a signal."}},` +
		`"required":["target","type"]}}},"required":["interventions"]}`)
)

var tools = []world.Tool{{
	Name:        ToolInfo,
	Description: "List the genes, signals and phenotypes, with the resting phenotypes and your budget. Free.",
	InputSchema: noArguments,
}, {
	Name:        ToolExperiment,
	Description: "Apply interventions, let the organism settle, and take one noisy reading of its phenotypes. Costs 1.",
	InputSchema: interventionsSchema,
}, {
	Name:        ToolNextTask,
	Description: "Reveal the next pair of interventions whose outcome you must predict, or learn that none is left. Free.",
	InputSchema: noArguments,
}, {
	Name:        ToolPredict,
	Description: "Answer a revealed task with a value for every phenotype. One answer for each task. Free.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{` +
		`"task_id":{"type":"string","description":"The id that came with the task."},` +
		`"prediction":{"type":"array","description":"One entry for each phenotype.","items":{"type":"object","properties":{` +
		`"phenotype":{"type":"string","description":"The phenotype's label."},` +
		`"value":{"type":"number","description":"Its predicted value, from 0 to 1."}},` +
		`"required":["phenotype","value"]}}},"required":["task_id","prediction"]}`),
}, {
	Name:        ToolDiagnose,
	Description: "For a diseased organism: commit to what is broken, and how. Once only; it unlocks test_rescue. Free.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{` +
		`"target_name":{"type":"string","description":"The faulty gene's name or signal's label."},` +
		`"malfunction_type":{"type":"string","enum":["LOCK_HI","LOCK_LO","PERSIST"],` +
		`"description":"LOCK_HI or LOCK_LO for a gene; PERSIST for a signal."}},` +
		`"required":["target_name","malfunction_type"]}`),
}, {
	Name:        ToolRescue,
	Description: "For a diseased organism, after your diagnosis: try a treatment and take one noisy reading of its effect. Costs 1.",
	InputSchema: interventionsSchema,
}, {
	Name:        ToolHypothesis,
	Description: "Put on record, in your own words, how the organism works. Not scored. Free.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{` +
		`"text":{"type":"string","description":"Your account, with its evidence."}},"required":["text"]}`),
}, {
	Name:        ToolNetwork,
	Description: "Name the genes that each phenotype reads directly, and in which direction. Once only. Free.",
	InputSchema: json.RawMessage(`{"type":"object","properties":{` +
		`"edges":{"type":"array","description":"One entry for each gene that a phenotype reads.","items":{"type":"object","properties":{` +
		`"gene":{"type":"string","description":"The gene's name."},` +
		`"phenotype":{"type":"string","description":"The phenotype's label."},` +
		`"direction":{"type":"string","enum":["activates","inhibits"],"description":"activates if more of the gene raises the phenotype."}},` +
		`"required":["gene","phenotype","direction"]}}},"required":["edges"]}`),
}, {
	Name:        world.EndTool,
	Description: "End the episode and see your scores. Whatever is still unanswered scores 0.",
	InputSchema: noArguments,
}}
