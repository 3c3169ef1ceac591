package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"luca/agent/llm/sandbox"
	"luca/internal/lucatest"
)

func session(tb testing.TB) *sandbox.Session {
	lucatest.Program(tb, "bwrap")
	python := lucatest.Python(tb, "numpy", "scipy")
	command, err := sandbox.Find(func(name string) string { return map[string]string{"LUCA_PYTHON": python}[name] })
	if err != nil {
		tb.Fatal(err)
	}
	s := &sandbox.Session{Command: command, Seconds: 60}
	tb.Cleanup(s.Close)
	return s
}

// expect runs code, whose output and error together must hold each of the texts.
func expect(t *testing.T, s *sandbox.Session, code string, texts ...string) sandbox.Result {
	t.Helper()
	result, err := s.Run(t.Context(), code)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		if !strings.Contains(result.Output+result.Error, text) {
			t.Errorf("%s\ngave %.500q and %q, want %q", code, result.Output, result.Error, text)
		}
	}
	return result
}

func TestCodeSeesNothingOfTheHost(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "planted")
	t.Chdir(t.TempDir())
	planted, _ := filepath.Abs("planted")
	if err := os.WriteFile(planted, []byte("secret"), 0o644); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	self, _ := os.Executable()

	s := session(t)
	for _, path := range []string{planted, self, filepath.Join(lucatest.Root(), "go.mod"), fmt.Sprintf("/proc/%d/environ", os.Getpid())} {
		expect(t, s, fmt.Sprintf("open(%q).read()", path), "FileNotFoundError")
	}
	expect(t, s, "import os, ctypes; get = ctypes.CDLL(None).getenv; print('planted' in str(os.environ), get(b'OPENAI_API_KEY'))", "False 0")
	expect(t, s, fmt.Sprintf("import socket; socket.create_connection(('127.0.0.1', %d))", listener.Addr().(*net.TCPAddr).Port), "ConnectionRefusedError")
	expect(t, s, "import pip", "ModuleNotFoundError")
	for _, path := range []string{"/x", "/dev/shm/x", "/packages/x", "/usr/lib/x"} {
		expect(t, s, fmt.Sprintf("open(%q, 'w')", path), "Read-only")
	}
}

func TestLimitsStopTheCodeAndNotTheSession(t *testing.T) {
	s := session(t)
	expect(t, s, "open('kept', 'w').write('so far')")
	for code, want := range map[string]string{
		"while True: print('x' * 1000)":                              "output limit",
		"x = []\nwhile True: x.append(bytes(1 << 26))":               "MemoryError",
		"open('kept', 'ab').truncate(1 << 30)":                       "too large",
		"for i in range(99): open(str(i), 'wb').write(bytes(2**20))": "undone",
		"for i in range(1001): open(str(i), 'w')":                    "undone",
		"import os; os.fork()":                                       "PermissionError",
		"import ctypes; ctypes.string_at(0)":                         "signal 11",
		"1 +":                                                        "SyntaxError",
		"def f(): return 1 / 0\nf()":                                 "line 1, in f\n    def f()",
		"input()":                                                    "EOFError",
		"import os; os.kill(1, 9); os.kill(1, 2); print('still')":    "still",
	} {
		if result := expect(t, s, code, want); len(result.Output) > sandbox.MaxShown+100 {
			t.Errorf("%s gave %d bytes", code, len(result.Output))
		}
		expect(t, s, "import os; print(sorted(os.listdir()), open('kept').read())", "['kept', 'readings.json'] so far")
	}
	expect(t, s, "import threading; t = threading.Thread(target=print, args=['a thread']); t.start(); t.join()", "a thread\n")

	s.Close()
	s.Seconds = 1
	expect(t, s, "print('begun')\nwhile True: pass", "time limit of 1 s")
	expect(t, s, "import os, time; os.close(1); os.close(2); time.sleep(1000)", "time limit")
}

func TestASessionIsRebuiltFromItsResults(t *testing.T) {
	s, again := session(t), session(t)
	for _, code := range []string{
		"import os; os.makedirs('a/b'); f = open('a/random', 'wb'); f.write(os.urandom(99)); open('gone', 'w'); open('empty', 'w'); x = 1",
		"import os; os.remove('gone'); os.symlink('a', 'link'); open('mine.py', 'w').write('y = 7'); open('readings.json', 'w').write('junk')",
	} {
		again.Restore(expect(t, s, code))
	}
	const show = "import glob, json, mine, numpy; print(sorted(glob.glob('**', recursive=True)), json.load(open('readings.json')), mine.y, numpy.random.rand()); open('a/random', 'rb').read()"
	s.AddReading([]byte(`{"n":1}`))
	again.AddReading([]byte(`{"n":1}`))
	want := expect(t, s, show, "['a', 'a/b', 'a/random', 'empty', 'mine.py', 'readings.json'] [{'n': 1}] 7", "\nb")
	expect(t, again, show, want.Output)
	if len(want.Files) > 0 {
		t.Errorf("reading changed %v", want.Files)
	}
	expect(t, s, "x", "NameError")
}

func TestACommandThatHidesNothingIsRefused(t *testing.T) {
	lucatest.Python(t)
	command, _ := sandbox.Find(func(name string) string { return map[string]string{"LUCA_SANDBOX": "env"}[name] })
	if err := command.Check(t.Context()); err == nil || !strings.Contains(err.Error(), "it can see") {
		t.Errorf("got %v", err)
	}
}

// bubblewrap stands in for a container here.
func TestANamedCommand(t *testing.T) {
	s := session(t)
	end := slices.Index(s.Command, "--chdir")
	container := slices.Concat(s.Command[:end-2], []string{"--symlink", s.Command[end+2], "/bin/python3", "--setenv", "PATH", "/bin"})
	s.Command, _ = sandbox.Find(func(name string) string { return map[string]string{"LUCA_SANDBOX": strings.Join(container, " ")}[name] })
	expect(t, s, "import numpy; print(numpy.ones(3).sum())", "3.0")
}

func TestASandboxThatDiesIsStartedAgain(t *testing.T) {
	s := session(t)
	expect(t, s, "open('kept', 'w').write('so far')")
	// The driver can then open no file.
	expect(t, s, "import resource; open('lost', 'w'); resource.prlimit(1, resource.RLIMIT_NOFILE, (0, 0))", "undone")
	expect(t, s, "import os; print(sorted(os.listdir()))", "['kept', 'readings.json']")
	expect(t, s, "import resource; open('big', 'wb').write(bytes(15 << 20)); resource.prlimit(1, resource.RLIMIT_AS, (0, 0))", "crashed the sandbox")
	expect(t, s, "open('kept').read()", "so far")
}
