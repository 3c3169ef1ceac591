package reward_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"luca/episode"
	"luca/reward"
	"luca/world"
	_ "luca/world/all"
)

func under(t *testing.T, name string, settings world.Settings, text string) (plain, paid *episode.Env, err error) {
	t.Helper()
	w, err := world.Find(name)
	if err == nil {
		plain, err = episode.NewEnv(w, settings, nil, "", episode.Secret{})
	}
	if err != nil {
		t.Fatal(err)
	}
	r, err := reward.Parse(text)
	if err == nil {
		paid, err = plain.WithReward(t.Context(), r)
	}
	return plain, paid, err
}

var diseased = world.Settings{"mode": "disease"}

func TestEqualRewardsAreSpeltAlike(t *testing.T) {
	for text, want := range map[string]string{
		" ":                                      "",
		"call_cost=0":                            "",
		"Skill = 1.0":                            "skill",
		"skill=.50, diagnosis, rescue=0":         "diagnosis,skill=0.5",
		"measurement_cost=1e-2, call_cost=1":     "earned,call_cost=1,measurement_cost=0.01",
		"rescue=11,collateral=-1,call_cost=0.25": "collateral=-1,rescue=11,call_cost=0.25",
	} {
		r, err := reward.Parse(text)
		again, _ := reward.Parse(r.String())
		if err != nil || r.String() != want || again.String() != want {
			t.Errorf("%q is %q, then %q: %v", text, r, again, err)
		}
	}
}

func TestPayIsTheWeightedSumLessCosts(t *testing.T) {
	r, err := reward.Parse("rescue=2,collateral=-0.25,call_cost=0.125,measurement_cost=0.5")
	if got := r.Pay(world.Scores{"rescue": 0.5, "collateral": 2, "earned": 1}, 4, 3); err != nil || got != 1-0.5-0.5-1.5 {
		t.Error(got, err)
	}
}

func TestRewardsThatPayForTheWrongThingAreRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"collateral":          "is worse",
		"rescue,collateral=1": "is worse",
		"collateral=-1":       "doing nothing",
		"skill=0":             "doing nothing",
		"rescue,skill=-1":     "is better",
		"skill,rmse=-1":       "not every episode",
		"skil":                "choose a reward from earned, composite",
		"call_cost=-1":        "from 0 to",
		"call_cost":           "from 0 to",
		"skill=NaN":           "cannot read",
		"skill,":              "cannot read",
		"skill,skill=2":       "twice",
	} {
		if _, _, err := under(t, "organism", diseased, text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestPromptNamesTheRewardAndJustItsTools(t *testing.T) {
	for _, w := range world.All() {
		about, settings := w.About(), world.Settings{}
		if about.Name == "organism" {
			settings = diseased
		}
		for _, score := range about.Scores {
			if !score.Rewardable() {
				continue
			}
			plain, paid, err := under(t, about.Name, settings, score.Name+"=2,measurement_cost=0.01")
			if err != nil {
				t.Fatal(err)
			}
			brief := paid.Brief()
			told := brief.Prompt
			for _, tool := range brief.Tools {
				told += tool.Description
			}
			for _, tool := range about.Tools {
				offered := slices.ContainsFunc(brief.Tools, func(each world.Tool) bool { return each.Name == tool.Name })
				if named := strings.Contains(told, tool.Name); named != offered && tool.Name != world.EndTool {
					t.Errorf("%s, %s: %s is named: %v, and offered: %v", about.Name, score.Name, tool.Name, named, offered)
				}
			}
			if !strings.Contains(told, "Your reward is 2 * "+score.Name+" - 0.01 * measurements") || !strings.Contains(told, score.Help) ||
				regexp.MustCompile(`(?i)unspent|overall score`).MatchString(told) || paid.Group("", nil).Key() == plain.Group("", nil).Key() {
				t.Errorf("%s, %s: %s", about.Name, score.Name, told)
			}
		}
	}
}
