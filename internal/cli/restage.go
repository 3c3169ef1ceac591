package cli

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"luca/internal/catalog"
	"luca/internal/episode"
	"luca/internal/store"
	"luca/record"
)

// restage rebuilds the stage of one record.
func restage(r *record.Record, key episode.Secret) (*episode.Stage, error) {
	w, err := catalog.World(r.World)
	if err != nil {
		return nil, err
	}
	return episode.Restage(w, r, key)
}

// stageFunc returns the stage that a record was played on.
type stageFunc func() (*episode.Stage, error)

// forEachRecord visits the selected records on all cores, until a visit fails.
func forEachRecord(ctx context.Context, db *store.DB, filter store.Filter, visit func(context.Context, *record.Record, stageFunc) error) error {
	key, err := secret()
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var previous *record.Record
	var stage stageFunc
	for r, err := range db.Records(filter) {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			group.Go(func() error { return err })
			break
		}
		if previous == nil || r.Group != previous.Group || r.File != previous.File {
			stage = sync.OnceValues(func() (*episode.Stage, error) { return restage(r, key) })
		}
		previous = r
		stage := stage
		group.Go(func() error { return visit(ctx, r, stage) })
	}
	if err := group.Wait(); err != nil || previous != nil {
		return err
	}
	return errNoEpisodes
}
