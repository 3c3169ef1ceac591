package guarantee_test

import (
	"testing"

	"luca/world"
	"luca/world/organism"
	"luca/world/organism/guarantee"
)

// Each check must be able to fail, so each is shown an instance that breaks it.
func TestEachBrokenGuaranteeIsCaught(t *testing.T) {
	c, err := organism.World{}.Configure(world.Settings{"tier": "hard", "mode": "disease"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for broken, spoil := range map[string]func(*organism.Instance){
		"":                   func(*organism.Instance) {},
		guarantee.Readouts:   func(in *organism.Instance) { in.Modules = append(in.Modules, "empty") },
		guarantee.Centred:    func(in *organism.Instance) { in.Phenotypes[1].Bias += 1e-3 },
		guarantee.TasksPosed: func(in *organism.Instance) { in.Tasks[1] = in.Tasks[0] },
		guarantee.TasksTrue:  func(in *organism.Instance) { in.Tasks[1].Truth[2] += 1e-4 },
		guarantee.TasksMove:  func(in *organism.Instance) { in.Gain = 0.01 },
		guarantee.Treatable:  func(in *organism.Instance) { in.Gain = 0.01 },
		guarantee.NonAdditive: func(in *organism.Instance) {
			in.Gain = 0.3
		},
		guarantee.Latent: func(in *organism.Instance) {
			in.Genes = append(in.Genes, organism.Gene{Name: "G021", Latent: true})
			in.Rest, in.Fault, in.Tasks = append(in.HealthyRest, 0.5), nil, nil
		},
	} {
		in, err := c.(*organism.Condition).Draw(t.Context(), world.Key{})
		if err != nil {
			t.Fatal(err)
		}
		spoil(in)
		findings, err := guarantee.Check(in)
		if err != nil {
			t.Fatal(err)
		}
		for _, g := range guarantee.All {
			if held, checked := findings.Held[g]; g == broken && (held || !checked) || broken == "" && !held {
				t.Errorf("with %q broken, %q holds: %v (checked: %v)", broken, g, held, checked)
			}
		}
	}
}
