package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/vector"
)

func newVector() *cobra.Command {
	return &cobra.Command{
		Use:    "vector",
		Short:  "Step a batch of episodes for Python's luca_world.vector, which starts this command",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			secret, err := flags.Secret()
			if err != nil {
				return err
			}
			// Episodes are short-lived garbage, and the batch's limit bounds what is live.
			debug.SetGCPercent(300)
			return vector.Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), secret)
		},
	}
}
