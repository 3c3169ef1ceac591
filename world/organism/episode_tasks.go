package organism

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"luca/world"
	"luca/world/toolargs"
)

// posed is the progress of a revealed task.
type posed struct {
	answer          *Profile
	alreadyMeasured bool
}

func taskID(i int) string { return "task_" + strconv.Itoa(i+1) }

func (e *episode) nextTask() world.Reply {
	due := len(e.revealed)
	if due == len(e.tasks) {
		next := NextTask{Done: true}
		for i, p := range e.revealed {
			if p.answer == nil {
				next.Unanswered = append(next.Unanswered, *e.show(i))
			}
		}
		return world.Reply{Result: next}
	}
	if due == 0 {
		e.spentAtFirstTask = e.Spent()
	}
	e.revealed = append(e.revealed, posed{alreadyMeasured: !e.holdOut(due)})
	return world.Reply{Result: NextTask{PosedTask: e.show(due)}}
}

// holdOut swaps a task that has been measured for a spare that has not, and
// reports whether the task that is left is unseen.
func (e *episode) holdOut(due int) bool {
	task, found := e.tasks[due], true
	others := slices.Delete(slices.Clone(e.tasks), due, due+1)
	for found && e.instrument.hasMeasured(task) {
		e.spares = e.spares.clone()
		task, found = e.spares.next(others)
	}
	if found {
		e.tasks = slices.Insert(others, due, task)
	}
	return found
}

func (e *episode) show(i int) *PosedTask {
	task := &PosedTask{taskID(i), map[string]TypedVerb{}, e.in.phenotypeLabels(), len(e.tasks) - len(e.revealed)}
	for _, dose := range e.tasks[i].Doses {
		task.Interventions[e.in.Name(dose.Target)] = TypedVerb{dose.Verb}
	}
	return task
}

func (e *episode) predict(arguments toolargs.Value) (world.Reply, error) {
	id, answer, err := e.reader.prediction(arguments)
	if err != nil {
		return world.Reply{}, err
	}
	for i := range e.revealed {
		if !strings.EqualFold(id, taskID(i)) {
			continue
		}
		if e.revealed[i].answer != nil {
			return world.Refuse("%s has its answer, which cannot be changed. Call %s for the next", taskID(i), ToolNextTask), nil
		}
		e.revealed[i].answer = &answer
		receipt := Receipt{Stored: true}
		if truth := e.tasks[i].Truth; !e.config.Rules.Sealed {
			receipt.Accuracy, receipt.TruePhenotypes = new(round(Accuracy(answer, truth))), e.in.Label(truth.rounded())
		}
		return world.Reply{Result: receipt, Read: Prediction{taskID(i), e.in.Label(answer)}}, nil
	}
	return world.Reply{}, fmt.Errorf("no task %s has been revealed: use the task_id that %s gives", toolargs.Quote(id), ToolNextTask)
}
