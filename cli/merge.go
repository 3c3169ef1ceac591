package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"luca/internal/store"
)

func newMerge() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge DB...",
		Short: "Fold other databases into --db",
		Long: `Fold other databases, such as a study's shards, into --db. A scored episode replaces
one in error. Two different scored records of one id are a conflict, and then
nothing is merged. Merging again changes nothing.`,
		Example: "  luca merge shards/*.db --db luca.db",
		Args:    cobra.MinimumNArgs(1),
	}
	path := addDBFlag(cmd)
	salvage := cmd.Flags().Bool("salvage", false, "take what is left of a database whose -wal file is lost")
	cmd.RunE = func(cmd *cobra.Command, sources []string) error {
		open := store.Read
		if *salvage {
			open = store.Salvage
		}
		for _, source := range sources { // before --db is made
			db, err := open(source)
			if err != nil {
				return err
			}
			if err := db.Close(); err != nil {
				return err
			}
		}
		db, err := store.Create(*path)
		if err != nil {
			return err
		}
		var merged store.Merged
		if err = db.Claim(); err == nil {
			merged, err = db.Merge(cmd.Context(), open, sources...)
		}
		if err := cmp.Or(err, db.Close()); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d added, %d replaced an error, %d already there\n", merged.Added, merged.Replaced, merged.Kept)
		return err
	}
	return cmd
}
