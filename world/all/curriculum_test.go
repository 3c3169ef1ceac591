package all_test

import (
	"slices"
	"testing"

	"luca/agent"
	"luca/world"
	_ "luca/world/all"
)

func TestEveryLevelCanBePlayed(t *testing.T) {
	names, worlds := map[string]bool{}, []string{}
	for _, level := range world.Curriculum() {
		w, err := world.Find(level.World)
		if err == nil {
			_, err = w.Configure(level.Settings, nil)
		}
		known := err == nil && slices.ContainsFunc(agent.Builtins(w), func(b agent.Builtin) bool { return b.Name == level.BaselineAgent })
		if !known || names[level.Name] || level.Help == "" || level.Baseline <= 0 || level.Baseline > 1 {
			t.Errorf("%+v: %v", level, err)
		}
		names[level.Name], worlds = true, append(worlds, level.World)
	}
	worlds = slices.Compact(worlds)
	if !slices.Equal(worlds, []string{"circuit", "organism", "pathway"}) {
		t.Errorf("the curriculum runs through %v", worlds)
	}
}
