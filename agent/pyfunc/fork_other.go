//go:build !linux

package pyfunc

import "luca/agent/program"

// Each episode starts an interpreter: Windows cannot fork, and macOS's system
// libraries may crash in a forked child.
const playMode = "play"

type forkServers struct{}

func (*forkServers) adopt(*program.Program, []string) {}

func (*forkServers) close() {}
