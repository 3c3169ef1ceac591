package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"luca/audit"
	"luca/cli/flags"
	"luca/episode"
	"luca/internal/plain"
	"luca/internal/store"
	"luca/record"
	"luca/report"
	"luca/report/render"
)

func newAudit() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit [EPISODE]",
		Short: "Split lost score into the choice of experiments and the reading of them",
		Long: `Give each stored episode's experiments, as they stood at each answer, to the Bayesian
reference's reader, and report two gaps:

  design     the reference's own score, minus the reader's on the agent's experiments
  inference  that second score, minus the agent's

Audits are stored, and appear in exports, reports and the web pages. The same command
again audits only what is new. No agent is run but the reference, and private episodes
need their LUCA_SECRET. Given an episode's id, or the start of it, the command shows
that one alone, with the worth of each experiment.

The reference is a strong approximation and no proven ceiling, so a gap can be negative.`,
		Example: `  luca audit
  luca audit --agent causal-sweep --mode disease
  luca audit --db results.db --world circuit
  luca audit 3fa9c1`,
		Args: cobra.MaximumNArgs(1),
	}
	selected := addSelectionFlags(cmd)
	again := cmd.Flags().Bool("again", false, "audit afresh the episodes that already have an audit")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		db, filter, err := selected.openWith(store.Open)
		if err != nil {
			return err
		}
		job := &audit.Job{Runner: audit.Runner{Stored: findIn(db)}, Save: db.QueueAudit, Again: *again}
		if len(args) == 1 {
			err = auditOne(cmd, db, job, args[0])
		} else {
			err = auditSelection(cmd, db, job, filter)
		}
		return cmp.Or(err, db.Close())
	}
	return cmd
}

// findIn makes an audit.Runner's Stored of a database.
func findIn(db *store.DB) func(id string) (*record.Record, error) {
	return func(id string) (*record.Record, error) {
		r, err := db.Get(id)
		if errors.Is(err, store.ErrNotFound) {
			return nil, nil
		}
		return r, err
	}
}

func auditOne(cmd *cobra.Command, db *store.DB, job *audit.Job, id string) error {
	r, err := db.Get(id)
	if err != nil {
		return err
	}
	secret, err := flags.Secret()
	if err != nil {
		return err
	}
	if err := job.Renew(cmd.Context(), r, func() (*episode.Env, error) { return episode.EnvOf(r, secret) }); err != nil {
		return err
	}
	if r.Audit == nil {
		return fmt.Errorf("cannot audit %s: only a scored episode of a world with a reference can be, and this one has status %q in the %s world", r.ID, r.Status, r.World)
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), report.EpisodeAudit(r))
	return err
}

func auditSelection(cmd *cobra.Command, db *store.DB, job *audit.Job, filter store.Filter) error {
	bar := flags.NewProgressBar(-1, "auditing")
	err := forEachRecord(cmd.Context(), db, filter, func(ctx context.Context, r *record.Record, envOf envFunc) error {
		err := job.Renew(ctx, r, envOf)
		_ = bar.Add(1)
		if _, alone := errors.AsType[audit.Failure](err); !alone {
			return err
		}
		if job.Failed.Load() <= failuresShown {
			fmt.Fprintln(os.Stderr, plain.Printable(err.Error()))
		}
		return nil
	})
	_ = bar.Finish()
	if errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	if err := cmp.Or(err, db.Flush()); err != nil {
		return err
	}
	cmd.PrintErrf("%d audited, %d already audited, %d unscored and left out\n", job.Audited.Load(), job.Kept.Load(), job.Unscored.Load())

	if job.Audited.Load()+job.Kept.Load() > 0 {
		err = printAudits(cmd, db, filter)
	}
	if err == nil && job.Failed.Load() > 0 {
		err = fmt.Errorf("%s could not be audited", english.Plural(int(job.Failed.Load()), "episode", ""))
	}
	return err
}

func printAudits(cmd *cobra.Command, db *store.DB, filter store.Filter) error {
	r, err := loadReport(db, filter)
	if err != nil {
		return err
	}
	document, err := r.Document("audit")
	if err != nil {
		return err
	}
	return render.Text(cmd.OutOrStdout(), document)
}
