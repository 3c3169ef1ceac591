package pathway

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"luca/world"
	"luca/world/portable"
	"luca/world/toolargs"
)

// episode applies the rules to one agent's calls.
type episode struct {
	*Instance
	runs           []run
	rounds, checks int
	answer         *answer
}

// A run is an experiment that has been done. It is never changed.
type run struct {
	Setup
	key    world.Key // the same for equal setups
	levels []Level   // as read, for each readable gene; unread where it was held
}

const unread Level = math.MaxUint8

// An answer is a submitted model, judged. It is never changed.
type answer struct {
	network Network
	wiring  Wiring
	scores  world.Scores
}

const modelExample = `{"rules": [{"gene": "G1", "rule": "S1 and not G2"}, {"gene": "G2", "rule": "G3"}]}`

var handlers = toolargs.Handlers[*episode]{
	ToolInfo:      toolargs.WithoutArguments((*episode).info),
	world.EndTool: toolargs.WithoutArguments((*episode).end),
	ToolRun:       {Run: (*episode).run, Example: `{"experiments": [{"on": ["S1"], "off": ["G2"]}, {"on": ["G3"], "off": []}]}`},
	ToolCheck:     {Run: (*episode).check, Example: modelExample},
	ToolSubmit:    {Run: (*episode).submit, Example: modelExample},
}

// Call answers one tool call.
func (e *episode) Call(tool string, arguments json.RawMessage) world.Reply {
	return handlers.Call(about, e, tool, arguments)
}

// Spent counts the experiments so far.
func (e *episode) Spent() int { return len(e.runs) }

// Clone returns an episode that goes on from here on its own.
func (e *episode) Clone() world.Episode {
	clone := *e
	clone.runs = slices.Clone(e.runs)
	return &clone
}

// Info is what ToolInfo gives at the start of an episode.
func (in *Instance) Info() Info {
	return Info{
		Genes: in.Genes(), Signals: in.Signals(), Readable: in.index.spell(in.Readable), Holds: in.Holds, Noise: in.Noise,
		Feedback: in.Feedback, FromFile: in.FromFile, BudgetRemaining: in.Budget, RoundsRemaining: in.Rounds,
	}
}

func (e *episode) info() world.Reply {
	info := e.Info()
	info.BudgetRemaining -= len(e.runs)
	info.RoundsRemaining -= e.rounds
	return world.Reply{Result: info}
}

func (e *episode) run(arguments toolargs.Value) (world.Reply, error) {
	items, err := readExperiments(arguments)
	left := e.Budget - len(e.runs)
	switch {
	case left == 0:
		return world.Refuse("the budget is spent, so no more experiments can be run. Call %s", ToolSubmit), nil
	case e.rounds == e.Rounds:
		return world.Refuse("every round is used, so no more experiments can be run. Call %s", ToolSubmit), nil
	case err != nil:
		return world.Reply{}, err
	case len(items) == 0:
		return world.Reply{}, errors.New("the list of experiments is empty: give at least one")
	case len(items) > left:
		return world.Refuse("that is %d experiments, and the budget has %d left. Nothing was run: send at most %[2]d", len(items), left), nil
	}
	setups, batch := make([]Setup, len(items)), NewBatch(e.NumGenes, e.NumSignals, len(items))
	for i, item := range items {
		if setups[i], err = e.readSetup(item); err != nil {
			return world.Reply{}, fmt.Errorf("nothing was run, because of item %d of experiments: %w", i+1, err)
		}
		batch.Set(i, setups[i])
	}
	exact, results := e.simulator.Run(batch), make([]Result, len(items))
	read := Plate{make([]Experiment, len(items))}
	for i, setup := range setups {
		results[i] = e.measure(setup, batch, exact, i)
		read.Experiments[i] = results[i].Set
	}
	e.rounds++
	return world.Reply{Result: Round{results, e.Budget - len(e.runs), e.Rounds - e.rounds}, Read: read}, nil
}

func (e *episode) readSetup(item toolargs.Value) (Setup, error) {
	var experiment Experiment
	if err := experiment.read(item, true); err != nil {
		return Setup{}, err
	}
	s, err := e.index.Setup(experiment)
	if held := len(s.Held(e.NumGenes)); held > e.Holds {
		err = fmt.Errorf("it holds %d genes, and the most is %d: leave out the genes that should follow their rules", held, e.Holds)
	}
	return s, err
}

// measure adds noise to experiment i of a batch, and keeps the readings. The noise depends on the
// setup and on how often it has been run, so agents that do the same see the same.
func (e *episode) measure(s Setup, batch Batch, exact Readings, i int) Result {
	r := run{s, e.key.For("noise", s.numbers()...), make([]Level, len(e.Readable))}
	repeats := 0
	for _, earlier := range e.runs {
		if earlier.key == r.key {
			repeats++
		}
	}
	noise := portable.NewStream(r.key.For("repeat", int64(repeats)))
	result := Result{Number: len(e.runs) + 1, Set: e.index.Experiment(s), On: []string{}, Cycling: []string{}}
	for j, gene := range e.Readable {
		level := exact.Level(gene, i)
		switch {
		case batch.Held[gene].Has(i):
			level = unread
		case !noise.Chance(e.Noise):
		case level == Cycling:
			level = Level(noise.Below(2))
		default:
			level = On - level
		}
		r.levels[j] = level
		switch level {
		case On:
			result.On = append(result.On, e.Names[gene])
		case Cycling:
			result.Cycling = append(result.Cycling, e.Names[gene])
		}
	}
	e.runs = append(e.runs, r)
	return result
}

func (e *episode) readNetwork(arguments toolargs.Value) (Network, error) {
	model, err := readModel(arguments)
	if err != nil {
		return Network{}, err
	}
	return e.index.Network(model)
}

func (e *episode) check(arguments toolargs.Value) (world.Reply, error) {
	model, err := e.readNetwork(arguments)
	if err != nil {
		return world.Reply{}, err
	}
	e.checks++
	return world.Reply{Result: e.compare(model), Read: model.Model()}, nil
}

// compare runs a model on the experiments so far. It reads nothing of the true network.
func (e *episode) compare(model Network) Check {
	batch := NewBatch(e.NumGenes, e.NumSignals, len(e.runs))
	for i, r := range e.runs {
		batch.Set(i, r.Setup)
	}
	predicted, check := model.Simulator().Run(batch), Check{Contradictions: []Contradiction{}}
	for j, gene := range e.Readable {
		var wrong [Cycling + 1][]int
		before := check.Contradicted
		for i, r := range e.runs {
			if r.levels[j] == unread {
				continue
			}
			check.Readings++
			if level := predicted.Level(gene, i); level != r.levels[j] {
				wrong[level] = append(wrong[level], i+1)
				check.Contradicted++
			}
		}
		if check.Contradicted > before {
			check.Contradictions = append(check.Contradictions, Contradiction{e.Names[gene], wrong[On], wrong[Off], wrong[Cycling]})
		}
	}
	check.FromNoise = math.Round(float64(float64(10*check.Readings)*e.Noise)) / 10
	return check
}

func (e *episode) submit(arguments toolargs.Value) (world.Reply, error) {
	model, err := e.readNetwork(arguments)
	if err != nil {
		return world.Reply{}, err
	}
	a := &answer{network: model, wiring: Wiring{model.Model().Rules, model.Edges()}}
	a.scores = e.score(model, a.wiring.Edges)
	e.answer = a
	reply := e.end()
	reply.Read = Model{a.wiring.Rules}
	return reply, nil
}

func (e *episode) end() world.Reply {
	return world.Reply{Result: world.Ended{Done: true, Scores: e.scores()}, Done: true}
}

func (e *episode) scores() world.Scores {
	if e.answer == nil {
		return scores(0, 0, 0)
	}
	return maps.Clone(e.answer.scores)
}

// End scores the episode and reveals the truth.
func (e *episode) End() world.Outcome {
	truth := e.Truth()
	if e.answer != nil {
		truth.Submitted = &e.answer.wiring
	}
	return world.Outcome{Scores: e.scores(), Measures: e.strategy(), Traits: map[string]string{"dynamics": e.Dynamics()}, Truth: truth}
}
