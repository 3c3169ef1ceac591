package pool

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"luca/record"
	"luca/world/toolargs"
)

const (
	maxLabel         = 200
	maxAgentSettings = 64
	maxSystemPrompt  = 1 << 20
)

// reserved are the agent's settings that only we may give.
var reserved = []string{"via", "version", "builtin", "client", "reward", "step_reward", "assisted"}

func readAgentSettings(object gjson.Result) (map[string]string, error) {
	if !object.IsObject() {
		return nil, errors.New(`agent_settings must be an object, such as {"temperature": 0.7}`)
	}
	settings := map[string]string{}
	return settings, toolargs.Each(object, func(name string, value gjson.Result) error {
		if value.Type == gjson.JSON {
			settings[name] = string(record.Encode(value.Value())) // whose keys are then in order
		} else if value.Type != gjson.Null {
			settings[name] = value.String()
		}
		return nil
	})
}

func isLabel(text string) bool {
	return len(text) <= maxLabel && !strings.ContainsFunc(text, unicode.IsControl)
}

// Label is a text as an agent's setting: itself if it is one short line, or else its digest.
func Label(text string) string {
	if !isLabel(text) {
		return record.Digest([]byte(text))
	}
	return strings.Clone(strings.ToValidUTF8(text, "?"))
}

// Identity checks the request's labels, and returns the agent and the agent's
// settings under which its episode is stored.
func (r *Request) Identity() (agent string, settings map[string]string, err error) {
	if !isLabel(r.Agent) || !isLabel(r.AgentVersion) {
		return "", nil, Invalid.Errorf("an agent's label must be one line of at most %d bytes", maxLabel)
	}
	if len(r.AgentSettings) > maxAgentSettings || len(r.SystemPrompt) > maxSystemPrompt {
		return "", nil, Invalid.Errorf("an agent has at most %d settings, and a system prompt of at most %d MiB", maxAgentSettings, maxSystemPrompt>>20)
	}
	agent = cmp.Or(strings.TrimSpace(Label(r.Agent)), "anonymous")
	settings = map[string]string{"via": r.Via}
	if r.SystemPrompt != "" {
		if _, given := r.AgentSettings["system_prompt"]; given { // either would hide the other from the identity
			return "", nil, Invalid.Errorf("system_prompt is given both by itself and among agent_settings: give it once")
		}
		settings["system_prompt"] = record.Digest([]byte(r.SystemPrompt))
	}
	for _, name := range slices.Sorted(maps.Keys(r.AgentSettings)) {
		if name == "" || !isLabel(name) || slices.Contains(reserved, name) {
			return "", nil, Invalid.Errorf("%.40q cannot name one of an agent's settings: use one short line, other than %s", name, strings.Join(reserved, ", "))
		}
		settings[Label(name)] = Label(r.AgentSettings[name])
	}
	var assisted []string
	if r.Advised {
		assisted = append(assisted, "expert")
	}
	if r.Forked {
		assisted = append(assisted, "fork")
	}
	for name, value := range map[string]string{"version": r.AgentVersion, "reward": r.Reward.String(), "assisted": strings.Join(assisted, ",")} {
		if value != "" {
			settings[name] = value
		}
	}
	if r.StepReward {
		settings["step_reward"] = "true"
	}
	return agent, settings, nil
}

// Describe replaces what the harness has said of its agent, until the episode ends.
func (s *Session) Describe(agentSettings map[string]string, systemPrompt string) error {
	return s.amend(func(r *Request) { r.AgentSettings, r.SystemPrompt = agentSettings, systemPrompt })
}

// amend changes the request of an episode in play, and with it the episode's group.
func (s *Session) amend(change func(*Request)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	amended := s.request
	change(&amended)
	_, settings, err := amended.Identity()
	if err != nil {
		return err
	}
	if !s.live.Describe(settings, amended.SystemPrompt) {
		return errEnded
	}
	s.request = amended
	return s.putJournal()
}
