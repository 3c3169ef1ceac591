//go:build unix

package program

import (
	"context"
	"os"
	"os/exec"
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
