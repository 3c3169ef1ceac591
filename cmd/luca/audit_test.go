package main

import (
	"encoding/json"
	"strings"
	"testing"

	"luca/internal/lucatest"
)

func TestAuditOfOneEpisodeIsShownAndStored(t *testing.T) {
	dir := t.TempDir()
	lucatest.Run(t, dir, "run", "--world", "circuit", "--agent", "random", "--seeds", "0-1")
	var first struct{ ID string }
	if err := json.NewDecoder(strings.NewReader(lucatest.Run(t, dir, "export"))).Decode(&first); err != nil {
		t.Fatal(err)
	}
	shown := lucatest.Run(t, dir, "audit", first.ID[:8])
	if strings.Count(shown, "clamp-") != 8 || !strings.Contains(shown, "design gap") || shown != lucatest.Run(t, dir, "audit", first.ID) {
		t.Errorf("got:\n%s", shown)
	}
	if n := strings.Count(lucatest.Run(t, dir, "export"), `"audit":`); n != 1 {
		t.Errorf("%d audits are stored, want 1", n)
	}
}
