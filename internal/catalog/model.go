package catalog

import (
	"luca/agent/llm/provider"
	"luca/internal/study"
)

// modelPlayer plays PROVIDER/MODEL. The models of one endpoint share a lane.
func modelPlayer(spec study.AgentSpec, models *provider.Directory) (study.Player, error) {
	model, err := models.Find(spec.Name, spec.ModelSettings())
	if err != nil {
		return study.Player{}, err
	}
	return study.Player{
		Agent: model.Agent, Name: model.Name, Settings: model.Identity(), Unready: model.Unready,
		Lane: study.Lane{Name: model.Endpoint.Name, Width: model.Concurrency},
	}, nil
}
