package studyfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"luca/episode"
	"luca/internal/study"
	"luca/record"
	"luca/world"
)

// The numbers of a study, which its flags share.
var (
	Repeats     = world.Setting{Name: "repeats", Help: "episodes for each seed (default 1)", Min: 1, Max: 10_000, Whole: true}
	Concurrency = world.Setting{Name: "concurrency", Help: "episodes at once for each provider, and for programs", Min: 1, Max: study.MaxConcurrency, Whole: true}
	MaxCost     = world.Setting{Name: "max_cost", Help: "pause when the study's models have cost this many US dollars", Min: 0.000001, Max: 1e9}
	MaxTokens   = world.Setting{Name: "max_total_tokens", Help: "pause when the study's models have used this many tokens", Min: 1, Max: 1e15, Whole: true}
)

// Number reads a value of one of those.
func Number[T int | int64 | float64](setting world.Setting, text string, into *T) error {
	canonical, err := setting.Canonical(text)
	if n, failure := strconv.ParseFloat(canonical, 64); failure == nil {
		*into = T(n)
	}
	return err
}

// keys maps each key that a mapping may hold to what reads its value.
type keys map[string]func(node) error

// synonyms are other spellings of keys, most of them the names of flags.
var synonyms = map[string]string{"agent": "agents", "seed": "seeds", "file": "files", "splits": "split", "agent_version": "version"}

func spelling(key string) string {
	key = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(key)))
	if other, ok := synonyms[key]; ok {
		return other
	}
	return key
}

func (k keys) read(n node, what string) error {
	if n.kind != mapping {
		return n.errorf("%s must be a set of keys, each written as `key: value`", what)
	}
	seen := map[string]bool{}
	for _, value := range n.children {
		key := spelling(value.key)
		switch {
		case k[key] == nil:
			return value.errorf("%s has no key %.40q: choose from %s", what, value.key, strings.Join(slices.Sorted(maps.Keys(k)), ", "))
		case seen[key]:
			return value.errorf("%s is given twice", key)
		case value.kind == null || value.kind == list && len(value.children) == 0:
			return value.errorf("%s has no value", key)
		}
		seen[key] = true
		if err := k[key](value); err != nil {
			return err
		}
	}
	return nil
}

// one reads a single value.
func one(read func(text string) error) func(node) error {
	return func(n node) error {
		text := strings.TrimSpace(n.text)
		if n.kind != scalar || text == "" {
			return n.errorf("%s needs one value here", spelling(n.key))
		}
		if err := read(text); err != nil {
			return n.errorf("%w", err)
		}
		return nil
	}
}

// each reads the items of a list, or a single one.
func each(read func(node) error) func(node) error {
	return func(n node) error {
		if n.kind != list {
			return read(n)
		}
		for _, item := range n.children {
			item.key = n.key
			if err := read(item); err != nil {
				return err
			}
		}
		return nil
	}
}

func set(into *string) func(node) error {
	return one(func(text string) error { *into = text; return nil })
}

func number[T int | int64 | float64](setting world.Setting, into *T) func(node) error {
	return one(func(text string) error { return Number(setting, text, into) })
}

// Parse reads a study file, and checks each value that it can give a line for.
func Parse(content []byte, worlds Worlds) (plan study.Plan, err error) {
	root, err := decode(content)
	if err != nil {
		return plan, err
	} else if root.kind == null || root.kind == mapping && len(root.children) == 0 {
		return plan, errors.New("it is empty: `luca run validation --print` gives a study to start from")
	}
	// The world decides which settings there are, wherever in the file it is named.
	w, err := worlds("")
	if i := slices.IndexFunc(root.children, func(n node) bool { return spelling(n.key) == "world" }); i >= 0 {
		err = one(func(name string) (err error) { w, err = worlds(name); return err })(root.children[i])
	}
	if err != nil {
		return plan, err
	}

	shared := world.Grid{}
	var seeds []string
	k := keys{
		"description": set(&plan.Description),
		"world":       set(&plan.World),
		"climb":       set(&plan.Climb),
		"seeds": each(one(func(text string) error {
			_, err := record.ParseSeeds(text)
			seeds = append(seeds, text)
			return err
		})),
		"split":        values(episode.Split, func(all []string) { plan.Splits = all }),
		"files":        each(one(func(path string) error { plan.Files = append(plan.Files, path); return nil })),
		Repeats.Name:   number(Repeats, &plan.Repeats),
		MaxCost.Name:   number(MaxCost, &plan.Cap.Cost),
		MaxTokens.Name: number(MaxTokens, &plan.Cap.Tokens),
		"conditions": each(func(n node) error {
			plan.Grids = append(plan.Grids, world.Grid{})
			return gridKeys(w, plan.Grids[len(plan.Grids)-1]).read(n, "a condition")
		}),
		"agents": each(func(n node) error { return readAgent(n, &plan) }),
	}
	maps.Copy(k, gridKeys(w, shared))
	maps.Copy(k, agentKeys(&plan.Shared))
	if err := k.read(root, "a study of the "+w.About().Name+" world"); err != nil {
		return study.Plan{}, err
	}

	plan.Seeds = strings.Join(seeds, ",")
	if plan.Grids == nil {
		plan.Grids = []world.Grid{{}}
	}
	for i, own := range plan.Grids {
		plan.Grids[i] = maps.Clone(shared)
		maps.Copy(plan.Grids[i], own)
	}
	return plan, nil
}

func gridKeys(w world.World, grid world.Grid) keys {
	k := keys{}
	for _, setting := range w.About().Settings {
		k[setting.Name] = values(setting, func(all []string) { grid[setting.Name] = all })
	}
	return k
}

// values reads what a setting takes. For one whose value is a set, a plain
// list is one value, and a list of lists is several.
func values(setting world.Setting, keep func([]string)) func(node) error {
	return func(n node) error {
		var all []string
		add := one(func(text string) error {
			parts := []string{text}
			if setting.Choices == nil && strings.Contains(text, ",") {
				return fmt.Errorf("%s cannot be %.40q: write a number without commas, or a list such as [20, 40]", setting.Name, text)
			} else if !setting.Set {
				parts = strings.Split(text, ",")
			}
			for _, part := range parts {
				value, err := setting.Canonical(boolean(setting, part))
				if err != nil {
					return err
				}
				all = append(all, value)
			}
			return nil
		})
		if setting.Set {
			n = joined(n)
		}
		err := each(func(item node) error {
			if setting.Set {
				item = joined(item)
			}
			return add(item)
		})(n)
		keep(all)
		return err
	}
}

// joined makes one value of a list of single words.
func joined(n node) node {
	var words []string
	for _, item := range n.children {
		if n.kind != list || item.kind != scalar || strings.Contains(item.text, ",") {
			return n
		}
		words = append(words, item.text)
	}
	if words != nil {
		n.kind, n.text = scalar, strings.Join(words, ",")
	}
	return n
}

// boolean reads the words that YAML 1.1 has for true and false.
func boolean(setting world.Setting, text string) string {
	meaning, ok := map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}[strings.ToLower(text)]
	if ok && slices.Contains(setting.Choices, meaning) {
		return meaning
	}
	return text
}

func readAgent(n node, plan *study.Plan) error {
	var spec study.AgentSpec
	read := set(&spec.Name)
	if n.kind == mapping {
		k := agentKeys(&spec)
		k["name"], k["label"] = set(&spec.Name), set(&spec.Label)
		read = func(n node) error { return k.read(n, "an agent") }
	}
	if err := read(n); err != nil {
		return err
	} else if spec.Name == "" {
		return n.errorf("this agent has no name")
	}
	plan.Agents = append(plan.Agents, spec)
	return nil
}

// agentKeys are those that one agent can have, or a study for all of its agents.
func agentKeys(spec *study.AgentSpec) keys {
	k := keys{
		"version":        set(&spec.Version),
		Concurrency.Name: number(Concurrency, &spec.Concurrency),
		"time_limit": one(func(text string) (err error) {
			if spec.TimeLimit, err = time.ParseDuration(text); err != nil || spec.TimeLimit <= 0 {
				return fmt.Errorf("time_limit must be a time with its unit, such as 90s or 10m, not %.40q", text)
			}
			return nil
		}),
	}
	for _, option := range ModelOptions {
		k[option.Name] = readOption(spec, option)
	}
	return k
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$`)

// value is the node as JSON would have it.
func (n node) value() any {
	switch n.kind {
	case mapping:
		members := map[string]any{}
		for _, child := range n.children {
			members[child.key] = child.value()
		}
		return members
	case list:
		items := []any{}
		for _, child := range n.children {
			items = append(items, child.value())
		}
		return items
	case scalar:
		if literal := strings.ToLower(n.text); n.quoted {
			return n.text
		} else if literal == "true" || literal == "false" || jsonNumber.MatchString(literal) {
			return json.RawMessage(literal)
		} else if f, err := strconv.ParseFloat(literal, 64); err == nil && !math.IsInf(f, 0) && !math.IsNaN(f) {
			return f // such as .5
		}
		return n.text
	}
	return nil
}
