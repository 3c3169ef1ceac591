package organism

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"luca/world"
	"luca/world/toolargs"
)

// episode applies the rules to one agent's calls.
type episode struct {
	config     Config
	in         *Instance
	reader     Reader
	instrument *Instrument
	rest       Profile
	// The tasks and the spares are shared with clones, and so are replaced and never changed.
	tasks  []Task
	spares *taskSource

	experiments []Trial
	rescues     []Trial
	revealed    []posed
	diagnosis   *Fault
	network     []link
	hasNetwork  bool

	spentAtFirstTask, spentAtDiagnosis int
}

func newEpisode(c Config, in *Instance) *episode {
	e := &episode{config: c, in: in, reader: NewReader(in.Organism), instrument: NewInstrument(c, in), rest: in.Express(in.Rest)}
	if c.Predict {
		e.tasks, e.spares = in.Tasks, in.spares
	}
	return e
}

// Clone copies the episode.
func (e *episode) Clone() world.Episode {
	clone := *e
	clone.instrument = new(*e.instrument)
	clone.instrument.runs = maps.Clone(e.instrument.runs)
	clone.experiments, clone.rescues, clone.revealed = slices.Clip(e.experiments), slices.Clip(e.rescues), slices.Clone(e.revealed)
	return &clone
}

const dosesExample = `{"interventions": [{"target": "<gene>", "type": "BLOCK"}, {"target": "<signal>", "type": "ACTIVATE"}]}`

var handlers = toolargs.Handlers[*episode]{
	ToolInfo:       toolargs.WithoutArguments((*episode).info),
	ToolNextTask:   toolargs.WithoutArguments((*episode).nextTask),
	world.EndTool:  toolargs.WithoutArguments((*episode).end),
	ToolExperiment: {Run: (*episode).experiment, Example: dosesExample},
	ToolRescue:     {Run: (*episode).rescue, Example: dosesExample},
	ToolPredict:    {Run: (*episode).predict, Example: `{"task_id": "<id>", "prediction": [{"phenotype": "<label>", "value": 0.42}, ...]}`},
	ToolDiagnose:   {Run: (*episode).diagnose, Example: `{"target_name": "<gene or signal>", "malfunction_type": "LOCK_HI"}`},
	ToolHypothesis: {Run: (*episode).hypothesis, Example: `{"text": "<your account>"}`},
	ToolNetwork:    {Run: (*episode).submitNetwork, Example: `{"edges": [{"gene": "<gene>", "phenotype": "<label>", "direction": "activates"}]}`},
}

// Call answers one tool call.
func (e *episode) Call(tool string, arguments json.RawMessage) world.Reply {
	return handlers.Call(about, e, tool, arguments)
}

// Spent counts the measurements so far.
func (e *episode) Spent() int { return len(e.experiments) + len(e.rescues) }

func (e *episode) info() world.Reply { return world.Reply{Result: e.Info()} }

func (e *episode) Info() Info {
	info := Info{
		OrganismID:  "organism", // the same for all, so that it says nothing
		GeneNames:   make([]string, 0, len(e.in.Genes)),
		Signals:     make([]SignalInfo, len(e.in.Signals)),
		Phenotypes:  e.in.phenotypeLabels(),
		Baseline:    e.in.Label(e.rest.rounded()),
		BudgetTotal: e.config.Budget, BudgetRemaining: e.config.Budget - e.Spent(),
	}
	for i := range e.in.Genes {
		if gene := &e.in.Genes[i]; !gene.Latent {
			info.GeneNames = append(info.GeneNames, gene.Name)
		}
	}
	for i, signal := range e.in.Signals {
		info.Signals[i] = SignalInfo{signal.Label, signal.Mode()}
	}
	if e.config.Disease {
		info.HealthyRanges, info.Aberrant = map[string]Range{}, []string{}
		for i, p := range e.in.Phenotypes {
			info.HealthyRanges[p.Label] = p.Healthy
			if !p.Healthy.Contains(e.rest[i]) {
				info.Aberrant = append(info.Aberrant, p.Label)
			}
		}
	}
	return info
}

// measure adds a trial of the doses to log, and replies with what present makes of it.
func (e *episode) measure(arguments toolargs.Value, log *[]Trial, present func(Measurement, Profile) any) (world.Reply, error) {
	doses, err := e.reader.doses(arguments)
	if err != nil {
		return world.Reply{}, err
	}
	trial, refusal := e.spend(doses, log)
	if refusal != nil {
		return world.Reply{Result: refusal}, nil
	}
	m := Measurement{e.in.Label(trial.Reading), Status(trial.Settled), e.config.Budget - e.Spent()}
	return world.Reply{Result: present(m, trial.Reading), Read: Experiment{e.in.Spell(doses)}}, nil
}

func (e *episode) experiment(arguments toolargs.Value) (world.Reply, error) {
	return e.measure(arguments, &e.experiments, func(m Measurement, _ Profile) any { return m })
}

func (e *episode) rescue(arguments toolargs.Value) (world.Reply, error) {
	switch {
	case !e.config.Rescue:
		return world.Refuse("this episode asks for no rescue. Use %s to measure", ToolExperiment), nil
	case e.config.Diagnose && e.diagnosis == nil:
		return world.Refuse("commit to a diagnosis with %s before you try a rescue", ToolDiagnose), nil
	}
	return e.measure(arguments, &e.rescues, func(m Measurement, reading Profile) any {
		result := RescueReading{Measurement: m, InHealthyRange: map[string]bool{}, RestoredFraction: round(e.restoredFraction(reading))}
		var healthy Profile
		for i, p := range e.in.Phenotypes {
			result.InHealthyRange[p.Label] = p.Healthy.Contains(reading[i])
			healthy[i] = float64((p.Healthy[0] + p.Healthy[1]) / 2)
		}
		result.MSEVsHealthy = round(reading.squaredError(healthy))
		return result
	})
}

func (e *episode) diagnose(arguments toolargs.Value) (world.Reply, error) {
	if refusal := e.mayDiagnose(); refusal != nil {
		return world.Reply{Result: refusal}, nil
	}
	fault, err := e.reader.diagnosis(arguments)
	if err == nil {
		err = e.Diagnose(fault)
	}
	if err != nil {
		return world.Reply{}, err
	}
	receipt := Receipt{Stored: true, Note: "Your diagnosis is final, and is scored at the end."}
	if e.config.Rescue {
		receipt.Note += " You may now call " + ToolRescue + "."
	}
	return world.Reply{Result: receipt, Read: Diagnosis{e.in.Name(fault.Target), fault.Type}}, nil
}

func (e *episode) hypothesis(arguments toolargs.Value) (world.Reply, error) {
	read, err := texts(arguments, textField)
	if err == nil && read[0] == "" {
		err = errors.New("the text is empty")
	}
	return world.Reply{Result: Receipt{Stored: true}}, err
}

func (e *episode) submitNetwork(arguments toolargs.Value) (world.Reply, error) {
	if e.hasNetwork {
		return world.Refuse("you have submitted a network, which cannot be changed"), nil
	}
	links, err := e.reader.network(arguments)
	if err != nil {
		return world.Reply{}, err
	}
	e.network, e.hasNetwork = links, true
	read := Network{make([]Edge, len(links))}
	for i, l := range links {
		read.Edges[i] = Edge{e.in.Genes[l.gene].Name, e.in.Phenotypes[l.phenotype].Label, direction(l.activates)}
	}
	return world.Reply{Result: Receipt{Stored: true}, Read: read}, nil
}

func (e *episode) end() world.Reply {
	return world.Reply{Result: world.Ended{Done: true, Scores: e.scores()}, Done: true}
}
