package episode

import (
	"fmt"
	"io"
	"os"

	"luca/world"
)

// maxFile bounds an instance's file, above the largest that a world exports.
const maxFile = 1 << 30

// LoadStage is NewStage with the file at path, or with none if path is empty.
func LoadStage(w world.World, settings world.Settings, path, split string, secret Secret) (*Stage, error) {
	if path == "" {
		return NewStage(w, settings, nil, split, secret)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var content []byte
	info, err := file.Stat()
	if err == nil && info.Size() <= maxFile {
		content, err = io.ReadAll(io.LimitReader(file, maxFile+1))
	}
	if err != nil {
		return nil, err
	}
	if content == nil || len(content) > maxFile {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxFile>>20)
	}
	stage, err := NewStage(w, settings, content, split, secret)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return stage, nil
}
