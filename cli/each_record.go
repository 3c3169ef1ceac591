package cli

import (
	"context"
	"runtime"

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
	envs, found := &episode.EnvCache{Secret: key}, false
	for r, err := range db.Records(filter) {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			group.Go(func() error { return err })
			break
		}
		found = true
		group.Go(func() error { return visit(ctx, r, func() (*episode.Env, error) { return envs.Of(r) }) })
	}
	if err := group.Wait(); err != nil || found {
		return err
	}
	return errNoEpisodes
}
