package organism_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"luca/record"
	"luca/world"
	"luca/world/organism"
)

func TestSpellingsOfAnIntervention(t *testing.T) {
	// A reading lists TARGET=VERB. One that starts with ! is part of a refusal.
	for arguments, reading := range map[string]string{
		`{"interventions":[{"target":"G004","type":"BLOCK"}]}`:                                          "G004=BLOCK",
		`{"interventions":{"G004":{"type":"BLOCK"},"G009":{"type":"BOOST"}}}`:                           "G004=BLOCK G009=BOOST",
		`{"interventions":{"G004":"DAMPEN"}}`:                                                           "G004=DAMPEN",
		`{"interventions":{"target":"G004","type":"DAMPEN"}}`:                                           "G004=DAMPEN",
		`{"G004":{"type":"BOOST"}}`:                                                                     "G004=BOOST",
		`{"G004":"boost"}`:                                                                              "G004=BOOST",
		`{"Interventions":[{"gene":"g004 ","action":"Block"}]}`:                                         "G004=BLOCK",
		`{"interventions":"[{\"target\":\"G004\",\"type\":\"BLOCK\"}]"}`:                                "G004=BLOCK",
		`"{\"interventions\":{\"G004\":\"BLOCK\"}}"`:                                                    "G004=BLOCK",
		`{"interventions":{"G004":"BLOCK","g004":"block"}}`:                                             "G004=BLOCK",
		`{"interventions":{"$signal":"activate"}}`:                                                      "$signal=ACTIVATE",
		`{"interventions":[{"target":"$signal","type":"DEACTIVATE"},{"target":"G009","type":"BLOCK"}]}`: "$signal=DEACTIVATE G009=BLOCK",
		`{"interventions":[]}`:                                                                          "",
		`{"interventions":{}}`:                                                                          "",

		`{}`:                     "!no interventions were given",
		`{"interventions":null}`: "!is not a list",
		`{"interventions":7}`:    "!is not a list",
		`[]`:                     "!one JSON object",
		`{"interventions":[`:     "!one JSON object",
		`{"BOOST":["G004"]}`:     `!like this: {"interventions": [`,
		`{"interventions":[],"signals":["$signal"]}`:                         `!"type": "ACTIVATE"`,
		`{"interventions":[],"interventions":{"G004":"BLOCK"}}`:              "!given twice",
		`{"interventions":{"G004":"DELETE"}}`:                                "!BLOCK, BOOST or DAMPEN",
		`{"interventions":{"G004":"BLOCK","G021":"BLOCK"}}`:                  `!"G021" is not one of`,
		`{"interventions":{"G004":"BLOCK","G004":"BOOST"}}`:                  "!both BLOCK and BOOST",
		`{"interventions":{"G004":{"type":"DAMPEN","amount":0.5}}}`:          `!"amount" is not expected`,
		`{"interventions":[{"target":["G004"],"type":"BLOCK"}]}`:             "!target must be a string",
		`{"interventions":[{"target":"G004"}]}`:                              `!"type" is missing`,
		`{"interventions":[{"target":"G004","gene":"G009","type":"BLOCK"}]}`: "!given twice",
		`{"interventions":{"G004":"ACTIVATE"}}`:                              "!not a type for G004",
		`{"interventions":{"$signal":"BLOCK"}}`:                              "!a signal takes ACTIVATE",
	} {
		g := newGame(t, "", 0)
		spell := strings.NewReplacer("$signal", g.in.Signals[0].Label).Replace
		reply := g.Call(organism.ToolExperiment, json.RawMessage(spell(arguments)))
		spent := 31 - g.do(organism.ToolInfo, nil).(organism.Info).BudgetRemaining
		if words, refused := strings.CutPrefix(reading, "!"); refused {
			if refusal, _ := reply.Result.(world.Refusal); !strings.Contains(refusal.Message, words) || spent != 0 {
				t.Errorf("%s gave %v and cost %d, want a free refusal with %q", arguments, reply.Result, spent, words)
			}
			continue
		}
		read, accepted := reply.Read.(organism.Experiment)
		same := func(verb organism.Verb, want string) bool { return string(verb) == want }
		if !accepted || spent != 1 || !maps.EqualFunc(read.Interventions, settingsOf(spell(reading)), same) {
			t.Errorf("%s was read as %v and gave %v, want %s", arguments, reply.Read, reply.Result, reading)
		}
	}
}

func TestSpellingsOfAPrediction(t *testing.T) {
	for prediction, refusal := range map[string]string{
		`{"$a":0.1,"$b":0.2,"$c":1}`:      "",
		`{"$a":"0.1","$b":2e-1,"$c":1.0}`: "",
		`[{"phenotype":"$c","value":1},{"phenotype":"$b","value":0.2},{"phenotype":"$a","value":0.1}]`: "",
		`{"$a":0.1,"$b":0.2}`:                 "has no value",
		`{"$a":0.1,"$b":0.2,"$c":55}`:         "between 0 and 1",
		`{"$a":0.1,"$b":0.2,"$c":"NaN"}`:      "not a finite number",
		`{"$a":0.1,"$b":0.2,"$c":null}`:       "not a finite number",
		`{"$a":0.1,"$b":0.2,"$c":true}`:       "not a finite number",
		`{"$a":0.1,"$b":0.2,"$c":1,"$c":0}`:   "two values",
		`{"$a":0.1,"$b":0.2,"$c":1,"mood":0}`: "is not a phenotype",
		`[0.1,0.2,1]`:                         "is not an object",
	} {
		g := newGame(t, "", 0)
		labels := g.reveal().PhenotypeLabels
		spelt := strings.NewReplacer("$a", labels[0], "$b", strings.ToUpper(labels[1]), "$c", labels[2]).Replace(prediction)
		arguments := json.RawMessage(`{"task_id":"task_1","prediction":` + spelt + `}`)
		if refusal != "" {
			g.refused(organism.ToolPredict, arguments, refusal)
		} else if read, _ := g.Call(organism.ToolPredict, arguments).Read.(organism.Prediction); !maps.Equal(read.Prediction, g.in.Label(organism.Profile{0.1, 0.2, 1})) {
			t.Errorf("%s was read as %v", prediction, read)
		}
	}
}

func TestALatentGeneIsRefusedLikeAnUnknownOne(t *testing.T) {
	g := newGame(t, "tier=hard mode=disease", 0)
	listed := strings.Join(g.do(organism.ToolInfo, nil).(organism.Info).GeneNames, " ")
	latent := 0
	for _, gene := range g.in.Genes {
		if strings.Contains(listed, gene.Name) == gene.Latent {
			t.Errorf("%s: latent is %v, and the list is %s", gene.Name, gene.Latent, listed)
		}
		if !gene.Latent {
			continue
		}
		latent++
		for tool, arguments := range map[string]string{
			organism.ToolExperiment: `{"$gene":"ACTIVATE"}`,
			organism.ToolDiagnose:   `{"target_name":"$gene","malfunction_type":"LOCK_HI"}`,
			organism.ToolNetwork:    `{"edges":[{"gene":"$gene","phenotype":"x","direction":"activates"}]}`,
		} {
			answer := func(name string) string {
				reply := g.Call(tool, json.RawMessage(strings.ReplaceAll(arguments, "$gene", name)))
				return strings.ReplaceAll(string(record.Encode(reply.Result)), name, "$gene")
			}
			if hidden, unknown := answer(gene.Name), answer("G777"); hidden != unknown || !strings.Contains(hidden, "error") {
				t.Errorf("%s answers %s for a latent gene and %s for an unknown one", tool, hidden, unknown)
			}
		}
	}
	if latent != 5 {
		t.Errorf("%d latent genes, want 5", latent)
	}
}
