package flags

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// RefuseRepeats fails if a flag that holds one value is given two, of which the
// last would win in silence. It leaves any other fault in args to the command.
func RefuseRepeats(root *cobra.Command, args []string) (repeated error) {
	cmd, args, err := root.Find(args)
	if err != nil {
		return nil
	}
	given := map[string]string{} // by the variable, which two flags may share
	_ = cmd.Flags().ParseAll(args, func(flag *pflag.Flag, value string) error {
		kind, variable := flag.Value.Type(), fmt.Sprintf("%p", flag.Value)
		_, list := flag.Value.(pflag.SliceValue)
		if first, again := given[variable]; again && first != value && !list && !strings.HasPrefix(kind, "stringTo") {
			repeated = fmt.Errorf("--%s is given twice, as %.40q and %.40q: give it once", flag.Name, first, value)
		}
		given[variable] = value
		return repeated
	})
	return repeated
}
