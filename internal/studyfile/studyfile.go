// Package studyfile reads and writes studies as YAML, and finds the built-in ones.
package studyfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"strings"

	"luca/internal/study"
	"luca/world"
)

// builtins yields the name and the text of each study that a world ships.
func builtins(yield func(string, []byte) bool) {
	for _, w := range world.All() {
		w, ok := w.(interface{ Studies() fs.FS })
		if !ok {
			continue
		}
		paths, _ := fs.Glob(w.Studies(), "studies/*.yaml") // the pattern is well formed
		for _, p := range paths {
			if content, err := fs.ReadFile(w.Studies(), p); err == nil && !yield(strings.TrimSuffix(path.Base(p), ".yaml"), content) {
				return
			}
		}
	}
}

// Builtins names the built-in studies.
func Builtins() (names []string) {
	for name := range builtins {
		names = append(names, name)
	}
	return names
}

// Worlds finds a world by name, and the default one for an empty name.
type Worlds func(name string) (world.World, error)

// Load reads a built-in study, or else the file of that name.
func Load(name string, worlds Worlds) (study.Plan, error) {
	content, err := read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return study.Plan{}, fmt.Errorf("%.200q is neither a file nor a built-in study: choose from %s", name, strings.Join(Builtins(), ", "))
	} else if err != nil {
		return study.Plan{}, err
	}
	plan, err := Parse(content, worlds)
	if err != nil {
		return study.Plan{}, fmt.Errorf("%s: %w", name, err)
	}
	return plan, nil
}

func read(name string) ([]byte, error) {
	if content, ok := maps.Collect(builtins)[strings.ToLower(name)]; ok {
		return content, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFile+1))
}
