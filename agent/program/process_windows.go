package program

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// notRunCodes is the shell's for a command that it cannot find.
var notRunCodes = []int{9009}

func shell(ctx context.Context, command string) *exec.Cmd {
	cmd := inOwnGroup(exec.CommandContext(ctx, "cmd"))
	cmd.SysProcAttr.CmdLine = `cmd /d /s /c "` + command + `"` // which has quoting rules of its own
	return cmd
}

func inOwnGroup(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	return cmd
}

// killGroup ends a process's tree. Once the process has been waited for, its id may be another's.
func killGroup(leader *os.Process) error {
	var err error
	if held := leader.WithHandle(func(uintptr) {
		err = exec.Command("taskkill", "/t", "/f", "/pid", strconv.Itoa(leader.Pid)).Run()
	}); held != nil {
		return os.ErrProcessDone
	}
	return err
}
