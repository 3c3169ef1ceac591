//go:build linux

package bench

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"luca/internal/lucatest"
	"luca/report"
)

// BenchmarkPages times every page on 100,000 episodes, with two of 1,280 genes
// among them. Each figure is the slowest of five warm requests for the slowest
// page of its kind; "following" has a new episode stored before each request.
func BenchmarkPages(b *testing.B) {
	dir := b.TempDir()
	database, err := os.ReadFile(filepath.Join(hundredThousand(b), "luca.db"))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "luca.db"), database, 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
	lucatest.Run(b, dir, strings.Fields("run --genes 1280 --tier medium --mode disease --seeds 0 --agent heuristic,causal-sweep")...)
	server := lucatest.Serve(b, dir)
	ask := func(method, path, form string) (page string, ms float64) {
		start := time.Now()
		status, page := lucatest.Request(b, method, server.URL+path, form, "Authorization", "Bearer "+server.Token, "Content-Type", "application/x-www-form-urlencoded")
		if status != http.StatusOK {
			b.Fatalf("%s: %d %s", path, status, page)
		}
		return page, float64(time.Since(start).Microseconds()) / 1000
	}
	links := func(path, prefix string) []string {
		page, _ := ask("GET", path, "")
		return regexp.MustCompile(prefix+`[0-9a-f]{24}`).FindAllString(page, -1)
	}
	_, cold := ask("GET", "/", "")
	b.ReportMetric(cold, "first-page-ms")

	pages := map[string][]string{"results": {"/?tier=hard"}, "list": {"/episodes", "/episodes?order=lowest&page=900", "/episodes?only.fault_type=PERSIST"}}
	for _, id := range report.SectionIDs() {
		pages["results"] = append(pages["results"], "/?section="+id)
	}
	for _, genes := range []string{"20", "1280"} {
		two := links("/episodes?tier=medium&mode=disease&only.seed=0&genes="+genes, "/episodes/")
		pages["episode-"+genes] = []string{two[0], two[1], two[0] + "?beside=" + strings.TrimPrefix(two[1], "/episodes/")}
		pages["organism-"+genes] = []string{two[0] + "/organism"}
		ask("POST", "/play", "world=organism&name=benchmark&set:mode=disease&set:genes="+genes)
	}
	pages["play"] = append(links("/play", "/play/"), "/play")
	pages["following"] = []string{"/", "/?section=audit", "/episodes"}
	for kind, paths := range pages {
		slowest := 0.0
		for _, path := range paths {
			ask("GET", path, "")
			for range 5 {
				if kind == "following" {
					_, url := server.Open(b, `{}`)
					lucatest.Request(b, "POST", url+"/end", "")
				}
				_, ms := ask("GET", path, "")
				slowest = max(slowest, ms)
			}
		}
		b.ReportMetric(slowest, kind+"-ms")
	}
	b.ReportMetric(peakMB(server.Stop()), "peak-MB")
}
