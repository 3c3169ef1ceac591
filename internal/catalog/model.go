package catalog

import (
	"luca/agent/llm/provider"
	"luca/internal/study"
	"luca/world"
)

// modelPlayer plays PROVIDER/MODEL. The models of one endpoint share a lane.
func modelPlayer(w world.World, spec study.AgentSpec, models *provider.Directory) (study.Player, error) {
	model, err := models.Find(spec.Name, spec.Options)
	if err != nil {
		return study.Player{}, err
	}
	return study.Player{
		Agent: model.Agent, Name: model.Name, Settings: model.Identity(w.About().Tools), Unready: model.Unready,
		Lane: study.Lane{Name: model.Endpoint.Name, Width: model.Concurrency},
	}, nil
}
