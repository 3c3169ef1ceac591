// Package catalog finds agents by name.
package catalog

import (
	"fmt"
	"os"
	"strings"

	"luca/agent"
	"luca/agent/llm/provider"
	"luca/internal/study"
	"luca/world"
)

// Catalog is the study.Catalog of everything that this program can play.
type Catalog struct{}

// World finds a world by name.
func (Catalog) World(name string) (world.World, error) { return world.Find(name) }

func builtins(w world.World) (players []study.Player) {
	for _, b := range agent.Builtins(w) {
		players = append(players, study.Player{Agent: b.Agent, Name: b.Name, Settings: b.Settings()})
	}
	return players
}

// Players finds an agent for each spec, or all the built-in ones for none.
func (Catalog) Players(w world.World, specs []study.AgentSpec) ([]study.Player, error) {
	if len(specs) == 0 {
		return builtins(w), nil
	}
	players := make([]study.Player, len(specs))
	models := &provider.Directory{Getenv: os.Getenv}
	for i, spec := range specs {
		var err error
		if players[i], err = findPlayer(w, spec, models); err != nil {
			return nil, err
		}
		if spec.Version != "" {
			players[i].Settings["version"] = spec.Version
		}
	}
	return players, nil
}

func findPlayer(w world.World, spec study.AgentSpec, models *provider.Directory) (study.Player, error) {
	if strings.HasPrefix(spec.Name, execPrefix) {
		return execPlayer(spec)
	}
	if pythonAgent.MatchString(strings.TrimSpace(spec.Name)) {
		return pythonPlayer(spec)
	}
	if strings.Contains(spec.Name, "/") {
		return modelPlayer(spec, models)
	}
	var names []string
	for _, player := range builtins(w) {
		if strings.EqualFold(strings.TrimSpace(spec.Name), player.Name) {
			return player, nil
		}
		names = append(names, player.Name)
	}
	return study.Player{}, fmt.Errorf("unknown agent %.80q for the %s world: choose from %s, PROVIDER/MODEL, exec:COMMAND or FILE.py:FUNCTION",
		spec.Name, w.About().Name, strings.Join(names, ", "))
}
