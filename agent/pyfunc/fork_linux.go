package pyfunc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"luca/agent/program"
	"luca/record"
)

const playMode = "serve"

// forkServers are interpreters that have started but have never loaded the
// agent. Each plays an episode at a time, in a child, so starting is paid for once.
type forkServers struct {
	mu   sync.Mutex
	idle []*forkServer
}

// adopt makes a program run as a fork of an idle server, or of a new one.
func (f *forkServers) adopt(p *program.Program, libraries []string) {
	argv := slices.Concat(p.Argv, libraries)
	p.Run = func(ctx context.Context, env []string, output io.Writer) (exit program.Exit, err error) {
		server := f.take()
		if server == nil {
			if server, err = startForkServer(argv, env); err != nil {
				return 0, err
			}
		}
		if exit, err = server.run(ctx, env, output); err != nil {
			server.close()
			return 0, fmt.Errorf("its interpreter was lost: %w: %s", err, tail(server.stderr.String()))
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.idle = append(f.idle, server)
		return exit, nil
	}
}

func (f *forkServers) take() (server *forkServer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if last := len(f.idle) - 1; last >= 0 {
		server, f.idle = f.idle[last], f.idle[:last]
	}
	return server
}

func (f *forkServers) close() {
	for server := f.take(); server != nil; server = f.take() {
		server.close()
	}
}

// A forkServer is the runner in its serve mode, which describes the messages.
type forkServer struct {
	cmd    *exec.Cmd
	conn   *net.UnixConn
	stderr bytes.Buffer
}

func startForkServer(argv, env []string) (*forkServer, error) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_SEQPACKET|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "luca"), os.NewFile(uintptr(pair[1]), "python")
	defer ours.Close()
	defer theirs.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, err
	}
	s := &forkServer{cmd: exec.Command(argv[0], argv[1:]...), conn: conn.(*net.UnixConn)}
	s.cmd.Env, s.cmd.ExtraFiles, s.cmd.Stderr, s.cmd.WaitDelay = env, []*os.File{theirs}, &s.stderr, time.Second
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // so that Ctrl-C reaches only us
	if err := s.cmd.Start(); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return s, nil
}

func (s *forkServer) run(ctx context.Context, env []string, output io.Writer) (program.Exit, error) {
	// The server has the rest of the environment, which is the same for every episode.
	urls := map[string]string{}
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); name == "LUCA_EPISODE_URL" || name == "LUCA_MCP_URL" {
			urls[name] = value
		}
	}
	printed, pipe, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer printed.Close()
	_, _, err = s.conn.WriteMsgUnix(record.Encode(urls), syscall.UnixRights(int(pipe.Fd())), nil)
	_ = pipe.Close()
	if err != nil {
		return 0, err
	}

	giveUp := context.AfterFunc(ctx, func() { _ = s.conn.Close() })
	child, err := s.receive()
	if !giveUp() && err == nil {
		err = ctx.Err()
	}
	kill := func() {
		if child > 1 {
			_ = syscall.Kill(-child, syscall.SIGKILL) // which fails if nothing is left of it
		}
	}
	if err != nil || child <= 1 {
		kill()
		return 0, cmp.Or(err, errors.New("the child died as it was forked"))
	}

	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(output, printed) })
	stop := context.AfterFunc(ctx, kill)
	exit, err := s.receive()
	stop()
	kill()
	_ = printed.SetReadDeadline(time.Now().Add(2 * time.Second)) // for a process that has left the group
	copying.Wait()
	return program.Exit(exit), err
}

func (s *forkServer) receive() (int, error) {
	var message [32]byte
	n, err := s.conn.Read(message[:])
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(message[:n]))
}

func (s *forkServer) close() {
	_ = s.conn.Close()
	_ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL)
	_ = s.cmd.Wait()
}
