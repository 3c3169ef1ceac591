//go:build linux

package main

import (
	"regexp"
	"syscall"
	"testing"
	"time"

	"luca/internal/lucatest"
)

func TestOneSignalEndsACommandWithNothingToSave(t *testing.T) {
	export := lucatest.Command(t, t.TempDir(), "organism", "export", "--genes", "2000")
	file, err := export.StdoutPipe()
	if err == nil {
		err = export.Start()
	}
	if err == nil {
		_, err = file.Read(make([]byte, 1)) // the rest overfills the pipe, so the command waits
	}
	if err == nil {
		err = export.Process.Signal(syscall.SIGTERM)
	}
	if err != nil {
		t.Fatal(err)
	}
	// One that ignored the signal would wait for ever. Closing at once would race the signal with SIGPIPE.
	defer time.AfterFunc(time.Minute, func() { _ = file.Close() }).Stop()
	if err := export.Wait(); export.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGTERM {
		t.Errorf("it ended with %v", err)
	}
}

// A sparse organism of this size would be drawn 133 times.
func TestHopelessDenseSettingsAreGivenUpEarly(t *testing.T) {
	said, _ := lucatest.Command(t, t.TempDir(), "organism", "export", "--rules", "published", "--genes", "300", "--inter-density", "1", "--steepness", "0.01").CombinedOutput()
	if !regexp.MustCompile(`no valid organism in \d\d? draws`).Match(said) {
		t.Errorf("got %.200s", said)
	}
}
