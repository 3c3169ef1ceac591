package cli

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"luca/cli/flags"
	"luca/episode"
	"luca/internal/store"
	"luca/record"
)

// envFunc returns the environment that a record was played on.
type envFunc func() (*episode.Env, error)

// forEachRecord visits the selected records on all cores, until a visit fails.
func forEachRecord(ctx context.Context, db *store.DB, filter store.Filter, visit func(context.Context, *record.Record, envFunc) error) error {
	key, err := flags.Secret()
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var previous *record.Record
	var env envFunc
	for r, err := range db.Records(filter) {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			group.Go(func() error { return err })
			break
		}
		if previous == nil || r.Group != previous.Group || r.File != previous.File {
			env = sync.OnceValues(func() (*episode.Env, error) { return episode.EnvOf(r, key) })
		}
		previous = r
		env := env
		group.Go(func() error { return visit(ctx, r, env) })
	}
	if err := group.Wait(); err != nil || previous != nil {
		return err
	}
	return errNoEpisodes
}
