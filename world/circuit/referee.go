package circuit

import "luca/world"

// A Referee is an episode without the JSON. Every episode that this world opens
// is one, and its tools call these methods. An error is a refusal.
type Referee interface {
	world.Episode
	// Initial is the free reading.
	Initial() Observation
	// Allows reports whether an index into Actions can be run now.
	Allows(action int) bool
	// Run spends one measurement on an index into Actions.
	Run(action int) (Measurement, error)
	// Predict gives the answer, after which only Reveal and End may be called.
	Predict(answer Matrix) error
	// Reveal is End without the measures.
	Reveal() (world.Scores, Truth)
}

func (e *episode) Initial() Observation { return e.measure(Query{}, "initial", 0) }

func (e *episode) Allows(action int) bool {
	return e.spent < e.budget && e.runs[action] < MaxReplicates
}

func (e *episode) Run(action int) (Measurement, error) {
	if e.spent == e.budget {
		return Measurement{}, world.Refusal{Message: "the budget is spent, so nothing more can be measured. Call " + ToolPredict}
	}
	if !e.Allows(action) {
		return Measurement{}, world.Refusal{Message: actions[action].ID + " has been run twice, which is the limit. Choose another action"}
	}
	observation := e.measure(actions[action].Query, actions[action].ID, e.runs[action])
	e.runs[action]++
	e.spent++
	return Measurement{observation, e.budget - e.spent}, nil
}

func (e *episode) Predict(answer Matrix) error {
	for _, pair := range answer {
		for _, value := range pair {
			if err := checkValue(value); err != nil {
				return err
			}
		}
	}
	e.answer = &answer
	return nil
}

func (e *episode) Reveal() (world.Scores, Truth) {
	truth := Truth{e.circuit, e.circuit.Targets()}
	if e.answer == nil {
		return world.Scores{world.Composite: 0, ScoreReward: 0}, truth
	}
	reward, rmse := Score(*e.answer, truth.Targets)
	return world.Scores{world.Composite: reward, ScoreReward: reward, ScoreRMSE: rmse}, truth
}
