// Package reward defines what a trainer pays a policy, and tells the policy so.
//
// A reward is a weighted sum of an episode's scores, less a cost for each call
// and each measurement. It changes what an agent is told and offered, and never
// the instance: the same experiments give the same results under any reward.
package reward

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"luca/world"
)

// Setting is the one of a record's agent settings that holds a named reward.
const Setting = "reward"

// The names of the costs, in a reward's text.
const (
	CallCost        = "call_cost"
	MeasurementCost = "measurement_cost"
)

// maxWeight keeps any sum of rewards finite.
const maxWeight = 1e6

// A Reward says what an episode pays. The zero Reward is the default: it pays
// world.Earned, and leaves the world's own prompt and tools as they are.
// Its JSON is stored with a resumable episode.
type Reward struct {
	Weights         map[string]float64 `json:"Weights"`         // by score; none stands for world.Earned alone
	CallCost        float64            `json:"CallCost"`        // of each tool call, even one that is refused or ends the episode
	MeasurementCost float64            `json:"MeasurementCost"` // of each unit of budget
}

// Parse reads a score's name, or a list such as "diagnosis=1, skill=0.5, call_cost=0.01".
// An empty text is the default reward.
func Parse(text string) (Reward, error) {
	var r Reward
	if strings.TrimSpace(text) == "" {
		return r, nil
	}
	terms := map[string]float64{}
	for term := range strings.SplitSeq(text, ",") {
		name, number, weighted := strings.Cut(term, "=")
		if !weighted {
			number = "1"
		}
		name = strings.ToLower(strings.TrimSpace(name))
		weight, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		isCost := name == CallCost || name == MeasurementCost
		if _, twice := terms[name]; twice {
			return r, fmt.Errorf("the reward gives %.40q twice", name)
		} else if isCost && (err != nil || !weighted || !(weight >= 0 && weight <= maxWeight)) {
			return r, fmt.Errorf("%s must be a number from 0 to %g, which is taken off the reward", name, maxWeight)
		} else if err != nil || name == "" || !(math.Abs(weight) <= maxWeight) {
			return r, fmt.Errorf("cannot read %.40q in the reward: give a score's name, or weights such as %s=1,%s=0.01", term, world.Earned, CallCost)
		}
		terms[name] = weight
	}
	r = Reward{terms, terms[CallCost], terms[MeasurementCost]}
	delete(terms, CallCost)
	delete(terms, MeasurementCost)
	if len(terms) > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(terms)), func(weight float64) bool { return weight > 0 }) {
		return Reward{}, errors.New("a reward needs a score with a weight above 0, or doing nothing would pay best")
	}
	maps.DeleteFunc(terms, func(_ string, weight float64) bool { return weight == 0 })
	return r, nil
}

// IsZero reports whether r is the default reward.
func (r Reward) IsZero() bool {
	return len(r.Weights) == 0 && r.CallCost == 0 && r.MeasurementCost == 0
}

// Scores names, in order, the scores that are paid.
func (r Reward) Scores() []string {
	if len(r.Weights) == 0 {
		return []string{world.Earned}
	}
	return slices.Sorted(maps.Keys(r.Weights))
}

func (r Reward) weight(score string) float64 {
	if len(r.Weights) == 0 {
		return 1
	}
	return r.Weights[score]
}

// String is the reward's one spelling, which Parse reads.
func (r Reward) String() string {
	if r.IsZero() {
		return ""
	}
	var terms []string
	for _, name := range r.Scores() {
		terms = append(terms, strings.TrimSuffix(name+"="+world.FormatNumber(r.weight(name)), "=1"))
	}
	if r.CallCost != 0 {
		terms = append(terms, CallCost+"="+world.FormatNumber(r.CallCost))
	}
	if r.MeasurementCost != 0 {
		terms = append(terms, MeasurementCost+"="+world.FormatNumber(r.MeasurementCost))
	}
	return strings.Join(terms, ",")
}

// Pay is the reward of an episode. With no scores, it is the costs so far.
func (r Reward) Pay(scores world.Scores, calls, measurements int) (sum float64) {
	for _, name := range r.Scores() {
		sum += float64(r.weight(name) * scores[name])
	}
	return sum - float64(r.CallCost*float64(calls)) - float64(r.MeasurementCost*float64(measurements))
}

// Check fails unless the reward pays more for what is better, by scores that
// every episode has. Those are the ones that an untouched episode has.
func (r Reward) Check(about world.About, untouched world.Scores) error {
	var choices []string
	for _, score := range about.Scores {
		if _, has := untouched[score.Name]; has && score.Rewardable() {
			choices = append(choices, score.Name)
		}
	}
	for _, name := range r.Scores() {
		score, _ := about.Score(name)
		_, has := untouched[name]
		var problem string
		switch paid := r.weight(name) > 0; {
		case !has || score.Partial:
			problem = "not every episode with these settings has the score %.40q"
		case paid && score.LowerIsBetter:
			problem = "more of %q is worse, so it can only have a weight below 0"
		case !paid && !score.LowerIsBetter:
			problem = "more of %q is better, so it cannot have a weight below 0"
		default:
			continue
		}
		return fmt.Errorf("%s: choose a reward from %s", fmt.Sprintf(problem, name), strings.Join(choices, ", "))
	}
	return nil
}
