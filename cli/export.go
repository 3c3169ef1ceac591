package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"luca/cli/flags"
	"luca/episode"
	"luca/internal/export"
	"luca/internal/store"
	"luca/reward"
	"luca/world"
)

var (
	exportFormat = world.Setting{Name: "format", Choices: []string{"jsonl", "csv", "chat"}}
	exportTable  = world.Setting{Name: "table", Choices: []string{"episodes", "experiments", "turns"}}
)

func newExport() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write stored episodes to standard output",
		Long: `Write stored episodes to standard output. By default each line is a whole record, and
` + "`luca verify` and `luca merge`" + ` take the file as they do a database.

--table gives a tidy table, joined to the audit: a row for each episode, each
experiment or each turn of a model.

--format chat gives each scored episode as a conversation to fine-tune on, with messages,
tools and scores. Refused calls are left out, and the rest are spelt as their schemas ask.`,
		Example: `  luca export > luca.jsonl
  luca export --format csv --agent causal-sweep --tier hard > sweep.csv
  luca export --table experiments --format csv > experiments.csv
  luca export --format chat --split train --min-score 0.8 --explain > demonstrations.jsonl`,
		Args:   cobra.NoArgs,
		PreRun: flags.EndOnInterrupt,
	}
	format := cmd.Flags().String("format", "jsonl", "jsonl, csv or chat")
	table := cmd.Flags().String("table", "", "episodes, experiments or turns (default for csv: episodes)")
	chat := &export.Chat{Envs: new(episode.EnvCache)}
	cmd.Flags().BoolVar(&chat.Explain, "explain", false, "for chat: let the reference say what it believes, and why it makes each call")
	cmd.Flags().BoolVar(&chat.StringArguments, "string-arguments", false, "for chat: give a call's arguments as JSON text, as APIs do, and not as an object")
	paid := cmd.Flags().String("reward", "", "for chat: give the prompt and tools of a trainer who names this `reward`")
	selected := addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if *format, err = exportFormat.Canonical(*format); err != nil {
			return err
		}
		for _, flag := range []string{"table", "reward", "explain", "string-arguments"} {
			if cmd.Flags().Changed(flag) && (flag == "table") == (*format == "chat") {
				return fmt.Errorf("--%s does not go with --format %s", flag, *format)
			}
		}
		if *table != "" || *format == "csv" {
			if *table, err = exportTable.Canonical(cmp.Or(*table, "episodes")); err != nil {
				return err
			}
		}
		if cmd.Flags().Changed("reward") {
			chat.Reward = new(reward.Reward)
			if *chat.Reward, err = reward.Parse(*paid); err != nil {
				return err
			}
		}
		signal.Ignore(syscall.SIGPIPE) // so that an export's temporary database is deleted after `| head` too
		db, filter, err := selected.open()
		if err != nil {
			return err
		}
		defer db.Close()
		out := bufio.NewWriterSize(cmd.OutOrStdout(), 1<<16)
		var n int
		switch {
		case *table != "":
			n, err = writeTable(out, db, filter, *table, *format)
		case *format == "chat":
			if chat.Envs.Secret, err = flags.Secret(); err == nil {
				n, err = chat.Write(cmd.Context(), out, export.Demonstrations(db, filter))
			}
		default:
			n, err = export.Records(out, db.Records(filter))
		}
		if err == nil && n == 0 {
			return errNoEpisodes
		}
		err = cmp.Or(err, out.Flush())
		if errors.Is(err, syscall.EPIPE) {
			return nil
		}
		return err
	}
	return cmd
}

func writeTable(out io.Writer, db *store.DB, filter store.Filter, name, format string) (int, error) {
	table := map[string]func(*store.DB, store.Filter) export.Table{
		"episodes": export.Episodes, "experiments": export.Experiments, "turns": export.Turns,
	}[name](db, filter)
	write := table.JSONL
	if format == "csv" {
		write = table.CSV
	}
	n, err := write(out)
	if err == nil && n == 0 && name != "episodes" {
		err = fmt.Errorf("no stored episode that matches has any %s", name)
	}
	return n, err
}
