package episode

import (
	"slices"

	"luca/agent"
	"luca/record"
	"luca/world"
)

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
