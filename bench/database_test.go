//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"luca/internal/lucatest"
)

var hundredThousandFolder string

// hundredThousand returns a folder whose luca.db holds 100,000 played episodes, of
// both worlds, with an ablation, a scaling series and some audits. It is made once
// for all the benchmarks of a run, which must not write to it.
func hundredThousand(b *testing.B) string {
	b.Helper()
	if hundredThousandFolder != "" {
		return hundredThousandFolder
	}
	folder := filepath.Join(filepath.Dir(lucatest.Binary(b)), "hundred-thousand")
	if err := os.RemoveAll(folder); err != nil {
		b.Fatal(err)
	}
	if err := os.Mkdir(folder, 0o755); err != nil {
		b.Fatal(err)
	}
	const baselines = " --agent random,heuristic,causal-sweep"
	for _, command := range []string{
		"run --seeds 0-3999" + baselines, // 72,000
		"run --seeds 0-3999 --tier medium --mode healthy --variant backwards" + baselines,       // 12,000
		"run --seeds 0-999 --tier medium --mode healthy --genes 40,80 --agent random,heuristic", // 4,000
		"run --seeds 0-3999 --world circuit --agent no-experiments,random,classical",            // 12,000
		"audit --seeds 0-299 --world circuit",
	} {
		lucatest.Run(b, folder, strings.Fields(command)...)
	}
	hundredThousandFolder = folder
	return folder
}
