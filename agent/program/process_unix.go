//go:build unix

package program

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// notRunCodes are the shell's for a command that it cannot run or find.
var notRunCodes = []int{126, 127}

func shell(ctx context.Context, command string) *exec.Cmd {
	return inOwnGroup(exec.CommandContext(ctx, "/bin/sh", "-c", command))
}

func inOwnGroup(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

func killGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// wasSignalled reports whether a process, or a shell's child, was asked to end.
func wasSignalled(state *os.ProcessState) bool {
	status := state.Sys().(syscall.WaitStatus)
	return slices.ContainsFunc([]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM}, func(signal syscall.Signal) bool {
		return status.Signal() == signal || status.ExitStatus() == 128+int(signal)
	})
}
