package study

import (
	"cmp"
	"context"
	"io"
	"iter"
	"sync"

	"luca/internal/store"
	"luca/record"
)

// An Observer follows a run. It is called from many goroutines at once.
type Observer interface {
	// Ended is called with each episode that was played, and with nil for one that was already stored.
	Ended(*record.Summary)
	// Spent is called with the study's total so far, at the start and after each paid turn.
	Spent(record.Usage)
	// Warn may be called many times with one kind of trouble.
	Warn(agent, kind, message string)
}

// Options are how a run goes about a study. None of them is part of an episode's identity.
type Options struct {
	Workers  int
	Observer Observer
	// Restart drops the stored turns of unfinished episodes.
	Restart bool
}

// maxReaders keeps a wide lane from opening a connection to the database for each episode.
const maxReaders = 8

// A run is one pass over a study.
type run struct {
	*Study
	Options
	db      *store.DB
	meter   *meter
	readers chan struct{}
	abort   context.CancelCauseFunc // cuts off the episodes in play
	pause   context.CancelCauseFunc // only starts no more
}

// Run plays each episode that the database lacks or holds in error. If it ends
// early, with ErrCapped, an agent.Halt or the context's error, all that has
// been played or paid for is kept.
func (s *Study) Run(ctx context.Context, db *store.DB, options Options) error {
	spent, err := s.Spent(db)
	if err != nil {
		return err
	}
	if err := s.saveLabels(db, options.Observer); err != nil {
		return err
	}
	options.Observer.Spent(spent)
	for _, player := range s.players {
		if s.Cap != (Cap{}) && player.Lane.Name != "" && player.model() == nil {
			options.Observer.Warn(player.Name, "cap", "what a program spends is not counted against the cap")
		}
	}
	r := &run{Study: s, Options: options, db: db, meter: newMeter(s.Cap, spent), readers: make(chan struct{}, maxReaders)}
	playing, abort := context.WithCancelCause(ctx)
	starting, pause := context.WithCancelCause(playing)
	defer abort(nil)
	r.abort, r.pause = abort, pause

	for _, rung := range s.rungs() {
		r.playAll(playing, starting, rung)
		if err = cmp.Or(db.Flush(), ctx.Err(), context.Cause(playing), context.Cause(starting), s.prune(db)); err != nil {
			break
		}
	}
	for _, player := range s.players {
		if closer, ok := player.Agent.(io.Closer); ok {
			err = cmp.Or(err, closer.Close())
		}
	}
	return err
}

// playAll plays some cells' episodes, each in its player's lane.
func (r *run) playAll(playing, starting context.Context, cells []*cell) {
	var workers, producers sync.WaitGroup
	lanes, queues := map[string]chan job{}, map[string][]*cell{}
	for _, c := range cells {
		lane := c.player.Lane
		if lanes[lane.Name] == nil {
			jobs := make(chan job)
			lanes[lane.Name] = jobs
			for range cmp.Or(lane.Width, r.Workers) {
				workers.Go(func() { r.work(playing, starting, jobs) })
			}
		}
		// Under a cap the lanes keep in step, or the quickest would spend it all.
		if r.Cap != (Cap{}) {
			lane.Name = ""
		}
		queues[lane.Name] = append(queues[lane.Name], c)
	}
	for _, cells := range queues {
		producers.Go(func() { r.enqueue(starting, cells, lanes) })
	}
	producers.Wait()
	for _, jobs := range lanes {
		close(jobs)
	}
	workers.Wait()
}

// enqueue hands out the jobs that have no final record. One query for many is what makes resuming quick.
func (r *run) enqueue(ctx context.Context, cells []*cell, lanes map[string]chan job) {
	for jobs := range batches(r.jobs(cells), 256) {
		ids := make([]string, len(jobs))
		for i, j := range jobs {
			ids[i] = j.id
		}
		finished, err := r.db.Finished(ids)
		if err != nil {
			r.abort(err)
		}
		for _, j := range jobs {
			if ctx.Err() != nil {
				return
			} else if finished[j.id] {
				r.Observer.Ended(nil)
				continue
			}
			select {
			case lanes[j.player.Lane.Name] <- j:
			case <-ctx.Done():
			}
		}
	}
}

func batches[T any](items iter.Seq[T], size int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		var batch []T
		for item := range items {
			if len(batch) == size {
				if !yield(batch) {
					return
				}
				batch = nil
			}
			batch = append(batch, item)
		}
		yield(batch)
	}
}

func (r *run) work(playing, starting context.Context, jobs <-chan job) {
	for j := range jobs {
		if starting.Err() != nil {
			return
		}
		if err := r.play(playing, j); err != nil {
			r.abort(err)
		}
	}
}

// read runs a query, when it is its turn.
func read[T any](r *run, query func(id string) (T, error), id string) (T, error) {
	r.readers <- struct{}{}
	defer func() { <-r.readers }()
	return query(id)
}
