package world

import (
	"encoding/json"
	"fmt"
	"strings"
)

// About describes a world, whatever its settings.
type About struct {
	Name    string
	Summary string
	// Version rises with any change that alters an instance, a result or a score.
	Version  int
	Settings []Setting
	// Tools lists every tool. A Brief has those that its condition offers.
	Tools []Tool
	// Scores lists every score that an episode can have, Earned and Composite first.
	Scores []Score
	// RankBy, if set, names the score that ranks agents under some settings. See Ranking.
	RankBy func(Settings) string
	// Pinned names the settings, scores, measures and traits that this version was
	// released with. Any other setting is left out of a record at its default, and any
	// other result may be missing from one, so a world can grow and its records stand.
	Pinned []string
	// SeededFiles says that a file fixes only part of an instance, and a seed draws the rest.
	SeededFiles bool
	// Default marks the world that is played when none is named.
	Default bool
}

// Tool is something that an agent can call. Its schema keeps to the part of
// JSON Schema that every model provider accepts.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
}

// EndTool is the tool, present in every world, that ends an episode at will.
const EndTool = "end_episode"

// Ended is the result of a call that ends an episode.
type Ended struct {
	Done   bool   `json:"done"`
	Scores Scores `json:"scores"`
}

// Refusal is the result of a call that was not carried out. Such a call costs
// nothing, changes nothing and reveals nothing; its message says how to mend it.
type Refusal struct {
	Message string `json:"error"`
}

func (r Refusal) Error() string { return r.Message }

// Refuse builds the reply to a call that is not carried out.
func Refuse(format string, args ...any) Reply {
	return Reply{Result: Refusal{fmt.Sprintf(format, args...)}}
}

// Refused reports whether the call was not carried out.
func (r Reply) Refused() bool {
	_, refused := r.Result.(Refusal)
	return refused
}

// RefuseUnknown is the reply to a call of a tool that the world does not have.
func (a About) RefuseUnknown(tool string) Reply {
	names := make([]string, len(a.Tools))
	for i, t := range a.Tools {
		names[i] = t.Name
	}
	return Refuse("there is no tool %.80q: choose from %s", tool, strings.Join(names, ", "))
}
