package views

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"luca/view"
	"luca/world"
	"luca/world/organism"
)

// maxPicked is the most genes that are offered one by one. More are typed.
const maxPicked = 60

// targets are genes or signals, with the verbs that apply to them.
type targets struct {
	Kind  string
	Names []string
	Verbs []organism.Verb
	Modes map[string]string
}

// Targets lists the genes, then the signals.
func (p *page) Targets() [2]targets {
	signals := targets{"signal", nil, organism.SignalVerbs(), map[string]string{}}
	for _, signal := range p.Info.Signals {
		signals.Names, signals.Modes[signal.Label] = append(signals.Names, signal.Label), signal.Mode
	}
	return [2]targets{{"gene", p.Info.GeneNames, organism.GeneVerbs(), nil}, signals}
}

// Typed reports whether there are too many genes to pick from.
func (p *page) Typed() bool { return len(p.Info.GeneNames) > maxPicked }

// Open is the task that awaits an answer, or nil.
func (p *page) Open() *view.Prediction {
	if i := slices.IndexFunc(p.Predictions, func(task view.Prediction) bool { return task.Answer == nil }); i >= 0 {
		return &p.Predictions[i]
	}
	return nil
}

// TasksLeft counts those not yet revealed.
func (p *page) TasksLeft() int { return p.NumTasks - len(p.Predictions) }

func (p *page) move(tool string, form url.Values) (view.Move, error) {
	switch tool {
	case organism.ToolExperiment, organism.ToolRescue:
		return p.measure(tool, form)
	case organism.ToolDiagnose:
		return p.diagnose(form)
	case organism.ToolNextTask:
		barred := "its combination"
		if p.Rules.Sealed {
			barred = "anything"
		}
		return view.One(tool, nil, "You cannot measure "+barred+" until you have answered it. Reveal the task?"), nil
	case organism.ToolPredict:
		return p.predict(form)
	case organism.ToolHypothesis:
		if account(form) == "" {
			return view.Move{}, errors.New("write your account first")
		}
		return view.One(tool, map[string]string{"text": account(form)}, ""), nil
	case organism.ToolNetwork:
		network, err := p.network(form)
		if err == nil && network.Edges == nil {
			err = errors.New("name at least one gene that a phenotype reads")
		}
		return view.One(tool, network, "A network can be submitted once. Submit this one, of "+view.Plural(len(network.Edges), "edge")+"?"), err
	case world.EndTool:
		return p.end(form)
	}
	return view.One(tool, nil, ""), nil
}

func (p *page) measure(tool string, form url.Values) (view.Move, error) {
	doses := organism.Interventions{}
	var errs []error
	for _, t := range p.Targets() {
		for _, name := range t.Names {
			if verb := form.Get("dose:" + name); verb != "" {
				doses[name] = organism.Verb(verb)
			}
		}
		for _, verb := range t.Verbs {
			names, err := view.Names(form.Get("verb:"+string(verb)), t.Kind, t.Names)
			if err != nil {
				errs = append(errs, fmt.Errorf("for %s, %w", verb, err))
			}
			for _, name := range names {
				if other, given := doses[name]; given {
					return view.Move{}, fmt.Errorf("%s is given both %s and %s: choose one", name, other, verb)
				}
				doses[name] = verb
			}
		}
	}
	if errs == nil && len(doses) == 0 {
		return view.Move{}, errors.New("pick at least one intervention first")
	}
	move := view.One(tool, organism.Experiment{Interventions: doses}, "")
	switch treating, treated := tool == organism.ToolRescue, p.treatments != nil; {
	case treating && treated && !p.Rules.BestRescue:
		move.Confirm = "Only your last treatment is scored, so " + p.spell(doses) + " replaces the one before. Try it?"
	case !treating && !treated && p.Rescue && p.Left() == 1:
		move.Confirm = "This is your last measurement, and a treatment needs one. Spend it on an experiment?"
	}
	return move, errors.Join(errs...)
}

// diagnose refuses a fault that cannot exist, which the world would take as final.
func (p *page) diagnose(form url.Values) (view.Move, error) {
	all, kind := p.Targets(), organism.FaultType(form.Get("type"))
	names, err := view.Names(form.Get("target"), "gene or signal", slices.Concat(all[0].Names, all[1].Names))
	if err != nil {
		return view.Move{}, err
	} else if len(names) != 1 {
		return view.Move{}, errors.New("name the one gene or signal that is broken")
	}
	state := "on"
	switch isSignal := slices.Contains(all[1].Names, names[0]); {
	case isSignal && kind != organism.Persist:
		return view.Move{}, fmt.Errorf("the signal %s is no gene: choose “signal stuck on”", names[0])
	case !isSignal && kind == organism.Persist:
		return view.Move{}, fmt.Errorf("the gene %s is no signal: choose “gene stuck on” or “gene stuck off”", names[0])
	case kind == organism.LockLow:
		state = "off"
	}
	confirm := fmt.Sprintf("Commit to %s stuck %s (%s)? A diagnosis is final, and you will not learn whether it is right until the end.", names[0], state, kind)
	return view.One(organism.ToolDiagnose, organism.Diagnosis{Target: names[0], Type: kind}, confirm), nil
}

func (p *page) predict(form url.Values) (view.Move, error) {
	answer := organism.Prediction{TaskID: form.Get("task"), Prediction: organism.Readings{}}
	var said []string
	for _, label := range p.Info.Phenotypes {
		value, err := view.Number(form.Get("value:"+label), label, 0, 1)
		if err != nil {
			return view.Move{}, err
		}
		answer.Prediction[label], said = value, append(said, label+" "+view.Fixed(-1, value))
	}
	return view.One(organism.ToolPredict, answer, "Answer "+strings.Join(said, ", ")+"? An answer cannot be changed."), nil
}

func account(form url.Values) string {
	return strings.TrimSpace(strings.ReplaceAll(form.Get("text"), "\r\n", "\n"))
}

func (p *page) network(form url.Values) (network organism.Network, err error) {
	for _, label := range p.Info.Phenotypes {
		for _, direction := range []string{organism.Activates, organism.Inhibits} {
			genes, unread := view.Names(form.Get(direction+":"+label), "gene", p.Info.GeneNames)
			if unread != nil {
				err = errors.Join(err, fmt.Errorf("in the network, for %s, %w", label, unread))
			}
			for _, gene := range genes {
				network.Edges = append(network.Edges, organism.Edge{Gene: gene, Phenotype: label, Direction: direction})
			}
		}
	}
	return network, err
}

// end first sends an account or a network that has been typed and not sent.
func (p *page) end(form url.Values) (move view.Move, err error) {
	var sent, undone []string
	if text := account(form); text != "" && text != p.Hypothesis {
		move.Calls, sent = append(move.Calls, view.Call{Tool: organism.ToolHypothesis, Arguments: map[string]string{"text": text}}), append(sent, "account")
	}
	network, err := p.network(form)
	if network.Edges != nil && !p.HasNetwork {
		move.Calls, sent = append(move.Calls, view.Call{Tool: organism.ToolNetwork, Arguments: network}), append(sent, "network")
	}
	if p.Diagnose && p.Diagnosis == nil {
		undone = append(undone, "the diagnosis")
	}
	if p.Rescue && p.treatments == nil {
		undone = append(undone, "the rescue")
	}
	if p.Predict && (p.TasksLeft() > 0 || p.Open() != nil) {
		undone = append(undone, "each unanswered task")
	}
	if undone != nil {
		move.Confirm = "This leaves " + strings.Join(undone, " and ") + " at a score of 0. "
	}
	if sent != nil {
		move.Confirm += "Your " + strings.Join(sent, " and ") + " will be submitted first. "
	}
	move.Calls, move.Confirm = append(move.Calls, view.Call{Tool: world.EndTool}), move.Confirm+"End the episode and see the truth?"
	return move, err
}
