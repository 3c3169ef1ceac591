package lucatest

import (
	"encoding/json"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// A Calibration is what bench/calibrate found, over all the tiers that it played.
type Calibration struct {
	Sure                int     // faults to which the reader gave 0.9 or more
	Right               float64 // the share of those that were true
	Intervals, Coverage float64 // its 90% intervals, and the share that held the truth
	// Scores are the agent's own means.
	Scores map[string]float64
}

var buildCalibrate = sync.OnceValues(func() (string, error) { return build("bench/calibrate") })

// Calibrate runs bench/calibrate, without the race detector.
func Calibrate(tb testing.TB, args string) Calibration {
	tb.Helper()
	program, err := buildCalibrate()
	if err != nil {
		tb.Fatal(err)
	}
	cmd := exec.CommandContext(tb.Context(), program, strings.Fields(args)...)
	lines := strings.Split(strings.TrimSpace(Output(tb, cmd)), "\n")
	c := Calibration{Scores: map[string]float64{}}
	var right, intervals, covered float64
	for _, line := range lines {
		var tier struct {
			Sure               int
			Right              float64 `json:"sure_right"`
			Intervals, Covered float64
			Scores             map[string]float64
		}
		if err := json.Unmarshal([]byte(line), &tier); err != nil {
			tb.Fatal(err)
		}
		c.Sure, right, intervals, covered = c.Sure+tier.Sure, right+tier.Right, intervals+tier.Intervals, covered+tier.Covered
		for name, score := range tier.Scores {
			c.Scores[name] += score / float64(len(lines))
		}
	}
	c.Intervals = intervals
	c.Right, c.Coverage = right/float64(max(c.Sure, 1)), covered/max(intervals, 1)
	return c
}
