package episode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"luca/agent"
	"luca/internal/version"
	"luca/record"
	"luca/world"
)

// MaxTranscript bounds the bytes of an episode's calls and results.
const MaxTranscript = 256 << 20

// MaxCalls bounds an episode's calls, since most tools are free.
func MaxCalls(budget int) int { return 2000 + 20*budget }

// Live is an episode in play. However its agent reaches it, Live alone locks
// it, ends it, decides whether it is scored, and stores it. It is an
// agent.Episode, and safe for concurrent use.
type Live struct {
	brief    *world.Brief
	withheld []string
	dice     world.Key
	done     chan struct{}

	mu      sync.Mutex
	world   world.World
	referee world.Episode // nil once ended
	record  record.Record
	contact Contact
	tally
	storing
}

// A tally sums up all of an episode's calls, even those that its record no longer holds.
type tally struct{ calls, refused, bytes, spent int }

// Start opens an episode. If its instance is skipped, the episode has already
// ended, and its record gives the reason.
func (e *Env) Start(ctx context.Context, id string, group *record.Group, seed int64, repeat int) (*Live, error) {
	key := e.Key(seed)
	l := &Live{world: e.World, brief: e.brief, withheld: e.withheld, dice: key.For("dice", int64(repeat)), done: make(chan struct{}), record: e.blank(id, group, seed, repeat)}
	err := Guard(func() (err error) {
		l.referee, err = e.Condition.Open(ctx, key)
		return err
	})
	if errors.Is(err, world.ErrSkipped) {
		l.close(record.Skipped, record.EndingSkipped, err.Error())
	} else if err != nil {
		return nil, err
	}
	return l, nil
}

// Undrawn is the record of an episode that Start could not open.
func (e *Env) Undrawn(id string, group *record.Group, seed int64, repeat int, cause error) *record.Record {
	r := e.blank(id, group, seed, repeat)
	r.Status, r.Ending, r.Detail = record.Failed, record.EndingError, cause.Error()
	return &r
}

// blank is an episode's record before its first call.
func (e *Env) blank(id string, group *record.Group, seed int64, repeat int) record.Record {
	return record.Record{
		Summary: record.Summary{
			ID: id, Group: group, Instance: e.Instance(seed), Repeat: repeat,
			Meta: record.Meta{Program: version.Version, Started: time.Now().UTC()},
		},
		Transcript: record.Transcript{Calls: []record.Call{}},
		Prompt:     e.brief.Prompt, FileContent: e.Condition.File(),
	}
}

// Fork returns a copy that goes on by itself from where the episode stands,
// with no Storage. It shares the instance, and so is cheap. A nil group is the episode's own.
func (l *Live) Fork(id string, group *record.Group) *Live {
	l.mu.Lock()
	defer l.mu.Unlock()
	fork := &Live{world: l.world, brief: l.brief, withheld: l.withheld, dice: l.dice, done: make(chan struct{}), record: l.record, tally: l.tally}
	r := &fork.record
	r.ID, r.Group, r.Calls, r.Meta.Started = id, cmp.Or(group, r.Group), slices.Clip(r.Calls), time.Now().UTC()
	if l.referee == nil {
		close(fork.done)
	} else {
		fork.referee = l.referee.Clone()
	}
	return fork
}

// Brief is what the agent is told.
func (l *Live) Brief() world.Brief { return *l.brief }

// Dice keys the agent's own random choices.
func (l *Live) Dice() world.Key { return l.dice }

// Done is closed when the episode ends.
func (l *Live) Done() <-chan struct{} { return l.done }

// Ended reports whether the episode has ended.
func (l *Live) Ended() bool {
	select {
	case <-l.done:
		return true
	default:
		return false
	}
}

// Size is the number of calls so far, and the bytes of them and their results.
func (l *Live) Size() (calls, bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.calls, l.bytes
}

// Spent is the budget that has been used.
func (l *Live) Spent() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.spent
}

// Calls are those made so far, or since Offload, with their results. They must not be modified.
func (l *Live) Calls() []record.Call {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.record.Calls)
}

// Describe replaces the agent's settings, and so the record's group, and what
// its harness added to the prompt. It reports whether the episode is still in play.
func (l *Live) Describe(agentSettings map[string]string, systemPrompt string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.referee == nil {
		return false
	}
	group := *l.record.Group
	group.AgentSettings = agentSettings
	l.record.Group, l.record.SystemPrompt = &group, systemPrompt
	return true
}

// Step passes a call to the world and records it. The arguments may be any
// bytes. A call after the end is refused, and not recorded.
//
// An error is the Storage's: the call was not played, or it ended the episode
// and the record is not yet stored. A later Step, Finish or Leave tries again.
func (l *Live) Step(tool string, arguments json.RawMessage) (agent.Reply, error) {
	call := record.Call{Tool: cleanName(tool), Arguments: CleanArguments(arguments)}
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.advance(Started); err != nil {
		return agent.Reply{}, err
	}
	if err := l.catchUp(&call); err != nil {
		return agent.Reply{}, err
	}
	reply := l.play(call)
	return reply, l.save()
}

// Call is Step for an agent, which can do nothing about a fault of storage: the
// episode then ends in error.
func (l *Live) Call(tool string, arguments json.RawMessage) agent.Reply {
	reply, err := l.Step(tool, arguments)
	if err != nil {
		l.End(err)
		return refuseAfterEnd()
	}
	return reply
}

func (l *Live) play(call record.Call) agent.Reply {
	var reply agent.Reply
	if l.referee == nil {
		reply = refuseAfterEnd()
	} else if bug := Guard(func() error { reply = l.consult(call); return nil }); bug != nil {
		l.end(bug)
		reply = refuseAfterEnd()
	}
	if l.referee == nil {
		reply.Done, reply.Ending, reply.Scores = true, l.record.Ending, l.record.Scores
	}
	return reply
}

// consult has the referee answer a call, and ends the episode if that was its last.
func (l *Live) consult(call record.Call) agent.Reply {
	var reply world.Reply
	if slices.Contains(l.withheld, call.Tool) {
		reply = world.Refuse("%s is not offered in this episode, since it does not bear on your reward", call.Tool)
	} else {
		reply = l.referee.Call(call.Tool, call.Arguments)
	}
	call.Result, call.Refused = record.Encode(reply.Result), reply.Refused()
	if reply.Read != nil {
		call.Read = record.Encode(reply.Read)
	}
	l.record.Calls, l.spent = append(l.record.Calls, call), l.referee.Spent()
	l.calls, l.bytes = l.calls+1, l.bytes+record.Size(call)
	if call.Refused {
		l.refused++
	}
	mostCalls, mostBytes := MaxCalls(l.brief.Budget), cmp.Or(l.Capacity, MaxTranscript)
	if reply.Done {
		l.end(agent.Stop{Ending: record.EndingFinished})
	} else if l.calls >= mostCalls || l.bytes >= mostBytes {
		l.end(agent.Stop{Ending: record.EndingCallLimit, Detail: fmt.Sprintf("an episode holds at most %d calls and %d MiB", mostCalls, mostBytes>>20)})
	}
	return agent.Reply{Result: reply.Result, JSON: call.Result}
}

func refuseAfterEnd() agent.Reply {
	refusal := world.Refusal{Message: "the episode has ended, and takes no more calls"}
	return agent.Reply{Result: refusal, JSON: record.Encode(refusal), Done: true}
}
