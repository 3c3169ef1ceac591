// Package audit has a world's Bayesian reference follow an episode, call by call.
//
// On a stored episode, a Runner splits the score that the agent lost into its
// choice of experiments and its reading of them. On a live one, a Tracker gives
// a trainer step rewards and the reference's next call. A world gains all of
// this by implementing World.
package audit

import (
	"encoding/json"

	"luca/agent"
	"luca/record"
	"luca/world"
)

// World is a world that has a reference.
type World interface {
	world.World
	Reference() Reference
}

// A Reference is the agent that others are measured against, and the means to
// read their experiments as it would. Agent and NewAuditor are required.
type Reference struct {
	Agent agent.Builtin
	// NewAuditor starts to follow an episode. The episode is the auditor's own
	// copy, and takes each of the agent's calls just before Observe does. The
	// auditor may ask it for what any agent can have for free, and
	// episode.Clone().End() has the truth, which must never reach its beliefs.
	NewAuditor func(brief world.Brief, episode world.Episode) Auditor
	// Revision rises with any change to an audit that leaves the agent's play as it was.
	Revision int
	// Previous, if set, is the reference at its last revision, by which that one's audits are still checked in full.
	Previous *Reference
	// Caveat says what the reference knows that an agent may not.
	Caveat string
	// SwapsTasks says that an agent's experiments can change what it is asked. The
	// truth must then differ in nothing else between two episodes on one instance.
	SwapsTasks bool
	// CPUDependent says that two kinds of CPU may round its arithmetic differently.
	CPUDependent bool
}

// Version is that of the reference's audits.
func (r Reference) Version() int { return r.Agent.Version + r.Revision }

// at returns the reference that made the audits of a version, or nil if it is lost.
func (r *Reference) at(version int) *Reference {
	for r != nil && r.Version() != version {
		r = r.Previous
	}
	return r
}

// An Auditor holds the reference's beliefs about one episode. It may also be a
// Valuer, a Judge, a Rewarder and an Expert.
type Auditor interface {
	// Observe takes the reply to each call that was carried out, but for world.EndTool.
	Observe(world.Reply) error
	// Scores returns what the reference's answers score, from the agent's
	// experiments. Each gets a design gap and an inference gap. Nothing is
	// observed afterwards, so it may play on in its copy of the episode.
	Scores() (world.Scores, error)
}

// A Valuer puts the worth of each measurement in an audit.
type Valuer interface {
	// Value does the work of Observe, and may take the time to plan. It returns
	// nil for a reply that holds no measurement. The caller sets the step's Call.
	Value(world.Reply) (*record.Step, error)
}

// A Judge adds verdicts and failure modes to an audit.
type Judge interface {
	// Judge is given the agent's scores, and an audit that has its gaps.
	Judge(scores world.Scores, audit *record.Audit)
}

// A Rewarder gives step rewards, each of which is a change in its Potential.
// It observes only what Novel lets through, so that a repeat is paid nothing.
type Rewarder interface {
	// Novel is shown every reply. It returns it less any experiment that is empty or
	// has been run before, and false if that leaves no experiment.
	Novel(world.Reply) (world.Reply, bool)
	// Potential says how much of the truth the reference has learnt, from 0 to 1:
	// its scaled log belief in the truth, or the score of its answers. It
	// changes no belief, and is quick, so it does not plan. Whatever the agent has
	// answered for good must stay as it stood then, since learning it is of no more use.
	Potential() float64
}

// An Expert says what the reference would do next, from any state that an agent has reached.
type Expert interface {
	// Advise uses the reference's beliefs, and never the truth. Following it from
	// the start plays as Reference.Agent does. It keeps to the brief's tools, and is never refused.
	Advise() (Advice, error)
}

// Advice is a call that the reference would make.
type Advice struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"` // as the tool's schema has them
	// Reason says what the reference believes, and why it makes this call.
	Reason string `json:"reason"`
}

// ReferenceOf returns the reference of a registered world, if it has one.
func ReferenceOf(worldName string) (Reference, bool) {
	if w, err := world.Find(worldName); err == nil {
		if w, ok := w.(World); ok {
			return w.Reference(), true
		}
	}
	return Reference{}, false
}

// Caveat belongs beside every figure that comes from a world's audits.
func Caveat(worldName string) string {
	const always = "The reference is a strong approximation and no proven ceiling, so a gap can be negative."
	if reference, _ := ReferenceOf(worldName); reference.Caveat != "" {
		return always + " " + reference.Caveat
	}
	return always
}
