package audit

import (
	"context"
	"sync/atomic"

	"luca/episode"
	"luca/record"
)

// A Job brings stored audits up to date, and counts what it did. It is safe for concurrent use.
type Job struct {
	Runner
	// Save stores an episode's audit, in place of any earlier one.
	Save func(id string, audit *record.Audit) error
	// Again renews even the audits that the current reference made.
	Again bool

	Audited, Kept, Unscored, Failed atomic.Int64
}

// A Failure says why one episode cannot be audited. The others still can be.
type Failure struct {
	ID  string
	Err error
}

func (f Failure) Error() string { return "cannot audit " + f.ID + ": " + f.Err.Error() }

func (f Failure) Unwrap() error { return f.Err }

// Renew audits a record if it is due, and sets and saves its Audit. It calls
// envOf only then. An error that is no Failure should end the job.
func (j *Job) Renew(ctx context.Context, r *record.Record, envOf func() (*episode.Env, error)) error {
	switch {
	case !Possible(&r.Summary):
		j.Unscored.Add(1)
		return nil
	case !Due(&r.Summary) && !j.Again:
		j.Kept.Add(1)
		return nil
	}
	var audit *record.Audit
	env, err := envOf()
	if err == nil {
		audit, err = j.Episode(ctx, env, r)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		j.Failed.Add(1)
		return Failure{r.ID, err}
	}
	r.Audit = audit
	j.Audited.Add(1)
	return j.Save(r.ID, audit)
}
