package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"luca/agent"
	"luca/audit"
	"luca/cli/flags"
	"luca/episode"
	"luca/internal/store"
	"luca/record"
	"luca/report"
	"luca/world"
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

` + strings.ReplaceAll(record.AuditCaveat, ". ", ".\n"),
		Example: `  luca audit
  luca audit --agent causal-sweep --mode disease
  luca audit --db results.db --world circuit
  luca audit 3fa9c1`,
		Args: cobra.MaximumNArgs(1),
	}
	selected := addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		db, filter, err := selected.open()
		if err != nil {
			return err
		}
		if len(args) == 1 {
			err = auditOne(cmd, db, args[0])
		} else {
			err = auditSelection(cmd, db, filter)
		}
		return cmp.Or(err, db.Close())
	}
	return cmd
}

func auditOne(cmd *cobra.Command, db *store.DB, id string) error {
	r, err := db.Get(id)
	if err != nil {
		return err
	}
	if audit.Due(&r.Summary) || r.Audit == nil {
		key, err := flags.Secret()
		if err != nil {
			return err
		}
		env, err := episode.EnvOf(r, key)
		if err != nil {
			return fmt.Errorf("cannot audit %s: %w", r.ID, err)
		}
		auditor := audit.Auditor{Stored: storedReference(db)}
		if r.Audit, err = auditor.Episode(cmd.Context(), env, r); err != nil {
			return fmt.Errorf("cannot audit %s: %w", r.ID, err)
		}
		if err := db.QueueAudit(r.ID, r.Audit); err != nil {
			return err
		}
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), report.EpisodeAudit(r))
	return err
}

func auditSelection(cmd *cobra.Command, db *store.DB, filter store.Filter) error {
	auditor := &audit.Auditor{Stored: storedReference(db)}
	var audited, found, unscored, failed atomic.Int64
	bar := flags.NewProgressBar(-1, "auditing")
	err := forEachRecord(cmd.Context(), db, filter, func(ctx context.Context, r *record.Record, staged envFunc) error {
		defer func() { _ = bar.Add(1) }()
		if !audit.Possible(&r.Summary) {
			unscored.Add(1)
			return nil
		} else if !audit.Due(&r.Summary) {
			found.Add(1)
			return nil
		}
		var result *record.Audit
		env, err := staged()
		if err == nil {
			result, err = auditor.Episode(ctx, env, r)
		}
		if err == nil {
			audited.Add(1)
			return db.QueueAudit(r.ID, result)
		}
		if ctx.Err() == nil && failed.Add(1) <= failuresShown {
			fmt.Fprintln(os.Stderr, report.Printable(r.ID+": "+err.Error()))
		}
		return ctx.Err()
	})
	_ = bar.Finish()
	if errors.Is(err, context.Canceled) {
		return errInterrupted
	} else if err = cmp.Or(err, db.Flush()); err != nil {
		return err
	}
	cmd.PrintErrf("%d audited, %d already audited, %d unscored and left out\n", audited.Load(), found.Load(), unscored.Load())

	if audited.Load()+found.Load() > 0 {
		err = printAudits(cmd, db, filter)
	}
	if err == nil && failed.Load() > 0 {
		err = fmt.Errorf("%d episodes could not be audited", failed.Load())
	}
	return err
}

// storedReference finds the episodes that `luca run` has had the current reference play.
func storedReference(db *store.DB) func(*episode.Env, int64) (*record.Record, error) {
	return func(env *episode.Env, seed int64) (*record.Record, error) {
		w, err := world.Find(env.Condition.Brief().World)
		if err != nil {
			return nil, err
		}
		for _, player := range agent.Builtins(w) {
			if player.Name == audit.Reference {
				r, err := db.Get(record.ID(env.Group(player.Name, player.Settings()).Key(), env.Instance(seed), 0))
				if !errors.Is(err, store.ErrNotFound) {
					return r, err
				}
			}
		}
		return nil, nil
	}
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
	return document.WriteText(cmd.OutOrStdout())
}
