package studyfile

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"luca/internal/study"
	"luca/world"
)

const agentsHint = `# With no agents, the world's built-in ones play. Any flag's name can be a key.
# agents:
#   - random
#   - name: PROVIDER/MODEL
#     reasoning_effort: high
`

// Format writes a plan as a study file that Parse reads back.
func Format(plan study.Plan, w world.World) string {
	var lines entries
	lines.add("description", plan.Description)
	lines.add("world", w.About().Name)
	lines.add("seeds", plan.Seeds)
	lines.add("split", plan.Splits...)
	lines.add("files", plan.Files...)
	lines.add("climb", plan.Climb)
	lines.addNumber(Repeats.Name, float64(plan.Repeats))

	conditions := make([]entries, len(plan.Grids))
	for _, setting := range w.About().Settings {
		if len(plan.Grids) > 0 && !slices.ContainsFunc(plan.Grids, func(g world.Grid) bool { return !slices.Equal(g[setting.Name], plan.Grids[0][setting.Name]) }) {
			lines.addSetting(setting, plan.Grids[0][setting.Name])
			continue
		}
		for i, grid := range plan.Grids {
			conditions[i].addSetting(setting, grid[setting.Name])
		}
	}
	if len(conditions) > 1 {
		lines = append(lines, "conditions:")
		for _, condition := range conditions {
			lines = append(lines, "  - {"+strings.Join(condition, ", ")+"}")
		}
	}

	lines.addNumber(MaxCost.Name, plan.Cap.Cost)
	lines.addNumber(MaxTokens.Name, float64(plan.Cap.Tokens))
	lines.addAgent(plan.Shared)
	if len(plan.Agents) == 0 {
		return strings.Join(lines, "\n") + "\n" + agentsHint
	}
	lines = append(lines, "agents:")
	for _, spec := range plan.Agents {
		var own entries
		own.addAgent(spec)
		if len(own) == 1 {
			own[0] = quote(spec.Name)
		}
		lines = append(lines, "  - "+strings.Join(own, "\n    "))
	}
	return strings.Join(lines, "\n") + "\n"
}

// entries are the "key: value" pairs of a mapping.
type entries []string

func (e *entries) add(key string, values ...string) {
	if len(values) > 1 {
		*e = append(*e, key+": "+flow(values))
	} else if len(values) == 1 && values[0] != "" {
		*e = append(*e, key+": "+quote(values[0]))
	}
}

func (e *entries) addNumber(key string, n float64) {
	if n != 0 {
		e.add(key, world.FormatNumber(n))
	}
}

func (e *entries) addSetting(setting world.Setting, values []string) {
	if !setting.Set || values == nil {
		e.add(setting.Name, values...)
		return
	}
	var sets []string
	for _, value := range values {
		sets = append(sets, flow(strings.Split(value, ",")))
	}
	if len(sets) > 1 {
		sets[0] = "[" + strings.Join(sets, ", ") + "]"
	}
	*e = append(*e, setting.Name+": "+sets[0])
}

func (e *entries) addAgent(spec study.AgentSpec) {
	e.add("name", spec.Name)
	e.add("label", spec.Label)
	e.add("version", spec.Version)
	if spec.TimeLimit != 0 {
		e.add("time_limit", spec.TimeLimit.String())
	}
	e.addNumber(Concurrency.Name, float64(spec.Concurrency))
	for _, name := range slices.Sorted(maps.Keys(spec.Options)) {
		e.add(name, spec.Options[name]...)
	}
}

func flow(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = quote(value)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

var plain = regexp.MustCompile(`^\w[\w./-]*$`)

// quote relies on Go's escapes in double quotes being YAML's too.
func quote(text string) string {
	if plain.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
