package reward

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"luca/world"
)

// A Briefer is a condition that can brief an agent for some of its scores. Any
// other keeps its whole prompt and all its tools under every reward.
type Briefer interface {
	// BriefFor has only the tools and the parts of the prompt that bear on the
	// scores. It says nothing of an overall score, or of what unspent budget is worth.
	BriefFor(scores []string) world.Brief
}

// A Revealer is a Briefer with tools that tell something of the instance at no cost.
type Revealer interface {
	Briefer
	RevealingTools() []string
}

// Withheld lists the tools whose calls are to be refused under the reward: those
// that it does not offer, and that would pay a policy which found them all the same.
func (r Reward) Withheld(condition world.Condition) []string {
	revealer, ok := condition.(Revealer)
	if !ok || r.IsZero() {
		return nil
	}
	offered := revealer.BriefFor(r.Scores()).Tools
	return slices.DeleteFunc(slices.Clone(revealer.RevealingTools()), func(name string) bool {
		return slices.ContainsFunc(offered, func(tool world.Tool) bool { return tool.Name == name })
	})
}

// Brief is what an agent is told under a reward that has passed Check.
func (r Reward) Brief(about world.About, condition world.Condition, untouched world.Scores) world.Brief {
	brief := condition.Brief()
	if r.IsZero() {
		return brief
	}
	var text strings.Builder
	if briefer, ok := condition.(Briefer); ok {
		brief = briefer.BriefFor(r.Scores())
		text.WriteString("Your reward is ")
	} else {
		text.WriteString("Whatever is said above of your score, your reward is ")
	}
	text.WriteString(r.formula() + ", where:\n")
	for _, score := range explained(about, r.Scores(), untouched) {
		fmt.Fprintf(&text, "\n- %s: %s.", score.Name, score.Help)
	}
	if r.CallCost > 0 {
		text.WriteString("\n- calls: all your tool calls, even those that take none of the budget, are refused, or end the episode.")
	}
	if r.MeasurementCost > 0 {
		text.WriteString("\n- measurements: the units of budget that you spend.")
	}
	brief.Prompt += "\n\n## Your reward\n\n" + text.String()
	return brief
}

func (r Reward) formula() string {
	var paid, charged []string
	add := func(weight float64, name string) {
		term := strings.TrimPrefix(world.FormatNumber(max(weight, -weight))+" * "+name, "1 * ")
		if weight > 0 {
			paid = append(paid, term)
		} else if weight < 0 {
			charged = append(charged, term)
		}
	}
	for _, name := range r.Scores() {
		add(r.weight(name), name)
	}
	add(-r.CallCost, "calls")
	add(-r.MeasurementCost, "measurements")
	return strings.Join(append([]string{strings.Join(paid, " + ")}, charged...), " - ")
}

var word = regexp.MustCompile(`\w+`)

// explained lists the named scores, and after them any that their help refers to.
func explained(about world.About, names []string, untouched world.Scores) (scores []world.Score) {
	for i := 0; i < len(names); i++ {
		score, _ := about.Score(names[i])
		scores = append(scores, score)
		if score.Derive == nil && score.Name != world.Composite {
			continue
		}
		for _, name := range word.FindAllString(score.Help, -1) {
			if _, has := untouched[name]; has && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return scores
}
