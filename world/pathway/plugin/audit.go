package plugin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"luca/agent"
	"luca/audit"
	"luca/record"
	"luca/world"
	"luca/world/pathway"
	"luca/world/pathway/bayes"
)

var bayesAgent = agent.Builtin{Name: "bayes", Version: bayes.Version, Agent: bayes.Play}

// Reference implements audit.World.
func (World) Reference() audit.Reference {
	return audit.Reference{Agent: bayesAgent, NewAuditor: newAuditor, Caveat: "It knows only what the prompt says, but it can simulate millions of models."}
}

// An auditor gives the reader each of the agent's rounds.
type auditor struct {
	reader         *bayes.Reader
	budget, rounds int             // that remain
	informed       bool            // the agent has called get_pathway_info
	seen           map[string]bool // experiments
	blank          world.Episode   // for scoring alone
}

func newAuditor(_ world.Brief, episode world.Episode) audit.Auditor {
	info := episode.Call(pathway.ToolInfo, nil).Result.(pathway.Info)
	return &auditor{reader: bayes.NewReader(info), budget: info.BudgetRemaining, rounds: info.RoundsRemaining, seen: map[string]bool{}, blank: episode.Clone()}
}

func (a *auditor) Observe(reply world.Reply) error {
	switch result := reply.Result.(type) {
	case pathway.Info:
		a.informed = true
	case pathway.Round:
		a.budget, a.rounds = result.BudgetRemaining, result.RoundsRemaining
		for _, r := range result.Results {
			a.seen[fmt.Sprint(r.Set)] = true
		}
		return a.reader.Observe(context.Background(), result.Results)
	}
	return nil
}

// Value sets a round beside the planner's round of the same size.
func (a *auditor) Value(reply world.Reply) (*record.Step, error) {
	round, measured := reply.Result.(pathway.Round)
	if !measured {
		return nil, a.Observe(reply)
	}
	step := new(record.Step)
	plate, err := a.reader.Plan(context.Background(), len(round.Results))
	if err == nil {
		step.Best, err = a.reader.ExpectedBits(plate)
	}
	if err == nil {
		step.Gain, err = a.reader.Bits(round.Results)
	}
	if err == nil {
		err = a.Observe(reply)
	}
	if err != nil {
		return nil, err
	}
	step.Reader = new(a.Potential())
	return step, nil
}

func (a *auditor) Scores() (world.Scores, error) {
	answer, _ := a.reader.Answer()
	switch result := a.blank.Clone().Call(pathway.ToolSubmit, record.Encode(answer.Model())).Result.(type) {
	case world.Ended:
		delete(result.Scores, world.Composite) // which is the same as effects
		return result.Scores, nil
	default:
		return nil, fmt.Errorf("the reader's model was refused: %v", result)
	}
}

func (a *auditor) Novel(reply world.Reply) (world.Reply, bool) {
	round, _ := reply.Result.(pathway.Round)
	var novel []pathway.Result
	inRound := map[string]bool{}
	for _, r := range round.Results {
		name := fmt.Sprint(r.Set)
		if !a.seen[name] && !inRound[name] && len(r.Set.On)+len(r.Set.Off) > 0 {
			novel, inRound[name] = append(novel, r), true
		}
	}
	round.Results = novel
	return world.Reply{Result: round}, len(novel) > 0
}

// Potential is the score of the reader's model.
func (a *auditor) Potential() float64 {
	scores, _ := a.Scores() // its rules are far within the limits
	return scores[pathway.ScoreEffects]
}

func (a *auditor) Advise() (audit.Advice, error) {
	if !a.informed {
		return audit.Advice{Tool: pathway.ToolInfo, Arguments: []byte("{}"), Reason: "I know only the prior, so I first ask for the names and the readable genes."}, nil
	}
	belief, n := describeGuesses(a.reader.Guesses()), bayes.RoundSize(a.budget, a.rounds)
	if n == 0 {
		answer, expected := a.reader.Answer()
		return audit.Advice{
			Tool: pathway.ToolSubmit, Arguments: record.Encode(answer.Model()),
			Reason: fmt.Sprintf("%s, and I can run no more experiments, so I submit the model that I expect to score best, about %.2f.", belief, expected),
		}, nil
	}
	plate, err := a.reader.Plan(context.Background(), n)
	return audit.Advice{
		Tool: pathway.ToolRun, Arguments: record.Encode(plate),
		Reason: fmt.Sprintf("%s, so I spend %d of the %d experiments that are left where the models that fit my readings disagree most.", belief, n, a.budget),
	}, err
}

// describeGuesses counts the rules that the reader is sure of, and names the one that it is least sure of.
func describeGuesses(guesses []bayes.Guess) string {
	const sure = 0.8
	least := slices.MinFunc(guesses, func(a, b bayes.Guess) int { return cmp.Compare(a.Share, b.Share) })
	doubts := len(slices.DeleteFunc(slices.Clone(guesses), func(g bayes.Guess) bool { return g.Share >= sure }))
	if doubts == 0 {
		return "I am fairly sure of every rule"
	}
	return fmt.Sprintf("I am fairly sure of %d of the %d rules, and least sure of %s, where my best guess is %q (%.0f%%)",
		len(guesses)-doubts, len(guesses), least.Gene, least.Rule.Rule, 100*least.Share)
}
