package study

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"luca/agent"
	"luca/internal/store"
	"luca/record"
)

// Run plays each episode that the database lacks or holds in error. It calls
// observe from any goroutine, once for each episode: with nil for one that was
// already stored. When ctx ends, what has finished is kept.
func (s *Study) Run(ctx context.Context, db *store.DB, workers int, observe func(*record.Summary)) error {
	group, ctx := errgroup.WithContext(ctx)
	jobs := make(chan job, workers)
	group.Go(func() error {
		defer close(jobs)
		for j := range s.jobs() {
			select {
			case jobs <- j:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	for range workers {
		group.Go(func() error {
			for j := range jobs {
				summary, err := j.play(ctx, db)
				if err != nil {
					return err
				}
				observe(summary)
			}
			return nil
		})
	}
	err := group.Wait()
	if failure := db.Flush(); failure != nil {
		return failure
	}
	return err
}

func (j job) play(ctx context.Context, db *store.DB) (*record.Summary, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if status, err := db.Status(j.id); err != nil || status != "" && status != record.Failed {
		return nil, err
	}
	live, err := j.stage.Start(j.id, j.group, j.seed, j.repeat)
	if err != nil {
		return nil, err
	}
	var notes record.Notes
	player := j.player.Agent
	if reporter, ok := player.(Reporter); ok {
		player = agent.Func(func(ctx context.Context, episode agent.Episode) (err error) {
			notes, err = reporter.PlayAndReport(ctx, episode)
			return err
		})
	}
	r, _ := live.Play(ctx, player)
	r.Annotate(notes)
	return &r.Summary, db.Queue(r)
}

// Summaries yields the study's own episodes from the database, in the store's order.
func (s *Study) Summaries(db *store.DB) iter.Seq2[*record.Summary, error] {
	type groupFile struct{ key, file string }
	keys, planned := map[string]bool{}, map[groupFile]bool{}
	for _, c := range s.cells {
		keys[c.key], planned[groupFile{c.key, c.stage.Instance(0).File}] = true, true
	}
	return func(yield func(*record.Summary, error) bool) {
		var key string // of the group being read
		wanted := func(g *record.Group) bool {
			key = g.Key()
			return keys[key]
		}
		for summary, err := range db.Summaries(store.Filter{Group: wanted, Seeds: s.Seeds}) {
			if (err != nil || summary.Repeat < s.Repeats && planned[groupFile{key, summary.File}]) && !yield(summary, err) {
				return
			}
		}
	}
}
