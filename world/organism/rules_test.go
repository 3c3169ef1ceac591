package organism_test

import (
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"luca/record"
	"luca/world"
	"luca/world/organism"
)

func TestPublishedRulesHoldOutOnlyTheExactCombination(t *testing.T) {
	g := newGame(t, "rules=published", 1)
	task := g.reveal()
	exact := asExperiment(task.PosedTask)
	g.refused(organism.ToolExperiment, exact, "held out as task_1")
	exact.Interventions[g.in.Signals[0].Label] = organism.Deactivate
	g.do(organism.ToolExperiment, exact)

	truth := g.in.Label(g.in.Tasks[0].Truth)
	receipt := g.do(organism.ToolPredict, organism.Prediction{TaskID: task.TaskID, Prediction: truth}).(organism.Receipt)
	if *receipt.Accuracy != 1 || !maps.EqualFunc(receipt.TruePhenotypes, truth, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }) {
		t.Errorf("the feedback is %+v, want %v", receipt, truth)
	}
}

func TestEachCommitmentIsFinal(t *testing.T) {
	g := newGame(t, "mode=disease", 2)
	g.refused(organism.ToolRescue, g.cure(), "commit to a diagnosis")
	g.do(organism.ToolDiagnose, g.trueDiagnosis())
	g.refused(organism.ToolDiagnose, g.trueDiagnosis(), "cannot be changed")
	g.do(organism.ToolNetwork, organism.Network{Edges: []organism.Edge{}})
	g.refused(organism.ToolNetwork, organism.Network{Edges: []organism.Edge{}}, "cannot be changed")
	guess := organism.Prediction{TaskID: "task_1", Prediction: g.in.Label(organism.Profile{})}
	g.refused(organism.ToolPredict, guess, "has been revealed")
	g.answer(organism.Profile{})
	g.refused(organism.ToolPredict, guess, "cannot be changed")

	second := g.reveal()
	if last := g.reveal(); !last.Done || len(last.Unanswered) != 1 || last.Unanswered[0].TaskID != second.TaskID {
		t.Errorf("with %s open, the tasks end with %+v", second.TaskID, last)
	}
}

func TestAMeasuredTaskGivesWayToASpare(t *testing.T) {
	for seed := range 20 {
		g := newGame(t, "", seed)
		original := g.doses(g.in.Tasks[0].Doses[:]...)
		g.do(organism.ToolExperiment, original)
		asked := asExperiment(g.reveal().PosedTask)
		truth := g.End().Truth.(organism.Truth).Tasks
		if maps.Equal(asked.Interventions, original.Interventions) != truth[0].AlreadyMeasured || !maps.Equal(asked.Interventions, truth[0].Interventions) {
			t.Errorf("seed %d: measured %v, asked %v, and the truth is %+v", seed, original, asked, truth[0])
		}
		if slices.Equal(slices.Sorted(maps.Keys(truth[0].Interventions)), slices.Sorted(maps.Keys(truth[1].Interventions))) {
			t.Errorf("seed %d: both tasks use one pair: %+v", seed, truth)
		}
	}
}

func TestWithNoSpareLeftTheOriginalIsFlagged(t *testing.T) {
	g := newGame(t, "genes=10 budget=1000", 0)
	for a := range organism.Target(10) {
		for b := range a {
			for verbs := range 9 {
				g.do(organism.ToolExperiment, g.doses(organism.Dose{Target: a, Verb: organism.GeneVerbs()[verbs%3]}, organism.Dose{Target: b, Verb: organism.GeneVerbs()[verbs/3]}))
			}
		}
	}
	g.reveal()
	if task := g.End().Truth.(organism.Truth).Tasks[0]; !task.AlreadyMeasured || !maps.Equal(task.Interventions, g.in.Spell(g.in.Tasks[0].Doses[:])) {
		t.Errorf("the task is %+v", task)
	}
}

func TestNoiseFollowsTheExperimentAndItsCount(t *testing.T) {
	a, b := newGame(t, "", 3), newGame(t, "stance=permit budget=50", 3)
	read := func(g game, gene organism.Target) organism.Readings {
		return g.do(organism.ToolExperiment, g.doses(organism.Dose{Target: gene, Verb: organism.Block})).(organism.Measurement).Phenotypes
	}
	read(b, 7)
	first, second := read(a, 0), read(a, 0)
	if maps.Equal(first, second) || !maps.Equal(first, read(b, 0)) || !maps.Equal(second, read(b, 0)) {
		t.Error("two agents must see the same noise, and a repeat fresh noise")
	}
}

func TestNoiseHasTheStatedSize(t *testing.T) {
	for settings, geneNoise := range map[string]float64{"genes=80": 0.005, "genes=80 rules=published": 0.01} {
		c := configure(t, settings, nil)
		in := draw(t, c, 0)
		want := 0.02 * 0.02
		for _, term := range in.Phenotypes[0].Terms {
			spread := in.Gain / 4 * term.Weight * geneNoise // the readout's slope at rest is γ/4
			want += spread * spread
		}
		bench, got := organism.NewInstrument(c.Config, in), 0.0
		for range 8000 {
			got += math.Pow(bench.Measure(nil).Reading[0]-0.5, 2) / 8000
		}
		if math.Abs(got/want-1) > 0.05 {
			t.Errorf("%s: the variance is %v, want %v", settings, got, want)
		}
	}
}

// Two agents make the same calls in any order, but one answers rightly and the
// other wrongly. If they see the same things, nothing told either its score.
func TestNoOrderOfCallsBeatsTheStandardRules(t *testing.T) {
	c := configure(t, "mode=disease tier=hard budget=6 num_tasks=3", nil)
	rapid.Check(t, func(t *rapid.T) {
		seed := rapid.IntRange(0, 1000).Draw(t, "seed")
		right, wrong := open(t, c, seed), open(t, c, seed)
		var measured, unanswered []organism.Experiment
		var ids []string
		both := func(tool string, a, b any) world.Reply {
			reply := right.Call(tool, record.Encode(a))
			if other := wrong.Call(tool, record.Encode(b)); !reflect.DeepEqual(reply.Result, other.Result) {
				t.Fatalf("%s tells a right answer from a wrong one: %+v and %+v", tool, reply.Result, other.Result)
			}
			return reply
		}
		measure := func(tool string) func(*rapid.T) {
			return func(t *rapid.T) {
				// An agent that knows the tasks, and may add an idle target.
				task := rapid.SampledFrom(right.in.Tasks).Draw(t, "task")
				e := right.doses(task.Doses[:]...)
				if rapid.Bool().Draw(t, "idle target") {
					e.Interventions[right.in.Signals[0].Label] = organism.Deactivate
				}
				if both(tool, e, e).Refused() {
					return
				}
				measured = append(measured, e)
				if len(unanswered) > 0 || len(measured) > 6 {
					t.Fatalf("measurement %d of 6 was allowed with %d tasks open", len(measured), len(unanswered))
				}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"experiment": measure(organism.ToolExperiment),
			"rescue":     measure(organism.ToolRescue),
			"info":       func(*rapid.T) { both(organism.ToolInfo, nil, nil) },
			"diagnose": func(*rapid.T) {
				innocent := right.in.Signals[(int(right.in.Fault.Target)+2)%3].Label
				both(organism.ToolDiagnose, right.trueDiagnosis(), organism.Diagnosis{Target: innocent, Type: organism.LockLow})
			},
			"reveal": func(*rapid.T) {
				if task := both(organism.ToolNextTask, nil, nil).Result.(organism.NextTask); !task.Done {
					unanswered, ids = append(unanswered, asExperiment(task.PosedTask)), append(ids, task.TaskID)
				}
			},
			"predict": func(t *rapid.T) {
				if len(ids) == 0 {
					t.Skip()
				}
				i := rapid.IntRange(0, len(ids)-1).Draw(t, "which")
				truth := right.in.Label(right.solve(unanswered[i]))
				both(organism.ToolPredict, organism.Prediction{TaskID: ids[i], Prediction: truth},
					organism.Prediction{TaskID: ids[i], Prediction: right.in.Label(organism.Profile{})})
				unanswered, ids = slices.Delete(unanswered, i, i+1), slices.Delete(ids, i, i+1)
			},
		})
	})
}

func TestAFaultTypeCanBeHeldOut(t *testing.T) {
	for _, settings := range []string{"mode=disease", "mode=disease rules=published", "mode=disease variant=backwards"} {
		all, locks := configure(t, settings, nil), configure(t, settings+" fault_types=LOCK_LO,lock_hi", nil)
		seen := map[organism.FaultType]int{}
		for seed := range 30 {
			usual, usualErr := all.Draw(t.Context(), keyOf(seed))
			in, err := locks.Draw(t.Context(), keyOf(seed))
			if errors.Is(err, world.ErrSkipped) {
				continue
			} else if err != nil {
				t.Fatal(err)
			}
			seen[in.Fault.Type]++
			if !all.Backwards && usualErr == nil && usual.Fault.Type != organism.Persist && *usual.Fault != *in.Fault {
				t.Errorf("%s, seed %d: a fault of a type that is kept went from %v to %v", settings, seed, usual.Fault, in.Fault)
			}
		}
		if seen[organism.Persist] > 0 || seen[organism.LockHigh] == 0 || seen[organism.LockLow] == 0 {
			t.Errorf("%s: drew %v", settings, seen)
		}
	}
	if !maps.Equal(configure(t, "fault_types=persist", nil).Brief().Settings, configure(t, "", nil).Brief().Settings) {
		t.Error("it makes another condition of a healthy organism")
	}
}

func TestTheTwinIsTheSameOrganismNegated(t *testing.T) {
	forward, backwards := configure(t, "tier=hard mode=disease", nil), configure(t, "tier=hard mode=disease variant=backwards", nil)
	played := 0
	for seed := range 30 {
		twin, err := backwards.Draw(t.Context(), keyOf(seed))
		if errors.Is(err, world.ErrSkipped) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		played++
		o := draw(t, forward, seed)
		opposite := func(a, b organism.Term) bool { return a.Gene == b.Gene && a.Weight == -b.Weight }
		if !slices.EqualFunc(o.Genes, twin.Genes, func(a, b organism.Gene) bool {
			return a.Bias == -b.Bias && slices.EqualFunc(a.Inputs, b.Inputs, opposite)
		}) ||
			!slices.EqualFunc(o.Phenotypes[0].Terms, twin.Phenotypes[0].Terms, opposite) || o.Signals[0].Inhibits == twin.Signals[0].Inhibits {
			t.Errorf("seed %d: the twin is not the organism negated", seed)
		}
	}
	if played == 0 || played == 30 {
		t.Errorf("%d of 30 hard twins were played, and some should be skipped", played)
	}
}

func TestRealNamesChangeNothingElse(t *testing.T) {
	invented, named := newGame(t, "genes=50", 4), newGame(t, "genes=50 vocabulary=real", 4)
	dose := organism.Dose{Target: 11, Verb: organism.Boost}
	if a, b := invented.do(organism.ToolExperiment, invented.doses(dose)), named.do(organism.ToolExperiment, named.doses(dose)); !reflect.DeepEqual(a, b) {
		t.Errorf("one experiment reads %v and %v", a, b)
	}
	names := slices.Sorted(slices.Values(named.do(organism.ToolInfo, nil).(organism.Info).GeneNames))
	if !slices.Equal(invented.in.Tasks, named.in.Tasks) || len(slices.Compact(names)) != 50 || !slices.Contains(names, "TP53") {
		t.Errorf("the tasks differ, or the names are wrong: %v", names)
	}
}
