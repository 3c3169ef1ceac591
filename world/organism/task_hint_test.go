package organism

import (
	"reflect"
	"testing"

	"luca/world"
)

func TestAnEpisodeWithNoPredictionsHasTheSameOrganism(t *testing.T) {
	for _, tier := range tierNames {
		condition, err := World{}.Configure(world.Settings{"tier": tier, "mode": "disease", "tasks": "diagnose", "num_tasks": "3"}, nil)
		if err != nil {
			t.Fatal(err)
		}
		spared := 0
		for seed := range int64(150) {
			key := world.Key{}.For("seed", seed)
			drawn, err1 := condition.(*Condition).Draw(t.Context(), key)
			opened, err2 := condition.Open(t.Context(), key)
			if err1 != nil || err2 != nil {
				t.Fatal(err1, err2)
			}
			played := opened.(*episode).in
			if played.key != drawn.key || !reflect.DeepEqual(played.Organism, drawn.Organism) {
				t.Errorf("%s, seed %d: the organisms differ", tier, seed)
			}
			if played.Tasks == nil {
				spared++
			}
		}
		t.Log(tier, spared)
		if spared == 0 {
			t.Errorf("%s: no draw was spared its tasks", tier)
		}
	}
}
