package episode

import (
	"time"

	"luca/record"
)

// Storage is where an episode is kept.
type Storage struct {
	// Put stores the record of an episode that has ended, in place of an
	// unfinished one of its id. If it is nil, nothing is stored.
	Put func(*record.Record) error
	// Journal, if set, has each call before it is played. The episode then
	// outlives its process, and has an unfinished record until it ends.
	Journal Journal
	// Provisional gives an episode with no Journal an unfinished record once its agent
	// has had it for a second, so that it is counted even if the process is killed.
	Provisional bool
	// Capacity, if set, takes the place of MaxTranscript.
	Capacity int
}

// A Journal keeps the calls of episodes in play. Processes that share one share those episodes' budgets.
type Journal interface {
	// AppendCall returns an episode's calls after the first known, and in the
	// same transaction stores next, unless it is nil, after them all.
	AppendCall(id string, known int, next *record.Call) (missed []record.Call, err error)
}

// checkpointDelay is how far an unfinished record may lag. Most of a trainer's
// quick episodes end within it, and so are written only once.
const checkpointDelay = time.Second

// storing is the part of a Live that concerns its Storage.
type storing struct {
	Storage
	journaled     int  // calls of the journal that have been played
	checkpointDue bool // a timer is set
	awaitingNotes bool // from an agent that is still in Play
	stored        bool
}

// Keep gives the episode its storage, and plays the calls that the journal
// already has. Any made before this are the host's own: they are not journaled,
// and are no contact.
func (l *Live) Keep(storage Storage) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Storage, l.contact = storage, Unseen
	if err := l.catchUp(nil); err != nil {
		return err
	}
	return l.save() // in case the last process died just before it could
}

// CatchUp plays any calls that another process has put in the journal, and reports whether there were some.
func (l *Live) CatchUp() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.journaled
	return l.catchUp(nil) == nil && l.journaled > before
}

// Offload gives the calls that the episode holds to keep, and forgets them unless
// that fails. Its records then lack them, so the Storage's Put must put them back.
func (l *Live) Offload(keep func([]record.Call) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := keep(l.record.Calls)
	if err == nil {
		l.record.Calls = []record.Call{}
	}
	return err
}

// Release frees the transcript of an episode that has ended and is stored, and
// returns the record. It returns nil for any other, or if called again.
func (l *Live) Release() *record.Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.stored || l.record.Calls == nil {
		return nil
	}
	r := l.record
	l.record = record.Record{Summary: record.Summary{Status: r.Status, Ending: r.Ending, Detail: r.Detail, Scores: r.Scores}}
	return &r
}

// Stored reports whether the episode has ended, and its Storage has it.
func (l *Live) Stored() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stored
}

func (l *Live) advance(contact Contact) error {
	if l.contact == Unseen && l.Journal != nil {
		if err := l.checkpoint(); err != nil {
			return err
		}
	} else if l.contact == Unseen && l.Provisional {
		time.AfterFunc(checkpointDelay, l.lateCheckpoint)
	}
	l.contact = max(l.contact, contact)
	return nil
}

// catchUp plays the journal's calls that this process has not, and journals next after them.
func (l *Live) catchUp(next *record.Call) error {
	if l.Journal == nil || l.referee == nil {
		return nil
	}
	missed, err := l.Journal.AppendCall(l.record.ID, l.journaled, next)
	if err != nil {
		return err
	}
	for _, call := range missed {
		l.play(record.Call{Tool: cleanName(call.Tool), Arguments: CleanArguments(call.Arguments)})
		l.contact = Started
	}
	l.journaled += len(missed)
	if next != nil {
		l.journaled++
	}
	return nil
}

// save stores an episode that has ended, once. For one in play it sets a checkpoint.
func (l *Live) save() error {
	if l.referee != nil {
		if l.Journal != nil && l.contact > Unseen && !l.checkpointDue {
			l.checkpointDue = true
			time.AfterFunc(checkpointDelay, l.lateCheckpoint)
		}
		return nil
	}
	if l.stored || l.awaitingNotes {
		return nil
	}
	if l.Put != nil {
		if err := l.Put(new(l.record)); err != nil {
			return err
		}
	}
	l.stored = true
	return nil
}

func (l *Live) lateCheckpoint() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.checkpointDue = false
	_ = l.checkpoint() // a fault that lasts is reported when the episode ends
}

// Checkpoint stores an episode in play as unfinished, so that it is counted even if it is never ended.
func (l *Live) Checkpoint() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.checkpoint()
}

func (l *Live) checkpoint() error {
	if l.Put == nil || l.referee == nil {
		return nil
	}
	r := l.record
	r.Status, r.Ending, r.Detail = record.Unfinished, record.EndingUnfinished, Resumable
	if l.Journal == nil {
		r.Detail, r.Calls = "it is in play, or luca was killed during it; its calls are stored only when it ends", []record.Call{}
	}
	return l.Put(&r)
}

// Resumable is the detail of an unfinished episode that has a journal.
const Resumable = "it has not been ended, and can go on"
