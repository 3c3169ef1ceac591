package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"luca/agent/llm"
	"luca/audit"
	"luca/cli/flags"
	"luca/internal/plain"
	"luca/internal/store"
	"luca/internal/study"
	"luca/record"
)

// failuresShown keeps one cause, such as a missing secret, from flooding the screen.
const failuresShown = 20

func newVerify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [FILE] [STUDY.yaml]",
		Short: "Replay stored episodes and confirm their results and scores",
		Long: `Replay each stored episode's calls on a fresh copy of its world, and confirm every
result, score and truth. Audits are made again and compared, which takes far longer. No
agent is run but the reference. Private episodes need their LUCA_SECRET.

FILE is a database or an export (FILE.jsonl), in place of --db. With a study, the command
also confirms that every episode which the study plans is there, and finished.`,
		Example: `  luca verify
  luca verify --db results.db --agent causal-sweep
  luca verify published.jsonl --study study.yaml`,
		Args: cobra.MaximumNArgs(2),
	}
	skipAudits := cmd.Flags().Bool("skip-audits", false, "leave the audits unchecked")
	selected := addSelectionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, arg := range args {
			flag := "db"
			if slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(arg))) {
				flag = "study"
			}
			if cmd.Flags().Changed(flag) {
				return fmt.Errorf("%s stands for --%s, which is given already: verify one at a time", arg, flag)
			}
			_ = cmd.Flags().Set(flag, arg) // which takes any text
		}
		db, filter, err := selected.open()
		if err != nil {
			return err
		}
		defer db.Close()
		var incomplete error
		if selected.study != nil {
			incomplete = checkComplete(cmd.OutOrStdout(), db, selected.study, filter)
		}
		return errors.Join(incomplete, replayAll(cmd, db, filter, !*skipAudits))
	}
	return cmd
}

func replayAll(cmd *cobra.Command, db *store.DB, filter store.Filter, withAudits bool) error {
	var mu sync.Mutex
	var total, failed, audits, inPart int
	runner := &audit.Runner{Stored: findIn(db)}
	bar := flags.NewProgressBar(-1, "verifying")
	err := forEachRecord(cmd.Context(), db, filter, func(ctx context.Context, r *record.Record, envOf envFunc) error {
		audited, whole := withAudits && r.Audit != nil, true
		env, err := envOf()
		if err == nil {
			err = cmp.Or(env.Verify(ctx, r), checkHashes(r))
		}
		if err == nil && audited {
			whole, err = runner.Verify(ctx, env, r)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		mu.Lock()
		defer mu.Unlock()
		total++
		switch {
		case err != nil:
			failed++
			if failed <= failuresShown {
				fmt.Fprintln(cmd.OutOrStdout(), plain.Printable(r.ID+": "+err.Error()))
			}
		case !whole:
			inPart++
		case audited:
			audits++
		}
		return bar.Add(1)
	})
	_ = bar.Finish()
	if err != nil {
		return err
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d episodes could not be confirmed", failed, total)
	}
	text := fmt.Sprintf("%d episodes replayed, and all match their records\n", total)
	if audits > 0 {
		text += fmt.Sprintf("%d audits made again, and all match\n", audits)
	}
	if inPart > 0 {
		text += fmt.Sprintf("%d audits are by another version of the reference or another kind of CPU, and were checked only in part: `luca audit --again` renews them\n", inPart)
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text)
	return err
}

func checkHashes(r *record.Record) error {
	served := r.AgentSettings["via"] != "" // and so its id is random
	named, held := r.AgentSettings[llm.SystemPrompt.Name], llm.SystemPrompt.InIdentity(r.SystemPrompt)
	if served {
		held = record.Digest([]byte(r.SystemPrompt))
	}
	// A harness may name a prompt that it does not send, and only a played episode has one.
	expected := r.SystemPrompt != "" || !served && r.Status == record.Scored
	switch {
	case named != "" && expected && named != held:
		return errors.New("its system_prompt is not the one in its agent_settings")
	case r.Prompt != "" && record.Digest([]byte(r.Prompt)) != r.PromptHash:
		return errors.New("its prompt does not match its prompt_hash")
	case !served && r.ID != record.ID(r.Key(), r.Instance, r.Repeat):
		return errors.New("its id does not follow from its condition, agent, instance and repeat")
	}
	return nil
}

// checkComplete looks for each episode that a study plans, in the groups and on the instances that a filter picks.
func checkComplete(out io.Writer, db *store.DB, s *study.Study, filter store.Filter) error {
	statuses := map[string]record.Status{}
	for summary, err := range s.Summaries(db) {
		if err != nil {
			return err
		}
		statuses[summary.ID] = summary.Status
	}
	var planned, lacking int
	for e := range s.Planned(filter.Group) {
		if filter.Files != nil && !slices.Contains(filter.Files, e.File) {
			continue
		}
		planned++
		status, stored := statuses[e.ID]
		if status.Final() {
			continue
		}
		if !stored {
			status = "missing"
		}
		lacking++
		if lacking <= failuresShown {
			fmt.Fprintf(out, "%s: %s, %s: %s\n", e.ID, e.Label(), plain.Printable(episodeName(&e)), status)
		}
	}
	switch {
	case planned == 0:
		return errors.New("the flags pick none of the study's episodes: `luca run --print` writes a run's flags as a study file")
	case lacking > 0:
		return fmt.Errorf("%d of the study's %d episodes are missing or in error: `luca run` plays them", lacking, planned)
	}
	_, err := fmt.Fprintf(out, "All %d episodes of the study are there, and only they are checked\n", planned)
	return err
}
