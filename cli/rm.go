package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"luca/internal/plain"
	"luca/internal/store"
	"luca/record"
)

func newRemove() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rm [EPISODE...]",
		Short: "Remove stored episodes, keeping them in a file that merge puts back",
		Long: `Remove the episodes that the flags pick, or those with the given ids, so that a run plays
them again. The command says what it would remove, and asks first. It moves the episodes,
with their audits and stored turns, to a new database beside --db, and
` + "`luca merge`" + ` of that file puts them back.`,
		Example: `  luca rm --agent vllm/MODEL --temperature 2
  luca rm --study study.yaml --ending output_limit --yes
  luca rm 3fa9c1`,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	selected := addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, ids []string) error {
		filters := len(ids)
		cmd.Flags().Visit(func(flag *pflag.Flag) {
			if flag.Name != "db" && flag.Name != "yes" {
				filters++
			}
		})
		if filters == 0 {
			return errors.New("say which episodes to remove, with ids or with flags such as --agent and --seeds")
		}
		found, err := findToRemove(selected, ids)
		if err != nil {
			return err
		}
		fmt.Fprint(cmd.OutOrStdout(), describeRemoval(found))
		if !*yes && !confirm(cmd, fmt.Sprintf("Remove %d episodes from %s? [y/N] ", len(found), *selected.db)) {
			return errors.New("nothing was removed: answer y, or give --yes")
		}
		kept, err := remove(cmd.Context(), *selected.db, found)
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%d episodes removed. To put them back: luca merge %s --db %s\n", len(found), shellWord(kept), shellWord(*selected.db))
		return err
	}
	return cmd
}

// A removal is what rm keeps in mind of an episode.
type removal struct {
	group  *record.Group
	status record.Status
}

func findToRemove(selected *selection, ids []string) (map[string]removal, error) {
	db, picked, err := selected.openWith(store.Read)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	named := map[string]bool{}
	for _, id := range ids {
		if id == "" {
			return nil, errors.New("an episode's id cannot be empty")
		}
		r, err := db.Get(id)
		if err != nil {
			return nil, err
		}
		named[r.ID] = true
	}
	found := map[string]removal{}
	add := func(s *record.Summary) {
		if len(ids) == 0 || named[s.ID] {
			found[s.ID] = removal{s.Group, s.Status}
		}
	}
	for s, err := range db.Summaries(picked) {
		if err != nil {
			return nil, err
		}
		add(s)
	}
	unrecorded, err := db.Unrecorded(picked)
	for _, s := range unrecorded {
		add(s)
	}
	if err == nil && len(found) == 0 {
		err = errors.New("no stored episode matches, so nothing was removed")
	}
	return found, err
}

// describeRemoval has a line for each agent and world.
func describeRemoval(found map[string]removal) string {
	type tally struct {
		conditions map[*record.Group]bool
		statuses   map[record.Status]int
	}
	tallies := map[string]tally{}
	for _, e := range found {
		name := fmt.Sprintf("%s, in the %s world", e.group.Label(), plain.OneLine(e.group.World))
		if tallies[name].statuses == nil {
			tallies[name] = tally{map[*record.Group]bool{}, map[record.Status]int{}}
		}
		tallies[name].conditions[e.group] = true
		tallies[name].statuses[e.status]++
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(tallies)) {
		var counts []string
		for _, status := range slices.Sorted(maps.Keys(tallies[name].statuses)) {
			counts = append(counts, fmt.Sprint(tallies[name].statuses[status], " ", status))
		}
		fmt.Fprintf(&text, "%s: %s, over %s\n", name, strings.Join(counts, ", "), english.Plural(len(tallies[name].conditions), "condition", ""))
	}
	return text.String()
}

func confirm(cmd *cobra.Command, question string) bool {
	cmd.PrintErr(question)
	answered := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(io.LimitReader(cmd.InOrStdin(), 100)).ReadString('\n')
		answered <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answered:
		return answer == "y" || answer == "yes"
	case <-cmd.Context().Done():
		return false
	}
}

// remove returns the path of the database that now holds the episodes.
func remove(ctx context.Context, path string, found map[string]removal) (kept string, err error) {
	db, err := store.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { err = cmp.Or(err, db.Close()) }()
	if err := db.Claim(); err != nil {
		return "", err
	}
	for id, e := range found {
		if e.status.Final() {
			continue
		}
		if status, err := db.Status(id); err != nil || status.Final() {
			return "", cmp.Or(err, fmt.Errorf("episode %s has finished meanwhile, so nothing was removed", id))
		}
	}
	// The name does not end in .db, or `luca merge *.db` would put the episodes back.
	for n := 1; kept == ""; n++ {
		if _, err := os.Lstat(fmt.Sprint(path, ".removed-", n)); errors.Is(err, fs.ErrNotExist) {
			kept = fmt.Sprint(path, ".removed-", n)
		} else if err != nil {
			return "", err
		}
	}
	into, err := store.Create(kept)
	if err != nil {
		return "", err
	}
	return kept, errors.Join(db.Move(ctx, slices.Collect(maps.Keys(found)), into), into.Close())
}

// shellWord quotes a path for a command that the user may paste.
func shellWord(path string) string {
	if !strings.ContainsAny(path, " \t\n'\"`$&|;<>()[]{}*?!#~") {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
