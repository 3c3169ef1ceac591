package all_test

import (
	"slices"
	"testing"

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
		if err != nil || names[level.Name] || level.Help == "" || level.Baseline <= 0 || level.Baseline > 1 {
			t.Errorf("%+v: %v", level, err)
		}
		names[level.Name], worlds = true, append(worlds, level.World)
	}
	worlds = slices.Compact(worlds)
	if len(worlds) < 2 || !slices.Equal(worlds, []string{"circuit", "organism", "pathway"}[:min(len(worlds), 3)]) {
		t.Errorf("the curriculum runs through %v", worlds)
	}
}
