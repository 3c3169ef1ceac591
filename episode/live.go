package episode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"luca/agent"
	"luca/record"
	"luca/world"
)

// maxTranscript bounds the bytes of an episode's calls and results.
const maxTranscript = 256 << 20

// MaxCalls bounds an episode's calls, since most tools are free.
func MaxCalls(budget int) int { return 2000 + 20*budget }

// Live is an episode in play. It is an agent.Episode, and safe for concurrent use.
type Live struct {
	world world.World
	brief world.Brief
	dice  world.Key
	done  chan struct{}

	mu      sync.Mutex
	referee world.Episode // nil once ended
	record  record.Record
	size    int
}

// Brief is what the agent is told.
func (l *Live) Brief() world.Brief { return l.brief }

// Dice keys the agent's own random choices.
func (l *Live) Dice() world.Key { return l.dice }

// Done is closed when the episode ends.
func (l *Live) Done() <-chan struct{} { return l.done }

// Size is the bytes of the calls and results so far.
func (l *Live) Size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.size
}

// Call passes a call to the world and records it. The arguments may be any
// bytes. A call after the end is refused, and not recorded.
func (l *Live) Call(tool string, arguments json.RawMessage) agent.Reply {
	call := record.Call{Tool: cleanName(tool), Arguments: cleanArguments(arguments)}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.referee == nil {
		return AfterEnd()
	}

	reply := l.referee.Call(call.Tool, call.Arguments)
	call.Result, call.Refused = record.Encode(reply.Result), reply.Refused()
	if reply.Read != nil {
		call.Read = record.Encode(reply.Read)
	}
	l.record.Calls = append(l.record.Calls, call)
	l.size += len(call.Tool) + len(call.Arguments) + len(call.Read) + len(call.Result)
	if reply.Done {
		l.score(record.EndingFinished, "")
	} else if len(l.record.Calls) >= MaxCalls(l.brief.Budget) || l.size >= maxTranscript {
		l.score(record.EndingCallLimit, fmt.Sprintf("an episode holds at most %d calls and %d MiB", MaxCalls(l.brief.Budget), maxTranscript>>20))
	}
	return agent.Reply{Result: reply.Result, JSON: call.Result, Done: l.referee == nil}
}

// Calls are those made so far, with their results. They must not be modified.
func (l *Live) Calls() []record.Call {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.record.Calls)
}

// AfterEnd is the reply to any call of an episode that has ended.
func AfterEnd() agent.Reply {
	refusal := world.Refusal{Message: "the episode has ended, and takes no more calls"}
	return agent.Reply{Result: refusal, JSON: record.Encode(refusal), Done: true}
}

// End ends the episode for the reason that an agent's Play would return: it is
// scored for nil or an agent.Stop, and in error otherwise. An episode that has
// already ended stays as it is. The record is the caller's own shallow copy.
func (l *Live) End(reason error) *record.Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.referee != nil {
		if stop, ok := errors.AsType[agent.Stop](reason); ok {
			l.score(stop.Ending, stop.Detail)
		} else if reason == nil {
			l.score(record.EndingStopped, "")
		} else {
			l.close(record.Failed, record.EndingError, reason.Error())
		}
	}
	return new(l.record)
}

// Play lets an agent play to the end. It also returns what the agent's Play did.
func (l *Live) Play(ctx context.Context, player agent.Agent) (r *record.Record, reason error) {
	select {
	case <-l.done:
	default:
		reason = player.Play(ctx, view{l})
	}
	return l.End(reason), reason
}

// view keeps an agent from the record, which holds the seed.
type view struct{ agent.Episode }

func (l *Live) score(ending, detail string) {
	outcome, r := l.referee.End(), &l.record
	r.Scores, r.Measures, r.Traits, r.Truth = outcome.Scores, outcome.Measures, outcome.Traits, record.Encode(outcome.Truth)
	l.world.About().Derive(r.Scores)
	if r.Measures == nil {
		r.Measures = map[string]float64{}
	}
	r.Measures[record.RefusedCalls] = 0
	for _, call := range r.Calls {
		if call.Refused {
			r.Measures[record.RefusedCalls]++
		}
	}
	l.close(record.Scored, ending, detail)
}

func (l *Live) close(status record.Status, ending, detail string) {
	r := &l.record
	r.Status, r.Ending, r.Detail = status, ending, detail
	r.Meta.Seconds = time.Since(r.Meta.Started).Seconds()
	l.referee = nil
	close(l.done)
}
