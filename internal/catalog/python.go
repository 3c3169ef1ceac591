package catalog

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"luca/agent/pyfunc"
	"luca/internal/study"
)

// pythonAgent matches FILE.py:FUNCTION, and a file whose function was left out.
var pythonAgent = regexp.MustCompile(`(?i)^(.+\.py)(?::([^:/\\]*))?$`)

func pythonPlayer(spec study.AgentSpec) (study.Player, error) {
	parts := pythonAgent.FindStringSubmatch(strings.TrimSpace(spec.Name))
	file, name := filepath.Clean(parts[1]), parts[2]
	if name == "" {
		return study.Player{}, fmt.Errorf("name the function that plays, as in --agent %s:run", file)
	}
	function, err := pyfunc.Load(file, name, spec.TimeLimit)
	if err != nil {
		return study.Player{}, err
	}
	settings := map[string]string{"function": name, "files": function.Sources.Identity()}
	if spec.TimeLimit != 0 {
		settings["time_limit"] = spec.TimeLimit.String()
	}
	return study.Player{
		Agent: function, Name: filepath.ToSlash(file) + ":" + name, Settings: settings, Lane: study.Lane{Name: "programs"},
	}, nil
}
