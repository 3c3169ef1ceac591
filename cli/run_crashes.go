package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"luca/internal/plain"
	"luca/internal/store"
	"luca/record"
)

// outputShown bounds the lines of a crashed agent's output that are printed.
const outputShown = 20

// crashes holds the first crash of each agent.
type crashes struct {
	firsts   []*record.Summary
	survived map[string]bool // by agent: some episode ended otherwise
}

func (c *crashes) note(s *record.Summary) {
	switch {
	case s.Status != record.Scored:
	case s.Ending != record.EndingCrashed:
		c.survived[s.Label()] = true
	case !slices.ContainsFunc(c.firsts, func(first *record.Summary) bool { return first.Label() == s.Label() }):
		c.firsts = append(c.firsts, s)
	}
}

// show prints each with the end of its output. A crash is scored, but an agent
// that never did anything else is broken, which is an error.
func (c *crashes) show(out io.Writer, db *store.DB) (broken error) {
	for _, first := range c.firsts {
		r, err := db.Get(first.ID)
		if err != nil {
			return err
		}
		lines := strings.Split(strings.TrimSpace(r.Output), "\n")
		shown := strings.Join(lines[max(0, len(lines)-outputShown):], "\n  ")
		fmt.Fprintln(out, plain.Printable(fmt.Sprintf("%s crashed in %s: %s\n  %.4000s", r.Label(), episodeName(first), r.Detail, shown)))
		if !c.survived[r.Label()] && broken == nil {
			broken = fmt.Errorf("%s crashed in every episode, and each is scored on what was done: `luca show %.10s` has the first", r.Label(), r.ID)
		}
	}
	return broken
}
