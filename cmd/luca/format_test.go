package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"luca/internal/fakemodel"
	"luca/internal/lucatest"
	"luca/internal/store"
	"luca/record"
)

// Each released format has samples, with what they exported then. They hold
// files, audits, a secret, models' turns, and every status.
func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	for format := 1; format <= store.FormatVersion; format++ {
		samples, _ := filepath.Glob(fmt.Sprintf("testdata/format-%d*.db", format))
		if samples == nil {
			t.Errorf("format %d has no sample: TestWriteSample makes one", format)
		}
		for _, sample := range samples {
			s := newSampler(t, lucatest.Binary(t), nil)
			database, then := s.read(sample), s.read(strings.TrimSuffix(sample, "db")+"jsonl")
			s.write("luca.db", database)
			s.write("then.jsonl", then)
			s.write("now.jsonl", s.run("export"))
			s.run("report")
			s.run("merge luca.db then.jsonl now.jsonl --db merged.db")
			s.run("merge now.jsonl luca.db --db imported.db")
			if s.read(filepath.Join(s.dir, "luca.db")) != database {
				t.Errorf("reading %s changed it", sample)
			}
			s.run("run --agent random --world circuit --seeds 7") // which migrates it
			for _, name := range []string{"luca.db", "merged.db", "imported.db"} {
				now := map[string]gjson.Result{}
				for _, r := range asList(s.run("export --db " + name)).Array() {
					now[r.Get("id").Str] = r
					if r.Get("status").Str == "scored" && !r.Get("scores.earned").Exists() {
						t.Errorf("%s: %s lacks earned", sample, r.Get("id"))
					}
				}
				for _, r := range asList(then).Array() {
					requireAllOf(t, sample+" as "+name, r, now[r.Get("id").Str])
				}
			}
		}
	}
}

func TestNothingInASampleIsPlayedOrPaidForAgain(t *testing.T) {
	samples, _ := filepath.Glob("testdata/format-*-in-progress.db")
	for _, sample := range samples {
		var requests, repaid atomic.Int64
		s := newSampler(t, lucatest.Binary(t), func(r *fakemodel.Request) fakemodel.Reply {
			requests.Add(1)
			if len(r.Results) < samplePaidTurns {
				repaid.Add(1)
			}
			return fakemodel.Scientist(sampleExperiments)(r)
		})
		s.write("luca.db", s.read(sample))
		s.run("verify", sampleSecret)
		before := s.run("export")
		s.playRuns()
		if s.run("export") != before || requests.Load() > 0 {
			t.Errorf("%s: the runs that had finished changed it, with %d requests", sample, requests.Load())
		}

		turns := len(asList(s.run("export --agent keen --seeds 0")).Get("0.turns").Array())
		s.write("study.yaml", strings.Replace(sampleStudy, "keen", "renamed", 1))
		if strings.Contains(sample, "format-1") { // in which a label may be all that marks a model
			if out := s.fails("run study.yaml --seeds 0-1"); !strings.Contains(out, `luca label "keen" "renamed"`) {
				t.Error(out)
			}
			s.run("label keen renamed")
		}
		s.run("run study.yaml --seeds 0-1")
		s.run("run study.yaml --seeds 0-2 --agent renamed")
		if want := 4 * (turns - samplePaidTurns); requests.Load() != int64(want) || repaid.Load() > 0 {
			t.Errorf("%s: finishing took %d requests, not %d, and %d were paid for before", sample, requests.Load(), want, repaid.Load())
		}
		s.run("verify --study study.yaml --seeds 0-1 --skip-audits")
		if left := s.experiment(); left != 6 {
			t.Errorf("%s: after the open stdio episode's second experiment of 8, %d are left", sample, left)
		}

		// Today's records of the same commands agree with the sample's.
		fresh := newSampler(t, s.binary, fakemodel.Scientist(sampleExperiments))
		fresh.playRuns()
		fresh.write("sample.db", s.read(sample))
		fresh.run("merge sample.db")
	}
}

func asList(lines string) gjson.Result {
	return gjson.Parse("[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]")
}

// requireAllOf lets now have more fields than then, and no other difference.
func requireAllOf(t *testing.T, path string, then, now gjson.Result) {
	t.Helper()
	switch {
	case then.IsObject():
		for name, value := range then.Map() {
			requireAllOf(t, path+"."+name, value, now.Map()[name])
		}
	case then.IsArray() && len(then.Array()) == len(now.Array()):
		for i, value := range then.Array() {
			requireAllOf(t, fmt.Sprint(path, ".", i), value, now.Array()[i])
		}
	case then.Str == record.EvidenceLacking && now.Str == record.EvidenceUnderused: // which was split from it
	case then.Raw != now.Raw:
		t.Errorf("%s was %.80s and is now %.80s", path, then.Raw, now.Raw)
	}
}
