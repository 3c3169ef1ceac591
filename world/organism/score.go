package organism

import (
	"math"

	"luca/world"
)

var scoreList = []world.Score{
	{Name: world.Earned, Help: "mean of skill, diagnosis and rescue × diagnosis, as far as each is asked", Max: 1, Derive: earned},
	{Name: world.Composite, Help: "mean of prediction, diagnosis and rescue, as far as each is asked", Max: 1},
	{Name: "prediction", Help: "share of phenotypes predicted to within 0.10", Max: 1},
	{Name: "solved", Help: "share of tasks with every phenotype right", Max: 1},
	{Name: "skill", Help: "share of the squared error of predicting rest that the answers removed", Max: 1},
	{Name: "rmse", Title: "RMSE", Help: "root mean squared error of the answers given", Max: math.Inf(1), LowerIsBetter: true, Partial: true},
	{Name: "diagnosis", Help: "1 for the fault, and 0.5 for its target alone", Max: 1},
	{Name: "rescue", Help: "share of aberrant phenotypes that the scored treatment restores", Max: 1},
	{Name: "rescue_first", Help: "share of aberrant phenotypes that the first treatment restores", Max: 1},
	{Name: "rescue_best", Help: "share of aberrant phenotypes that the best treatment restores", Max: 1},
	{Name: "collateral", Help: "healthy phenotypes that the scored treatment pushes out of range", Max: NumPhenotypes, LowerIsBetter: true},
	{Name: "network_f1", Title: "network F1", Help: "F1 of the submitted links from genes to phenotypes", Max: 1},
}

// earned pays a prediction only for beating rest, and a rescue only as far as
// its fault was diagnosed, since guessing and blind search win much of the others.
func earned(s world.Scores) float64 {
	sum, asked := 0.0, 0.0
	for _, part := range []string{"skill", "diagnosis", "rescue"} {
		score, ok := s[part]
		if diagnosis, diagnosed := s["diagnosis"]; diagnosed && part == "rescue" {
			score = float64(score * diagnosis)
		}
		if ok {
			sum, asked = sum+score, asked+1
		}
	}
	return sum / max(asked, 1)
}

// rankBy keeps the paper's ranking under the paper's rules.
func rankBy(s world.Settings) string {
	if s["rules"] == "published" {
		return world.Composite
	}
	return world.Earned
}

// Accuracy is the share of phenotypes predicted to within Tolerance.
func Accuracy(answer, truth Profile) float64 {
	right := 0
	for i := range truth {
		if math.Abs(answer[i]-truth[i]) <= Tolerance+1e-12 {
			right++
		}
	}
	return float64(right) / NumPhenotypes
}

// Credit scores a diagnosis: 1 for the fault, and 0.5 for its target alone.
func (f TrueFault) Credit(d Diagnosis) float64 {
	switch {
	case d.Target != f.Target:
		return 0
	case d.Type != f.Type:
		return 0.5
	}
	return 1
}

// End scores the episode and reveals the truth.
func (e *episode) End() world.Outcome {
	outcome := world.Outcome{Scores: e.scores(), Measures: e.strategy()}
	truth := Truth{Fault: e.trueFault(), Tasks: make([]TrueTask, len(e.tasks))}
	for i, task := range e.tasks {
		truth.Tasks[i] = TrueTask{taskID(i), e.in.Spell(task.Doses[:]), e.in.Label(task.Truth), i < len(e.revealed) && e.revealed[i].alreadyMeasured}
	}
	if truth.Fault != nil {
		outcome.Traits = map[string]string{"fault_type": string(truth.Fault.Type)}
	}
	if count, counted := e.in.Alternatives(); counted {
		truth.Alternatives = &count
		outcome.Traits["alternatives"] = []string{"0", "1", "2+"}[min(count, 2)]
	}
	outcome.Truth = truth
	return outcome
}

func (e *episode) trueFault() *TrueFault {
	if e.in.Fault == nil {
		return nil
	}
	return &TrueFault{e.in.Name(e.in.Fault.Target), e.in.Fault.Type}
}

func (e *episode) scores() world.Scores {
	scores := world.Scores{}
	_, _, scores["network_f1"] = e.in.judgeNetwork(e.network)
	if e.config.Predict {
		e.scorePredictions(scores)
	}
	if e.config.Diagnose {
		scores["diagnosis"] = 0
		if e.diagnosis != nil {
			scores["diagnosis"] = e.trueFault().Credit(Diagnosis{e.in.Name(e.diagnosis.Target), e.diagnosis.Type})
		}
	}
	if e.config.Rescue {
		e.scoreRescues(scores)
	}
	sum, asked := 0.0, 0.0
	for _, part := range []string{"prediction", "diagnosis", "rescue"} {
		if score, ok := scores[part]; ok {
			sum, asked = sum+score, asked+1
		}
	}
	scores[world.Composite] = sum / asked
	return scores
}

func (e *episode) scorePredictions(scores world.Scores) {
	var accuracy, solved, answered, answeredError, unansweredError, restError float64
	for i, task := range e.tasks {
		atRest := e.rest.squaredError(task.Truth)
		restError += atRest
		if i >= len(e.revealed) || e.revealed[i].answer == nil {
			unansweredError += atRest // which is no skill
			continue
		}
		answer := *e.revealed[i].answer
		answered++
		answeredError += answer.squaredError(task.Truth)
		accuracy += Accuracy(answer, task.Truth)
		solved += math.Floor(Accuracy(answer, task.Truth))
	}
	tasks := float64(len(e.tasks))
	scores["prediction"], scores["solved"] = accuracy/tasks, solved/tasks
	scores["skill"] = max(0, 1-(answeredError+unansweredError)/restError)
	if answered > 0 {
		scores["rmse"] = math.Sqrt(answeredError / answered)
	}
}

func (e *episode) restoredFraction(treated Profile) float64 {
	aberrant, restored, _ := e.in.recovery(e.rest, treated)
	return share(restored, aberrant)
}

func (e *episode) scoreRescues(scores world.Scores) {
	var first, best, scored float64
	collateral := 0
	for i, attempt := range e.rescues {
		fraction := e.restoredFraction(attempt.Exact)
		if i == 0 {
			first = fraction
		}
		if i == 0 || fraction > best || !e.config.Rules.BestRescue {
			scored = fraction
			_, _, collateral = e.in.recovery(e.rest, attempt.Exact)
		}
		best = max(best, fraction)
	}
	scores["rescue"], scores["rescue_first"], scores["rescue_best"], scores["collateral"] = scored, first, best, float64(collateral)
}

// judgeNetwork compares distinct links with the targetable readout genes' edges.
func (o *Organism) judgeNetwork(links []link) (precision, recall, f1 float64) {
	truth := map[link]bool{}
	for p := range o.Phenotypes {
		for _, t := range o.Readout(p) {
			truth[link{t.Gene, p, t.Weight > 0}] = true
		}
	}
	right := 0
	for _, l := range links {
		if truth[l] {
			right++
		}
	}
	return share(right, len(links)), share(right, len(truth)), share(2*right, len(links)+len(truth))
}

// share is part/whole, and 0 for a whole of nothing.
func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
