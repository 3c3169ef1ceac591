package python_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"luca/internal/lucatest"
)

// extras lists what a suite needs beside pytest. tests/requirements.txt says how to install it all.
var extras = map[string]struct{ modules, programs, folders []string }{
	"agents":  {modules: []string{"numpy"}},
	"data":    {modules: []string{"pandas"}},
	"inspect": {modules: []string{"inspect_ai"}},
	"install": {modules: []string{"hatchling", "inspect_ai", "pip"}, programs: []string{"git"}},
	"mcp":     {modules: []string{"mcp"}, programs: []string{"node"}, folders: []string{"node_modules", ".mcp2"}},
	"openenv": {modules: []string{"openenv"}},
	"session": {modules: []string{"numpy"}, programs: []string{"openssl"}},
	"vector":  {modules: []string{"gymnasium"}},
}

// TestPython runs each of the pytest suites against the program built from this tree.
func TestPython(t *testing.T) {
	root := lucatest.Root()
	suites, _ := fs.Glob(os.DirFS("tests"), "test_*.py")
	if len(suites) == 0 {
		t.Fatal("there are no suites")
	}
	// Listing what the suites read tells the test cache that results depend on it.
	for _, folder := range []string{root, filepath.Join(root, "docs"), filepath.Join(root, "examples"), ".", "tests/clients"} {
		if _, err := os.ReadDir(folder); err != nil {
			t.Fatal(err)
		}
	}
	for _, suite := range suites {
		name := strings.TrimSuffix(strings.TrimPrefix(suite, "test_"), ".py")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			needs := extras[name]
			python := lucatest.Python(t, append(needs.modules, "pytest")...)
			for _, program := range needs.programs {
				lucatest.Program(t, program)
			}
			for _, folder := range needs.folders {
				if _, err := os.Stat(filepath.Join("tests", folder)); err != nil {
					lucatest.Missing(t, "python/tests/"+folder+", as python/tests/requirements.txt describes")
				}
			}
			cmd := exec.CommandContext(t.Context(), python, "-m", "pytest", "-q", "-p", "no:cacheprovider",
				"--basetemp", t.TempDir(), filepath.Join("tests", suite))
			cmd.Env = append(os.Environ(), "LUCA_BINARY="+lucatest.Binary(t), "PYTHONPATH="+filepath.Join(root, "python"), "LUCA_SECRET=")
			t.Log(lucatest.Output(t, cmd))
		})
	}
}
