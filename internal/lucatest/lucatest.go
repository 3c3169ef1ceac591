// Package lucatest helps tests and benchmarks use the real program.
package lucatest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Root is the repository's top folder.
func Root() string { return root }

// root is found before any test changes folder. A source file's own path is not known under -trimpath.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Binary returns the path of luca, built from this tree without the race
// detector. All packages share one build, in the tree's .build folder.
func Binary(tb testing.TB) string {
	tb.Helper()
	path, err := buildLuca()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

var buildLuca = sync.OnceValues(func() (string, error) { return build("cmd/luca") })

// build compiles the command in a folder of the tree, and returns its path.
func build(source string) (string, error) {
	folder := filepath.Join(Root(), ".build")
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	// Listing the sources tells the test cache that results depend on them.
	for _, sources := range []string{source, "agent", "audit", "cli", "episode", "internal", "python/luca_world", "python/run_agent.py", "record", "report", "reward", "vector", "view", "world"} {
		if err := filepath.WalkDir(filepath.Join(Root(), sources), func(_ string, _ os.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
	}
	cmd := exec.Command("go", "build", "-o", folder+string(filepath.Separator), "./"+source)
	cmd.Dir = Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", source, err, output)
	}
	return exec.LookPath(filepath.Join(folder, filepath.Base(source)))
}

// Command prepares luca to run in dir. It is killed when the test ends.
func Command(tb testing.TB, dir string, args ...string) *exec.Cmd {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), Binary(tb), args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "LUCA_SECRET=", "LUCA_TOKEN=")
	return cmd
}

// Run runs luca in dir and returns its standard output. The test fails if luca does.
func Run(tb testing.TB, dir string, args ...string) string {
	tb.Helper()
	return Output(tb, Command(tb, dir, args...))
}

// Output runs any command and returns its standard output. The test fails if the command does.
func Output(tb testing.TB, cmd *exec.Cmd) string {
	tb.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s: %v\n%s%s", cmd, err, output, &stderr)
	}
	return string(output)
}

// Missing skips a test that lacks an extra, such as a browser. In CI, where
// every extra is installed, it fails the test instead.
func Missing(tb testing.TB, extra string) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf("CI must provide %s", extra)
	}
	tb.Skipf("needs %s", extra)
}

// Program finds an extra program on the PATH, or calls Missing.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name+" on the PATH")
	}
	return path
}

// Python returns a Python that can import the modules, or calls Missing.
func Python(tb testing.TB, modules ...string) string {
	tb.Helper()
	path := Program(tb, "python3")
	const check = "import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))"
	if exec.Command(path, append([]string{"-c", check}, modules...)...).Run() != nil {
		Missing(tb, "the Python modules "+strings.Join(modules, ", "))
	}
	return path
}
