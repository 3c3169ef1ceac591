// Package studyfile reads and writes studies as YAML, and holds the built-in ones.
package studyfile

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"luca/internal/study"
	"luca/world"
)

//go:embed builtin
var builtin embed.FS

// Builtins names the built-in studies.
var Builtins = []string{"validation", "scaling", "backwards", "vocabulary", "circuits"}

// Worlds finds a world by name, and the default one for an empty name.
type Worlds func(name string) (world.World, error)

// Load reads a built-in study, or else the file of that name.
func Load(name string, worlds Worlds) (study.Plan, error) {
	content, err := builtin.ReadFile("builtin/" + strings.ToLower(name) + ".yaml")
	if err != nil {
		content, err = readFile(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return study.Plan{}, fmt.Errorf("%.200q is neither a file nor a built-in study: choose from %s", name, strings.Join(Builtins, ", "))
	} else if err != nil {
		return study.Plan{}, err
	}
	plan, err := Parse(content, worlds)
	if err != nil {
		return study.Plan{}, fmt.Errorf("%s: %w", name, err)
	}
	return plan, nil
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFile+1))
}
