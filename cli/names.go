package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"luca/world"
)

func addDBFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("db", "luca.db", "the database `file`")
}

func worldNames() string { return strings.Join(world.Names(), ", ") }

// agentNames splits comma lists of agents. A command keeps its commas.
func agentNames(values []string) (names []string) {
	for _, value := range values {
		if strings.HasPrefix(value, "exec:") {
			names = append(names, value)
		} else {
			names = append(names, strings.Split(value, ",")...)
		}
	}
	return names
}
