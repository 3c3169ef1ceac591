package pathway_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"testing"

	"luca/record"
	"luca/world"
	"luca/world/pathway"
	"luca/world/portable"
)

// BenchmarkEpisode opens an episode, spends its budget in eight rounds, and submits a model of the true one's size.
func BenchmarkEpisode(b *testing.B) {
	for _, tier := range []string{"easy", "medium", "hard", "extreme"} {
		b.Run(tier, func(b *testing.B) {
			settings := world.Settings{"tier": tier}
			condition, in := configure(b, settings, ""), draw(b, settings, "", 0)
			var plates []json.RawMessage
			for round := range in.Rounds {
				plates = append(plates, record.Encode(randomPlate(in, int64(round), in.Budget/in.Rounds)))
			}
			model := record.Encode(in.Model())
			for seed := int64(0); b.Loop(); seed++ {
				e, err := condition.Open(b.Context(), world.Key{}.For("seed", seed))
				if err != nil {
					b.Fatal(err)
				}
				e.Call(pathway.ToolInfo, nil)
				for _, plate := range plates {
					if reply := e.Call(pathway.ToolRun, plate); reply.Refused() {
						b.Fatal(reply.Result)
					}
				}
				e.Call(pathway.ToolSubmit, model)
				e.End()
			}
		})
	}
}

// BenchmarkSlowestModel scores models at the limits. Each has a counter that never
// repeats, so all 512 steps are run, and 20 regulators in every other rule.
func BenchmarkSlowestModel(b *testing.B) {
	for _, genes := range []int{32, pathway.MaxGenes} {
		b.Run(strconv.Itoa(genes), func(b *testing.B) {
			in, dice := draw(b, world.Settings{"genes": strconv.Itoa(genes)}, "", 0), portable.NewStream(world.Key{})
			rules, carry := map[string]string{"G1": "!G1"}, "G1"
			for bit := 2; bit <= 10; bit++ {
				rules[fmt.Sprint("G", bit)] = fmt.Sprintf("G%d&!(%s)|!G%[1]d&%[2]s", bit, carry)
				carry += fmt.Sprint("&G", bit)
			}
			for _, gene := range in.Genes()[10:] {
				rules[gene] = "G1"
				for i := 1; i < (pathway.MaxSymbols-400)/2/(genes-10); i++ {
					rules[gene] += fmt.Sprintf("%cG%d", "&|"[dice.Below(2)], 1+i%pathway.MaxRegulators)
				}
			}
			model := string(record.Encode(map[string]any{"rules": rules}))
			for b.Loop() {
				e := in.Open()
				ask[world.Ended](b, e, pathway.ToolSubmit, model)
				e.End()
			}
		})
	}
}
