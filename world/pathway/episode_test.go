package pathway_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"luca/record"
	"luca/world"
	"luca/world/pathway"
	"luca/world/pathway/guarantee"
	"luca/world/portable"
)

func draw(tb testing.TB, settings world.Settings, file string, seed int64) *pathway.Instance {
	tb.Helper()
	in, err := configure(tb, settings, file).Draw(tb.Context(), world.Key{}.For("seed", seed))
	if err != nil {
		tb.Fatal(err)
	}
	return in
}

func configure(tb testing.TB, settings world.Settings, file string) *pathway.Condition {
	tb.Helper()
	var data []byte
	if file != "" {
		data = []byte(file)
	}
	c, err := pathway.World{}.Configure(settings, data)
	if err != nil {
		tb.Fatal(err)
	}
	return c.(*pathway.Condition)
}

func ask[Result any](tb testing.TB, e world.Episode, tool string, arguments any) Result {
	tb.Helper()
	text, isText := arguments.(string)
	if !isText {
		text = string(record.Encode(arguments))
	}
	reply := e.Call(tool, json.RawMessage(text))
	result, ok := reply.Result.(Result)
	if !ok {
		tb.Fatalf("%s %.200s gave %+v", tool, text, reply.Result)
	}
	return result
}

func randomPlate(in *pathway.Instance, seed int64, n int) (plate pathway.Plate) {
	batch := pathway.RandomBatch(portable.NewStream(world.Key{}.For("plate", seed)), in.NumGenes, in.NumSignals, in.Holds, n)
	index := pathway.NewIndex(in.Genes(), in.Signals())
	for i := range n {
		plate.Experiments = append(plate.Experiments, index.Experiment(batch.Setup(i)))
	}
	return plate
}

// With Food, Grow and Stop chase each other. Latch stays on once Grow has been.
const oscillator = "Grow, Food & !Stop\nStop, Grow\nLatch, Latch | Grow\nRest, !Food"

var realNames = world.Settings{"vocabulary": "real"}

func TestAnExperimentReportsTheReadableGenesThatAreNotHeld(t *testing.T) {
	e := draw(t, world.Settings{"vocabulary": "real", "holds": "2"}, oscillator, 0).Open()
	round := ask[pathway.Round](t, e, pathway.ToolRun, `{"experiments":[{"on":["Food"]},{},{"on":["Grow"],"off":["Rest","Food"]}]}`)
	var got []string
	for _, r := range round.Results {
		got = append(got, fmt.Sprint(r.Number, r.Set, slices.Sorted(slices.Values(r.On)), slices.Sorted(slices.Values(r.Cycling))))
	}
	want := []string{"1 {[Food] []} [Latch] [Grow Stop]", "2 {[] []} [Rest] []", "3 {[Grow] [Rest]} [Latch Stop] []"}
	if !slices.Equal(got, want) || round.BudgetRemaining != 5 || round.RoundsRemaining != 7 {
		t.Errorf("got %q in %+v", got, round)
	}
}

func TestCallsAreReadAsModelsWriteThem(t *testing.T) {
	in := draw(t, nil, "", 0)
	for tool, spellings := range map[string][]string{
		pathway.ToolRun: {
			`{"experiments":[{"on":["S1","G2"],"off":["G3"]}]}`,
			`{"experiments":[{"off":["g3","S2"],"on":["G2"," s1","G2"]}]}`,
			`{"experiments":[{"S1":1,"G2":true,"G3":"off","S2":0}]}`,
			`{"experiments":[{"signals":{"S1":1},"holds":{"G2":1,"G3":0}}]}`,
			`{"experiments":{"on":"S1, G2","off":"G3"}}`,
			`{"experiments":"[{\"set\":{\"on\":[\"S1\",\"G2\"],\"off\":[\"G3\"]}}]"}`,
		},
		pathway.ToolCheck: {
			`{"rules":[{"gene":"G1","rule":"S1 and not G2"},{"gene":"G2","rule":"1"}]}`,
			`{"rules":{"g2":true,"G1":"S1 & !G2","G3":0}}`,
			`{"rules":"G1 = S1 && !G2\nG2: TRUE"}`,
			"{\"rules\":\"```text\\nG1 = S1 & !G2\\nG2 = 1\\n```\"}",
			`{"rules":["G1 <- S1 AND NOT G2", {"G2":1}]}`,
			`{"model":"targets, factors\r\nS1, S1\r\nG1, S1&!G2; G2, 1 # always"}`,
		},
	} {
		want := in.Open().Call(tool, json.RawMessage(spellings[0]))
		for _, arguments := range spellings {
			if got := in.Open().Call(tool, json.RawMessage(arguments)); got.Refused() || !reflect.DeepEqual(got, want) {
				t.Errorf("%s gave %+v, want %+v", arguments, got, want)
			}
		}
	}
}

func TestABadCallIsRefusedWithItsMendAndCostsNothing(t *testing.T) {
	in := draw(t, nil, "", 0)
	long := map[string]string{}
	for _, gene := range in.Genes() {
		long[gene] = strings.Repeat("G1|", 2000) + "G2"
	}
	for _, c := range [][3]string{
		{pathway.ToolRun, `{"experiments":[]}`, "give at least one"},
		{pathway.ToolRun, `{"experiments":[{},{"on":["G17"]}]}`, `item 2 of experiments: there is no gene or signal "G17": choose from S1, S2, S3, G1, G2, G3, …, G16`},
		{pathway.ToolRun, `{"experiments":[{"on":["G1"],"off":["G1"]}]}`, "G1 is both on and off"},
		{pathway.ToolRun, `{"experiments":[{"on":["G1","G2","S1"],"off":["G3","G4"]}]}`, "it holds 4 genes, and the most is 3"},
		{pathway.ToolRun, `{"experiments":[{"G1":0.5}]}`, `"G1" cannot be "0.5"`},
		{pathway.ToolRun, string(record.Encode(randomPlate(in, 0, 37))), "the budget has 36 left. Nothing was run: send at most 36"},
		{pathway.ToolSubmit, `{"rules":{"G1":"S1 and"}}`, `the rule for G1 cannot be read: at character 7`},
		{pathway.ToolSubmit, `{"rules":{"G1":"S1","g1":"S2"}}`, "G1 has two rules"},
		{pathway.ToolSubmit, `{"rules":{"S1":"G1"}}`, "S1 is a signal"},
		{pathway.ToolSubmit, `{"rules":[{"gene":"G1"}]}`, `item 1 of rules: "rule" is missing`},
		{pathway.ToolSubmit, `{"rules":"G1 = S1\nI am not sure"}`, "line 2"},
		{pathway.ToolSubmit, `{"rules":null}`, "is not a rule"},
		{pathway.ToolSubmit, string(record.Encode(map[string]any{"rules": long})), "shorten them to 25000 names"},
	} {
		e := in.Open()
		if refusal := ask[world.Refusal](t, e, c[0], c[1]); !strings.Contains(refusal.Message, c[2]) {
			t.Errorf("%.80s gave %q, want %s", c[1], refusal.Message, c[2])
		}
		if !reflect.DeepEqual(e.End(), in.Open().End()) {
			t.Errorf("%.80s changed the episode", c[1])
		}
	}
	e := draw(t, world.Settings{"rounds": "1"}, "", 0).Open()
	ask[pathway.Round](t, e, pathway.ToolRun, randomPlate(in, 0, 2))
	if refusal := ask[world.Refusal](t, e, pathway.ToolRun, randomPlate(in, 0, 1)); !strings.Contains(refusal.Message, "every round is used") {
		t.Errorf("a second round gave %q", refusal.Message)
	}
}

func TestNoiseDependsOnTheExperimentAndItsRepeatAlone(t *testing.T) {
	in := draw(t, world.Settings{"noise": "0.2", "budget": "400", "feedback": "0.25"}, "", 3)
	plate := randomPlate(in, 0, 200)
	plate.Experiments = slices.Concat(plate.Experiments, plate.Experiments)
	readings := func(e world.Episode) map[string][]string {
		bySetup := map[string][]string{}
		for _, r := range ask[pathway.Round](t, e, pathway.ToolRun, plate).Results {
			bySetup[fmt.Sprint(r.Set)] = append(bySetup[fmt.Sprint(r.Set)], fmt.Sprint(r.On, r.Cycling))
		}
		return bySetup
	}
	e := in.Open()
	forwards := readings(e)
	slices.Reverse(plate.Experiments)
	if !reflect.DeepEqual(forwards, readings(in.Open())) {
		t.Error("the order of the experiments changed their readings")
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(forwards)), func(r []string) bool { return r[0] != r[1] }) {
		t.Error("every repeat has the same noise")
	}
	check := ask[pathway.Check](t, e, pathway.ToolCheck, in.Model())
	if sd := math.Sqrt(0.8 * check.FromNoise); check.Readings < 2000 || math.Abs(float64(check.Contradicted)-check.FromNoise) > 4*sd {
		t.Errorf("the true model contradicts %d of %d readings, and noise should give %v", check.Contradicted, check.Readings, check.FromNoise)
	}
}

func TestCheckModelNamesTheContradictedReadings(t *testing.T) {
	e := draw(t, world.Settings{"vocabulary": "real", "holds": "2"}, oscillator, 0).Open()
	const model = `{"rules":"Grow, Food & !Stop\nStop, Grow\nLatch, Stop\nRest, !Food"}`
	if check := ask[pathway.Check](t, e, pathway.ToolCheck, model); check.Contradicted != 0 {
		t.Errorf("before any reading, it gave %+v", check)
	}
	ask[pathway.Round](t, e, pathway.ToolRun, `{"experiments":[{"on":["Stop"]},{"on":["Food"]},{"on":["Grow"],"off":["Stop"]},{"on":["Grow"]}]}`)
	const want = `{"readings":12,"contradicted":3,"expected_from_noise":0,"contradictions":[{"gene":"Latch","model_on":[1],"model_off":[3],"model_cycling":[2]}]}`
	if got := string(record.Encode(ask[pathway.Check](t, e, pathway.ToolCheck, model))); got != want {
		t.Errorf("got %s", got)
	}
}

// The scores are worked out again from their definitions, with the plain simulator.
func TestScoresFollowTheirDefinitions(t *testing.T) {
	settings := world.Settings{"genes": "10", "feedback": "0.3"}
	for seed := range int64(2) {
		in := draw(t, settings, "", seed)
		model := pathway.Network{Names: in.Names, Rules: slices.Clone(in.Rules)}
		copy(model.Rules, draw(t, settings, "", seed+10).Rules[:2])
		var right, either, solved, shared float64
		for i := range pathway.NumTests {
			test, control := in.Tests.Setup(i), in.Controls.Setup(i)
			truth, trueControl := guarantee.Simulate(in.Network, test), guarantee.Simulate(in.Network, control)
			own, ownControl := guarantee.Simulate(model, test), guarantee.Simulate(model, control)
			for _, gene := range in.Readable {
				if slices.Contains(test.Held(in.NumGenes), gene) || truth[gene] == trueControl[gene] && own[gene] == ownControl[gene] {
					continue
				}
				either++
				if truth[gene] == own[gene] && trueControl[gene] == ownControl[gene] {
					right++
				}
			}
			if !slices.ContainsFunc(in.Readable, func(gene int) bool { return truth[gene] != own[gene] }) {
				solved++
			}
		}
		for _, edge := range model.Edges() {
			if slices.Contains(in.Edges(), edge) {
				shared++
			}
		}
		want := world.Scores{
			world.Composite: right / either, pathway.ScoreEffects: right / either, pathway.ScoreSolved: solved / pathway.NumTests,
			pathway.ScoreWiring: 2 * shared / float64(len(model.Edges())+len(in.Edges())),
		}
		if got := ask[world.Ended](t, in.Open(), pathway.ToolSubmit, model.Model()).Scores; !maps.Equal(got, want) || right == 0 || right == either {
			t.Errorf("seed %d scores %v, want %v", seed, got, want)
		}
	}
}

func TestAHardEpisodeIsUnder25kB(t *testing.T) {
	in, brief := draw(t, world.Settings{"tier": "hard"}, "", 0), configure(t, world.Settings{"tier": "hard"}, "").Brief()
	e := in.Open()
	size := len(brief.Prompt) + len(record.Encode(brief.Tools)) + len(record.Encode(in.Info()))
	for round := range in.Rounds {
		var plate pathway.Plate
		for i := range 8 {
			genes := in.Genes()[4*round+i:]
			plate.Experiments = append(plate.Experiments, pathway.Experiment{On: slices.Concat(in.Signals(), genes[:4]), Off: genes[4:8]})
		}
		size += len(record.Encode(ask[pathway.Round](t, e, pathway.ToolRun, plate)))
	}
	size += len(record.Encode(ask[pathway.Check](t, e, pathway.ToolCheck, `{"rules":[]}`)))
	size += len(record.Encode(ask[world.Ended](t, e, pathway.ToolSubmit, in.Model())))
	t.Log(size, "bytes")
	if size >= 25000 {
		t.Errorf("it takes %d bytes", size)
	}
}
