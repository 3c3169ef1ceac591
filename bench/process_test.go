//go:build linux

package bench

import (
	"os"
	"runtime/debug"
	"syscall"
)

// forgetPeak lowers this process's own peak memory to what it holds now. Linux
// starts a child's peak from there.
func forgetPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0) // if it fails, peaks only read high
}

// peakMB is the most memory that a finished process held, or that this one had held when it started.
func peakMB(state *os.ProcessState) float64 {
	defer forgetPeak()
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// cpuSeconds is the processor time that a finished process used.
func cpuSeconds(state *os.ProcessState) float64 {
	return (state.UserTime() + state.SystemTime()).Seconds()
}
