package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"

	"luca/world"
)

// A Group is everything about an episode but its instance and repeat. Records
// are pooled in one mean only within a group. It must not be modified once shared.
type Group struct {
	World        string            `json:"world"`
	WorldVersion int               `json:"world_version"`
	Settings     map[string]string `json:"settings"`
	Budget       int               `json:"budget"` // which follows from the settings
	FromFile     bool              `json:"from_file,omitempty"`
	Split        string            `json:"split"`
	Secret       string            `json:"secret_fingerprint,omitempty"`
	PromptHash   string            `json:"prompt_hash"`

	Agent string `json:"agent"`
	// AgentSettings holds everything else about the agent that affects play.
	AgentSettings map[string]string `json:"agent_settings,omitempty"`

	// GivenLabel is the user's name for the agent, and no part of its identity. See Label.
	GivenLabel string `json:"-"`
	label      string
}

// Digest is a short hash, long enough never to collide.
func Digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:12])
}

// Key identifies the group.
func (g *Group) Key() string { return Digest(Encode(g)) }

// About describes the group's world. It is blank if this program lacks that
// world at that version, since what another version meant is unknown.
func (g *Group) About() world.About {
	if w, err := world.Find(g.World); err == nil && w.About().Version == g.WorldVersion {
		return w.About()
	}
	return world.About{}
}

// AllSettings returns the group's settings, with those that it leaves to the world.
func (g *Group) AllSettings() world.Settings { return g.About().Complete(g.Settings) }

// ID is the identity of a planned episode in the group with the given key.
func ID(groupKey string, instance Instance, repeat int) string {
	return Digest(fmt.Appendf(nil, "%s/%d/%s/%d", groupKey, instance.Seed, instance.File, repeat))
}

// Difference names the first part in which two records disagree, or is empty
// if they agree. Meta, audits, token use and a program's output are left out.
func Difference(a, b *Record) string {
	if Differ(a.Group, b.Group) || a.ID != b.ID || a.Instance != b.Instance {
		return "identity"
	}
	for i := range max(len(a.Calls), len(b.Calls)) {
		if i >= len(a.Calls) || i >= len(b.Calls) || Differ(a.Calls[i].portable().meaning(), b.Calls[i].portable().meaning()) {
			return fmt.Sprintf("call %d", i+1)
		}
	}
	for _, part := range []struct {
		name string
		a, b any
	}{
		{"status", a.Status, b.Status}, {"ending", a.Ending, b.Ending}, {"scores", a.Scores, b.Scores},
		{"truth", a.Truth, b.Truth}, {"measures", a.Measures, b.Measures}, {"traits", a.Traits, b.Traits},
		{"model's text", spoken(a.Turns), spoken(b.Turns)},
	} {
		if Differ(part.a, part.b) {
			return part.name
		}
	}
	return ""
}

// meaning leaves out the spelling of arguments that the world has read.
func (c Call) meaning() Call {
	if c.Read != nil {
		c.Arguments = nil
	}
	return c.portable() // as an export has it
}

// Differ compares two values as JSON. It passes over their spelling, which a tool that an export went through may have changed.
func Differ(x, y any) bool {
	if reflect.DeepEqual(x, y) {
		return false
	}
	first, second := Encode(x), Encode(y)
	if bytes.Equal(first, second) {
		return false
	}
	var a, b any
	return json.Unmarshal(first, &a) != nil || json.Unmarshal(second, &b) != nil || !reflect.DeepEqual(a, b)
}

func spoken(turns []Turn) (texts []string) {
	for _, turn := range turns {
		texts = append(texts, turn.Text)
	}
	return texts
}
