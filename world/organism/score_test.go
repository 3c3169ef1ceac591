package organism_test

import (
	"math"
	"testing"

	"luca/world"
	"luca/world/organism"
)

// expect holds scores to values. NaN stands for a score that must be absent.
func expect(t *testing.T, g game, want world.Scores) {
	t.Helper()
	scores := g.End().Scores
	for name, value := range want {
		if got, present := scores[name]; present == math.IsNaN(value) || math.Abs(got-value) > 1e-9 {
			t.Errorf("%s is %v (present: %v), want %v", name, got, present, value)
		}
	}
}

var absent = math.NaN()

// shifted moves one phenotype towards the middle, so that it stays within [0, 1].
func shifted(p organism.Profile, i int, by float64) organism.Profile {
	p[i] += math.Copysign(by, 0.5-p[i])
	return p
}

func TestDoingNothingScoresNothing(t *testing.T) {
	expect(t, newGame(t, "mode=disease", 0), world.Scores{
		"composite": 0, "prediction": 0, "solved": 0, "skill": 0, "rmse": absent, "diagnosis": 0, "rescue": 0, "collateral": 0, "network_f1": 0,
	})
	expect(t, newGame(t, "", 0), world.Scores{"composite": 0, "diagnosis": absent, "rescue": absent})
	for seed := range 50 {
		g := newGame(t, "rules=published mode=disease", seed)
		g.answer(g.in.Express(g.in.Rest))
		g.answer(g.in.Express(g.in.Rest))
		expect(t, g, world.Scores{"solved": 0, "skill": 0})
	}
}

func TestTheExactAnswerScoresOne(t *testing.T) {
	for seed := range 30 {
		g := newGame(t, "tier=hard", seed)
		g.answer(g.in.Tasks[0].Truth)
		g.answer(g.in.Tasks[1].Truth)
		expect(t, g, world.Scores{"composite": 1, "prediction": 1, "solved": 1, "skill": 1, "rmse": 0})
	}
}

func TestPredictionScores(t *testing.T) {
	g := newGame(t, "num_tasks=3", 5)
	g.answer(shifted(g.in.Tasks[0].Truth, 0, 0.10))
	g.answer(shifted(g.in.Tasks[1].Truth, 2, 0.11))
	var atRest [3]float64
	for i, task := range g.in.Tasks {
		for _, value := range task.Truth {
			atRest[i] += (value - 0.5) * (value - 0.5)
		}
	}
	const squares = 0.10*0.10 + 0.11*0.11
	expect(t, g, world.Scores{
		"prediction": (1 + 2./3 + 0) / 3, "solved": 1. / 3, "rmse": math.Sqrt(squares / 6),
		"skill": 1 - (squares+atRest[2])/(atRest[0]+atRest[1]+atRest[2]),
	})
}

func TestDiagnosisScores(t *testing.T) {
	for want, spoil := range map[float64]func(*organism.Diagnosis){
		1: func(*organism.Diagnosis) {},
		0.5: func(d *organism.Diagnosis) {
			d.Type = map[bool]organism.FaultType{true: organism.LockLow, false: organism.LockHigh}[d.Type == organism.LockHigh]
		},
		0: func(d *organism.Diagnosis) {
			d.Target = map[bool]string{true: "G002", false: "G001"}[d.Target == "G001"]
		},
	} {
		for seed := range 6 {
			g := newGame(t, "mode=disease tasks=diagnose,rescue", seed)
			diagnosis := g.trueDiagnosis()
			spoil(&diagnosis)
			g.do(organism.ToolDiagnose, diagnosis)
			expect(t, g, world.Scores{"diagnosis": want, "composite": want / 2, "prediction": absent})
		}
	}
}

func TestRescueScoresTheLastAttemptOrTheBest(t *testing.T) {
	for _, rules := range []string{"standard", "published"} {
		for seed := range 20 {
			g := newGame(t, "tier=hard mode=disease tasks=rescue rules="+rules, seed)
			g.do(organism.ToolRescue, g.doses())
			g.do(organism.ToolRescue, g.cure())
			g.do(organism.ToolRescue, g.doses())

			var aberrant, restored, broken float64
			for p, treated := range g.solve(g.cure()) {
				switch wasOut, isOut := math.Abs(g.in.Express(g.in.Rest)[p]-0.5) > 0.15, math.Abs(treated-0.5) > 0.15; {
				case wasOut && !isOut:
					aberrant, restored = aberrant+1, restored+1
				case wasOut:
					aberrant++
				case isOut:
					broken++
				}
			}
			want := world.Scores{"rescue": 0, "collateral": 0, "rescue_first": 0, "rescue_best": restored / aberrant}
			if rules == "published" {
				want["rescue"], want["collateral"] = restored/aberrant, broken
			}
			expect(t, g, want)
		}
	}
}

func TestNetworkScore(t *testing.T) {
	g := newGame(t, "", 6)
	var edges []organism.Edge
	for _, term := range g.in.Readout(0) {
		edge := organism.Edge{Gene: g.in.Genes[term.Gene].Name, Phenotype: g.in.Phenotypes[0].Label, Direction: "inhibits"}
		if term.Weight > 0 {
			edge.Direction = "activates"
		}
		edges = append(edges, edge, edge) // a repeat counts once
	}
	wrong := edges[0]
	wrong.Phenotype = g.in.Phenotypes[1].Label
	g.do(organism.ToolNetwork, organism.Network{Edges: append(edges, wrong)})
	expect(t, g, world.Scores{"network_f1": 2 * 4. / (5 + 12), "composite": 0})
}
