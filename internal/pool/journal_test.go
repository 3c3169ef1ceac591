package pool

import (
	"encoding/json"
	"reflect"
	"testing"

	"luca/agent"
	"luca/episode"
	"luca/record"
	"luca/reward"
	"luca/world"
)

// Users' databases hold this text. Add a case for a new field, and leave this one as it is.
func TestJournalsOfFormat2KeepTheirMeaning(t *testing.T) {
	const stored = `{"Key":"K","Request":{"World":"organism","Settings":{"tier":"hard"},"File":"e30=","Split":"train","Seed":7,` +
		`"Reward":{"Weights":{"skill":0.5},"CallCost":0.25,"MeasurementCost":2},"StepReward":true,"Agent":"a","AgentVersion":"2",` +
		`"AgentSettings":{"effort":"high"},"SystemPrompt":"Be brief.","Via":"http","Forked":true,"Advised":true,"Lease":"L",` +
		`"Journal":true,"Opening":"info","Patient":true},"Origin":{"WorldVersion":1,"Secret":"f"}}`
	want := state{"K", storedRequest(Request{
		World: "organism", Settings: world.Settings{"tier": "hard"}, File: []byte("{}"), Split: "train", Seed: new(int64(7)),
		Reward: reward.Reward{Weights: map[string]float64{"skill": 0.5}, CallCost: 0.25, MeasurementCost: 2}, StepReward: true,
		Agent: "a", AgentVersion: "2", AgentSettings: map[string]string{"effort": "high"}, SystemPrompt: "Be brief.", Via: "http",
		Forked: true, Advised: true, Lease: "L", Journal: true, Opening: "info", Patient: true,
	}), origin{1, "f"}}
	var got state
	if err := json.Unmarshal([]byte(stored), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v, %v", got, err)
	}
	if written := string(record.Encode(want)); written != stored {
		t.Errorf("wrote %s", written)
	}
}

func TestRestartDoesNotExcuseAnAgentThatOnlyReadItsPrompt(t *testing.T) {
	db := newDB(t)
	config := Config{Limits: DefaultLimits, World: world.Find, Store: db.PutRepeat, Journal: db}
	first := New(config)
	opened, err := first.Open(t.Context(), Request{World: "circuit", Journal: true})
	if err != nil || opened.Advance(episode.Started) != nil || first.Close() != nil {
		t.Fatal(err)
	}
	second := New(config)
	defer second.Close()
	if err := second.Restore(t.Context()); err != nil {
		t.Fatal(err)
	}
	err = second.Journaled()[0].Leave(agent.Stop{Ending: EndingAbandoned})
	if status, _ := db.Status(opened.ID); err != nil || status != record.Scored {
		t.Errorf("it is %s: %v", status, err)
	}
}
