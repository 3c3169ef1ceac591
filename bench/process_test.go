//go:build linux

package bench

import (
	"os"
	"syscall"
)

// peakMB is the most memory that a finished process held.
func peakMB(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// cpuSeconds is the processor time that a finished process used.
func cpuSeconds(state *os.ProcessState) float64 {
	return (state.UserTime() + state.SystemTime()).Seconds()
}
