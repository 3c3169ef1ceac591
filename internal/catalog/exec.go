package catalog

import (
	"errors"
	"strings"

	"luca/agent/program"
	"luca/internal/study"
	"luca/record"
)

const execPrefix = "exec:"

// execPlayer runs the shell command that follows execPrefix.
func execPlayer(spec study.AgentSpec) (study.Player, error) {
	command := strings.TrimSpace(strings.TrimPrefix(spec.Name, execPrefix))
	if command == "" {
		return study.Player{}, errors.New(`exec: needs a command, as in --agent "exec:python3 my_agent.py"`)
	}
	sources, err := program.ReadSources(program.Paths(command))
	if err != nil {
		return study.Player{}, err
	}
	name := execPrefix + program.Redact(command)
	settings := map[string]string{"command": record.Digest([]byte(name))} // which a label does not replace
	if files := sources.Identity(); files != "" {
		settings["files"] = files
	}
	if spec.TimeLimit != 0 {
		settings["time_limit"] = spec.TimeLimit.String()
	}
	return study.Player{
		Agent: program.Program{Command: command, Sources: sources, TimeLimit: spec.TimeLimit},
		Name:  name, Settings: settings, Lane: study.Lane{Name: "programs"},
	}, nil
}
