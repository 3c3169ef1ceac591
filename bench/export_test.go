//go:build linux

package bench

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"luca/internal/lucatest"
)

// BenchmarkExport writes 3,000 episodes in each form, and reads them back.
func BenchmarkExport(b *testing.B) {
	folder := b.TempDir()
	lucatest.Run(b, folder, "run", "--agent", "causal-sweep", "--seeds", "0-499")
	if err := os.WriteFile(filepath.Join(folder, "luca.jsonl"), []byte(lucatest.Run(b, folder, "export")), 0o644); err != nil {
		b.Fatal(err)
	}
	for name, args := range map[string]string{
		"records": "export", "episodes": "export --format csv", "experiments": "export --table experiments", "chat": "export --format chat",
		"verify=database": "verify", "verify=export": "verify luca.jsonl",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				cmd := lucatest.Command(b, folder, strings.Fields(args)...)
				cmd.Stdout = io.Discard
				if err := cmd.Run(); err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(cpuSeconds(cmd.ProcessState), "cpu-s")
				b.ReportMetric(peakMB(cmd.ProcessState), "peak-MB")
			}
		})
	}
}
