package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"luca/internal/store"
)

func newMerge() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Fold other databases or exports into --db",
		Long: `Fold other databases, such as a study's shards, or exports (FILE.jsonl) into --db. A
scored episode replaces one that is in error or unfinished. Two different scored records
of one id are a conflict, and then nothing is merged. Merging again changes nothing.`,
		Example: `  luca merge shards/*.db --db luca.db
  luca merge published.jsonl`,
		Args: cobra.MinimumNArgs(1),
	}
	path := addDBFlag(cmd)
	salvage := cmd.Flags().Bool("salvage", false, "take what is left of a database whose -wal file is lost")
	cmd.RunE = func(cmd *cobra.Command, sources []string) error {
		read := store.Read
		if *salvage {
			read = store.Salvage
		}
		loaded := map[string]*store.DB{} // exports, until Merge takes them
		defer func() {
			for _, db := range loaded {
				_ = db.Close()
			}
		}()
		open := func(source string) (*store.DB, error) {
			if db := loaded[source]; db != nil {
				delete(loaded, source)
				return db, nil
			}
			return openSource(cmd.Context(), source, read)
		}
		for _, source := range sources { // before --db is made
			db, err := open(source)
			if err != nil {
				return err
			}
			if isExport(source) {
				loaded[source] = db
			} else if err := db.Close(); err != nil {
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
			noteUnattributed(cmd, db)
		}
		if err := cmp.Or(err, db.Close()); err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d added, %d replaced an error, %d already there\n", merged.Added, merged.Replaced, merged.Kept)
		if merged.Pending > 0 {
			cmd.PrintErrf("%d of them are in error or unfinished.\n", merged.Pending)
		}
		return err
	}
	return cmd
}
