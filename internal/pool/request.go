package pool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"luca/record"
	"luca/reward"
	"luca/world"
	"luca/world/toolargs"
)

// A Request asks for an episode. Whatever is empty takes its default.
type Request struct {
	World    string
	Settings world.Settings
	File     []byte // one fixed instance, in the world's own format
	Split    string
	Seed     *int64 // nil for an unguessable one

	Reward reward.Reward
	// StepReward has the reference pay each call by what it taught.
	StepReward bool

	Agent        string // the label that the episode is stored under
	AgentVersion string
	// AgentSettings is whatever else about the agent affects its play.
	AgentSettings map[string]string
	SystemPrompt  string // what the harness adds to the prompt
	// Via names the front end, such as "http" or "web". It is part of the
	// record's group, so served episodes never pool with those of a run.
	Via string

	// Forked and Advised record that a trainer has used Fork or ExpertCall.
	Forked, Advised bool

	// Lease, if set, ends the episode when that lease ends.
	Lease string
	// Journal makes the episode outlive the process, under the same ID and Key.
	Journal bool
	// Opening names a free tool that is called before the agent has the episode.
	Opening string
	// Patient spares the episode the idle limit, once its agent has touched it.
	Patient bool
}

// Read overlays the request with a JSON object's fields. Any field that is not
// one of the request's own is one of the world's settings, as in an exported
// record. A null leaves the default.
func (r *Request) Read(fields map[string]json.RawMessage) (err error) {
	if r.Reward, err = takeReward(fields); err != nil {
		return Invalid.Errorf("%v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if err := r.readField(name, gjson.ParseBytes(fields[name])); err != nil {
			return Invalid.Errorf("%v", err)
		}
	}
	return nil
}

// takeReward reads a reward as a name, a text or an object of weights, with the costs that may stand beside it.
func takeReward(fields map[string]json.RawMessage) (reward.Reward, error) {
	var terms []string
	add := func(name, weight gjson.Result) bool {
		if weight.Type != gjson.Null {
			terms = append(terms, name.Str+"="+weight.String())
		}
		return true
	}
	if given := Take(fields, "reward"); given.IsObject() {
		given.ForEach(add)
	} else if given.String() != "" {
		terms = append(terms, given.String())
	}
	for _, cost := range []string{reward.CallCost, reward.MeasurementCost} {
		add(gjson.Result{Str: cost}, Take(fields, cost))
	}
	return reward.Parse(strings.Join(terms, ","))
}

func (r *Request) readField(name string, value gjson.Result) (err error) {
	texts := map[string]*string{"world": &r.World, "split": &r.Split, "lease": &r.Lease, "agent": &r.Agent, "agent_version": &r.AgentVersion}
	switch {
	case value.Type == gjson.Null:
	case name == "agent_settings":
		r.AgentSettings, err = readAgentSettings(value)
	case name == "system_prompt":
		r.SystemPrompt = strings.ToValidUTF8(value.String(), "\uFFFD") // as its record will have it
	case name == "step_reward":
		r.StepReward, err = Flag(name, value)
	case name == "resumable":
		r.Journal, err = Flag(name, value)
	case texts[name] != nil:
		*texts[name], err = toolargs.Text(value, name)
	case name == "seed":
		seed, err := toolargs.Number(value)
		if err != nil || seed < 0 || seed > record.MaxSeed || seed != math.Trunc(seed) {
			return errSeed
		}
		r.Seed = new(int64(seed))
	case name == "file":
		if !value.IsObject() && value.Type != gjson.String {
			return errors.New("file must be the file's content, as text or as a JSON object")
		}
		r.File = []byte(value.String())
	case name == "settings":
		if !value.IsObject() {
			return errors.New("settings must be an object")
		}
		return toolargs.Each(value, r.readSetting)
	default:
		return r.readSetting(name, value)
	}
	return err
}

// errSeed leaves out what was sent, since a policy may be shown a failed reset.
var errSeed = fmt.Errorf("the seed must be a whole number from 0 to %d", int64(record.MaxSeed))

func (r *Request) readSetting(name string, value gjson.Result) error {
	if value.Type == gjson.Null {
		return nil
	}
	var parts []string
	for _, part := range value.Array() {
		parts = append(parts, part.String())
	}
	text := strings.Join(parts, ",")
	if earlier, given := r.Settings[name]; given && earlier != text {
		return fmt.Errorf("%.40q is given twice, with different values", name)
	}
	if r.Settings == nil {
		r.Settings = world.Settings{}
	}
	r.Settings[name] = text
	return nil
}

// Fields splits a JSON object for Read. Nothing at all is the empty object.
func Fields(body []byte) (fields map[string]json.RawMessage, err error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if len(body) > 0 {
		if err := json.Unmarshal(body, &fields); err != nil {
			return nil, Invalid.Errorf(`send one JSON object, such as {"seed": 7, "agent": "my-agent"}`)
		}
	}
	return fields, nil
}

// Take removes a field that a route reads for itself.
func Take(fields map[string]json.RawMessage, name string) gjson.Result {
	defer delete(fields, name)
	return gjson.ParseBytes(fields[name])
}

// Flag reads a field that is true or false. One that is missing or null is false.
func Flag(name string, value gjson.Result) (bool, error) {
	if !value.IsBool() && value.Type != gjson.Null {
		return false, Invalid.Errorf("%s must be true or false", name)
	}
	return value.Bool(), nil
}
