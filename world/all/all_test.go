package all_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"luca/agent"
	"luca/world"
	_ "luca/world/all"
)

const root = "../.."

// ownerOf names the world whose folders hold a package, or is empty for shared code.
func ownerOf(dir string) string {
	if dir == "examples/threshold" {
		return "threshold"
	}
	if dir == "agent/bayes" || dir == "agent/lab" { // public since the first release
		return "organism"
	}
	if parts := strings.Split(dir, "/"); len(parts) > 1 && parts[0] == "world" && slices.Contains(world.Names(), parts[1]) {
		return parts[1]
	}
	return ""
}

// eachSource visits the program's Go files: neither tests nor what only they use.
func eachSource(t *testing.T, visit func(path, dir string, file *ast.File)) {
	apart := []string{"bench", "internal/fakemodel", "internal/lucatest", "python/tests", "world/all", "world/worldtest"}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(strings.TrimPrefix(path, filepath.FromSlash(root+"/")))
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains(apart, name) || entry.Name() == "testdata" || entry.Name() == ".git"):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err == nil {
			visit(name, filepath.ToSlash(filepath.Dir(name)), file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func imports(file *ast.File) (paths []string) {
	for _, spec := range file.Imports {
		paths = append(paths, strings.Trim(spec.Path.Value, `"`))
	}
	return paths
}

func TestOnlyAWorldImportsItsOwnPackages(t *testing.T) {
	own := 0
	eachSource(t, func(path, dir string, file *ast.File) {
		for _, imported := range imports(file) {
			owner := ownerOf(strings.TrimPrefix(imported, "luca/"))
			switch {
			case imported == "luca/world/all" && dir != "cmd/luca", owner != "" && owner != ownerOf(dir):
				t.Errorf("%s imports %s", path, imported)
			case strings.HasPrefix(imported, "luca/internal/") && ownerOf(dir) != "":
				t.Errorf("%s imports %s, which an outside world could not", path, imported)
			case owner != "":
				own++
			}
		}
	})
	if own == 0 {
		t.Error("no import of a world was seen, so none was checked")
	}
}

func TestRulesImportOnlyTheContract(t *testing.T) {
	eachSource(t, func(path, dir string, file *ast.File) {
		if dir != "world/"+ownerOf(dir) && dir != "world" {
			return
		}
		for _, imported := range imports(file) {
			ours, contract := strings.HasPrefix(imported, "luca/"), []string{"luca/record", "luca/world", "luca/world/portable", "luca/world/toolargs"}
			if ours && !slices.Contains(contract, imported) && !strings.HasPrefix(imported, "luca/"+dir+"/") ||
				strings.Contains(imported, "html") || strings.Contains(imported, "sql") || strings.HasPrefix(imported, "net/") {
				t.Errorf("%s imports %s", path, imported)
			}
		}
	})
}

func TestSharedCodeSpellsNoWorldsWords(t *testing.T) {
	words := map[string]bool{}
	for _, w := range world.All() {
		about := w.About()
		names := append(about.ScoreNames(), about.Name)
		for _, s := range about.Settings {
			names = append(names, s.Name)
		}
		for _, tool := range about.Tools {
			names = append(names, tool.Name)
		}
		for _, b := range agent.Builtins(w) {
			names = append(names, b.Name)
		}
		for _, name := range names {
			words[name] = true
		}
	}
	// These belong to the contract, or mean something else in shared code.
	for _, word := range []string{world.Earned, world.Composite, world.EndTool, "budget", "reward"} {
		delete(words, word)
	}
	eachSource(t, func(path, dir string, file *ast.File) {
		if ownerOf(dir) != "" {
			return
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				if text, _ := strconv.Unquote(literal.Value); words[text] {
					t.Errorf("%s spells %q", path, text)
				}
			}
			return true
		})
	})
}

func TestEveryWorldHasGoldenFiles(t *testing.T) {
	for _, w := range world.All() {
		name := w.About().Name
		if files, _ := filepath.Glob(filepath.Join("..", name, "plugin", "testdata", "golden", name+"-v"+strconv.Itoa(w.About().Version)+"-*")); files == nil {
			t.Errorf("%s has none: run a worldtest.Suite in its plugin's tests", name)
		}
	}
}
