package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"time"
)

// maxLine bounds a reply of the driver's, which holds the files in base64.
const maxLine = 4 * MaxDisk

// A process is a running driver.
type process struct {
	cmd     *exec.Cmd
	stop    context.CancelFunc
	input   io.WriteCloser
	replies *bufio.Scanner
	stderr  tail
}

func start(ctx context.Context, command Command) (p *process, err error) {
	p = new(process)
	ctx, p.stop = context.WithCancel(ctx)
	p.cmd = exec.CommandContext(ctx, command[0], command[1:]...)
	p.cmd.Env, p.cmd.Stderr = environment(), &p.stderr
	// The driver ends with its input. Killing a container's client would leave the container.
	p.cmd.Cancel, p.cmd.WaitDelay = func() error { return p.input.Close() }, 2*time.Second
	var output io.ReadCloser
	if p.input, err = p.cmd.StdinPipe(); err == nil {
		output, err = p.cmd.StdoutPipe()
	}
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		p.stop()
		return nil, err
	}
	context.AfterFunc(ctx, func() { output.Close() })
	p.replies = bufio.NewScanner(output)
	p.replies.Buffer(nil, maxLine)
	return p, nil
}

// exchange sends a request and reads its reply. After an error the process has ended.
func (p *process) exchange(request, reply any, patience time.Duration) error {
	defer time.AfterFunc(patience, p.stop).Stop()
	if json.NewEncoder(p.input).Encode(request) == nil && p.replies.Scan() && json.Unmarshal(p.replies.Bytes(), reply) == nil {
		return nil
	}
	p.close()
	return errors.New(cmp.Or(lastLine(string(p.stderr)), "it ended without a reply"))
}

func (p *process) close() {
	p.stop()
	_ = p.cmd.Wait() // which reports only that it was stopped
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(text []byte) (int, error) {
	*t = append(*t, text...)
	*t = (*t)[max(0, len(*t)-4096):]
	return len(text), nil
}
