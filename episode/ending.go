package episode

import (
	"errors"
	"time"

	"luca/agent"
	"luca/record"
)

// A Fault is a reason to leave an episode unscored, under an ending of its own.
type Fault struct {
	Ending string
	Err    error
}

func (f Fault) Error() string { return f.Err.Error() }
func (f Fault) Unwrap() error { return f.Err }

// Unfinished is the reason for an episode that was left, when nobody can say whose doing that was.
func Unfinished(detail string) error { return Fault{record.EndingUnfinished, errors.New(detail)} }

// Contact is how far an episode has reached its agent.
type Contact int

// The degrees of contact, each with what becomes of an episode that is left at it.
const (
	Unseen  Contact = iota // it is dropped, since nobody played it
	Briefed                // its prompt was sent out: it is unfinished, since no agent may have seen that
	Started                // its agent has acted: it is scored, since to drop it would flatter the agent
)

// Contact is the furthest that the episode has come.
func (l *Live) Contact() Contact {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.contact
}

// Advance notes contact other than a call. An error is the Storage's.
func (l *Live) Advance(contact Contact) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.advance(contact)
}

// Finish ends the episode and stores it. The reason is what an agent's Play
// would return: the episode is scored for nil or an agent.Stop, and unscored
// otherwise. One that has already ended stays as it is. The record is the
// caller's own shallow copy, and an error is the Storage's.
func (l *Live) Finish(reason error) (*record.Record, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.finish(reason)
	return new(l.record), err
}

// End is Finish for an episode with no Storage.
func (l *Live) End(reason error) *record.Record {
	r, _ := l.Finish(reason)
	return r
}

// Leave is Finish for an episode that nobody asked to have scored. What becomes
// of it depends on its Contact.
func (l *Live) Leave(reason error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if stop, stopped := errors.AsType[agent.Stop](reason); stopped && l.contact < Started {
		reason = Unfinished(stop.Detail)
	}
	if l.referee != nil && l.contact == Unseen {
		l.Storage = Storage{}
	}
	return l.finish(reason)
}

func (l *Live) finish(reason error) error {
	_ = l.catchUp(nil) // if the journal fails, so will storing
	l.end(reason)
	return l.save()
}

func (l *Live) end(reason error) {
	if l.referee == nil {
		return
	}
	if reason == nil {
		reason = agent.Stop{Ending: record.EndingStopped}
	}
	if stop, stopped := errors.AsType[agent.Stop](reason); stopped {
		reason = Guard(l.score)
		if reason == nil {
			l.close(record.Scored, stop.Ending, stop.Detail)
			return
		}
	}
	status, fault := record.Failed, Fault{Ending: record.EndingError}
	if errors.As(reason, &fault) && fault.Ending == record.EndingUnfinished {
		status = record.Unfinished
	}
	l.close(status, fault.Ending, reason.Error())
}

func (l *Live) score() error {
	outcome, r := l.referee.End(), &l.record
	l.world.About().Derive(outcome.Scores)
	r.Scores, r.Measures, r.Traits, r.Truth = outcome.Scores, outcome.Measures, outcome.Traits, record.Encode(outcome.Truth)
	if r.Measures == nil {
		r.Measures = map[string]float64{}
	}
	r.Measures[record.RefusedCalls] = float64(l.refused)
	return nil
}

func (l *Live) close(status record.Status, ending, detail string) {
	r := &l.record
	r.Status, r.Ending, r.Detail = status, ending, detail
	r.Meta.Seconds = time.Since(r.Meta.Started).Seconds()
	l.referee = nil
	close(l.done)
}
