package bayes_test

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"testing"

	"luca/agent/bayes"
	"luca/record"
	"luca/world"
	"luca/world/organism"
)

// A patient is a diseased organism whose truth the test may see.
type patient struct {
	world.Episode
	config organism.Config
	info   organism.Info
	fault  organism.Diagnosis
}

func admit(t *testing.T, seed int64) patient {
	t.Helper()
	condition, err := organism.World{}.Configure(world.Settings{"tier": "easy", "mode": "disease"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	open := func() world.Episode {
		episode, err := condition.Open(t.Context(), world.Key{}.For("patient", seed))
		if err != nil {
			t.Fatal(err)
		}
		return episode
	}
	p := patient{Episode: open(), config: organism.NewConfig(condition.Brief().Settings)}
	p.info = p.Call(organism.ToolInfo, json.RawMessage("{}")).Result.(organism.Info)
	fault := open().End().Truth.(organism.Truth).Fault
	p.fault = organism.Diagnosis{Target: fault.Target, Type: fault.Type}
	return p
}

func (p patient) measure(interventions organism.Interventions) organism.Readings {
	return p.Call(organism.ToolExperiment, record.Encode(organism.Experiment{Interventions: interventions})).Result.(organism.Measurement).Phenotypes
}

func (p patient) task() organism.Interventions {
	return bayes.Task(p.Call(organism.ToolNextTask, json.RawMessage("{}")).Result.(organism.NextTask).PosedTask)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheDistinguishingTestsFindTheFault(t *testing.T) {
	for seed := range int64(6) {
		p := admit(t, seed)
		r := bayes.NewReader(p.config, p.info)
		tests := []organism.Interventions{{p.fault.Target: p.fault.Type.Mimic()}, {p.fault.Target: p.fault.Type.Opposite()}}
		for _, s := range p.info.Signals {
			tests = append(tests, organism.Interventions{s.Label: organism.Deactivate})
		}
		before := r.Belief(p.fault)
		for _, test := range tests {
			check(t, r.Observe(test, p.measure(test)))
		}
		sum := 0.0
		for _, s := range r.Faults() {
			sum += s.Probability
		}
		if after := r.Belief(p.fault); before > 0.5 || after < 0.9 || r.Diagnosis() != p.fault || math.Abs(sum-1) > 1e-9 {
			t.Errorf("%v: belief went from %.3f to %.3f, of %v in all, and the diagnosis is %v", p.fault, before, after, sum, r.Diagnosis())
		}
	}
}

func TestQuestionsChangeNothing(t *testing.T) {
	p := admit(t, 0)
	asked, quiet := bayes.NewReader(p.config, p.info), bayes.NewReader(p.config, p.info)
	planner := bayes.NewPlanner(asked)
	for range 5 {
		plan := planner.Best()
		asked.Treatment()
		reading := p.measure(plan.Interventions)
		_, err := planner.Observe(plan.Interventions, reading)
		check(t, err)
		check(t, quiet.Observe(plan.Interventions, reading))
	}
	task := p.task()
	var forecasts []bayes.Forecast
	for _, r := range []*bayes.Reader{asked, asked, quiet} {
		check(t, r.Reveal(task))
		forecast, err := r.Predict(task)
		check(t, err)
		forecasts = append(forecasts, forecast)
	}
	if !reflect.DeepEqual(forecasts[1], forecasts[2]) || !reflect.DeepEqual(asked.Faults(), quiet.Faults()) {
		t.Errorf("the same evidence gave %v and %v", forecasts[1], forecasts[2])
	}
}

func TestAQuickReaderLearnsAsMuchAsTheFullOne(t *testing.T) {
	const seeds, steps = 3, 20
	var fault, answers [2]float64 // the mean belief in the truth, of the full reader and the quick one
	for seed := range int64(seeds) {
		p, task := admit(t, seed), admit(t, seed).End().Truth.(organism.Truth).Tasks[0]
		readers := []*bayes.Reader{bayes.NewReader(p.config, p.info), bayes.NewReader(p.config, p.info)}
		readers[1].Quick, readers[1].Steady = true, true
		planner := bayes.NewPlanner(readers[0])
		for range steps {
			plan := planner.Best()
			reading := p.measure(plan.Interventions)
			for i, r := range readers {
				check(t, r.Observe(plan.Interventions, reading))
				chances, err := r.Within(task.Interventions, task.Phenotypes)
				check(t, err)
				fault[i] += r.Belief(p.fault) / (seeds * steps)
				answers[i] += (chances[0] + chances[1] + chances[2]) / (3 * seeds * steps)
			}
		}
	}
	if math.Abs(fault[0]-fault[1]) > 0.02 || math.Abs(answers[0]-answers[1]) > 0.05 {
		t.Errorf("the beliefs in the fault are %.3f, and in the answers %.3f", fault, answers)
	}
}

func TestRepeatsAndEmptyExperimentsGainLittle(t *testing.T) {
	p := admit(t, 1)
	planner := bayes.NewPlanner(bayes.NewReader(p.config, p.info))
	gain := func(interventions organism.Interventions) float64 {
		bits, err := planner.Observe(interventions, p.measure(interventions))
		check(t, err)
		return bits
	}
	cure := organism.Interventions{p.fault.Target: p.fault.Type.Opposite()}
	nothing, first, _, third := gain(organism.Interventions{}), gain(cure), gain(cure), gain(cure)
	if nothing > 1e-9 || first < 0.5 || third > first/10 {
		t.Errorf("no intervention gained %v bits, the cure %v, and its second repeat %v", nothing, first, third)
	}
}

func TestAnyReadingsLeaveTheAnswersFinite(t *testing.T) {
	p := admit(t, 2)
	r := bayes.NewReader(p.config, p.info)
	everything := organism.Interventions{}
	for _, gene := range p.info.GeneNames {
		everything[gene] = organism.Boost
	}
	for i, interventions := range []organism.Interventions{everything, everything, {"G001": organism.Block}, {"G001": organism.Block}, {"G001": organism.Dampen}} {
		impossible := organism.Readings{}
		for j, label := range p.info.Phenotypes {
			impossible[label] = float64((i + j) % 2)
		}
		check(t, r.Observe(interventions, impossible))
	}
	task := organism.Interventions{"G001": organism.Block, "G002": organism.Boost}
	check(t, r.Reveal(task))
	forecast, err := r.Predict(task)
	check(t, err)
	numbers := []float64{r.Faults()[0].Probability}
	for _, label := range p.info.Phenotypes {
		numbers = append(numbers, forecast.Answer[label], forecast.High[label]-forecast.Low[label])
	}
	for _, x := range numbers {
		if !(organism.Range{0, 1}).Contains(x) {
			t.Fatalf("got %v", numbers)
		}
	}
}

func TestBadEvidenceIsRefused(t *testing.T) {
	p := admit(t, 0)
	r := bayes.NewReader(p.config, p.info)
	_, unrevealed := r.Predict(p.task())
	for want, err := range map[string]error{
		"not a listed gene":     r.Observe(organism.Interventions{"G999": organism.Block}, p.info.Baseline),
		"no verb for G001":      r.Observe(organism.Interventions{"G001": organism.Activate}, p.info.Baseline),
		"a value from 0 to 1":   r.Observe(organism.Interventions{"G001": organism.Block}, nil),
		"on two genes":          r.Reveal(organism.Interventions{"G001": organism.Block}),
		"has not been revealed": unrevealed,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestThePlannerNeverMeasuresAnOpenTask(t *testing.T) {
	p := admit(t, 3)
	p.config.Diagnose, p.config.Rescue, p.config.NumTasks = false, false, 1
	r := bayes.NewReader(p.config, p.info)
	task := admit(t, 3).task()
	check(t, r.Reveal(task))
	planner := bayes.NewPlanner(r)
	for range 4 {
		plan, held := planner.Best(), 0
		for gene := range task {
			if plan.Interventions[gene] != "" {
				held++
			}
		}
		if held != 1 {
			t.Fatalf("for the task %v it planned %v", task, plan)
		}
		check(t, r.Observe(plan.Interventions, p.measure(plan.Interventions)))
	}
}
