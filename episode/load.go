package episode

import (
	"fmt"
	"io"
	"os"

	"luca/world"
)

// maxFile bounds an instance's file, above the largest that a world exports.
const maxFile = 1 << 30

// LoadEnv is NewEnv with the file at path, or with none if path is empty.
func LoadEnv(w world.World, settings world.Settings, path, split string, secret Secret) (*Env, error) {
	if path == "" {
		return NewEnv(w, settings, nil, split, secret)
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
	env, err := NewEnv(w, settings, content, split, secret)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return env, nil
}

// LoadEnvs is LoadEnv for each file, split and combination of each grid. An
// empty list stands for one default.
func LoadEnvs(w world.World, grids []world.Grid, paths, splits []string, secret Secret) (envs []*Env, err error) {
	var conditions []world.Settings
	for _, grid := range orZero(grids) {
		more, err := grid.Combinations(w.About(), len(paths) == 0)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, more...)
	}
	for _, path := range orZero(paths) {
		for _, split := range orZero(splits) {
			for _, settings := range conditions {
				env, err := LoadEnv(w, settings, path, split, secret)
				if err != nil {
					return nil, err
				}
				envs = append(envs, env)
			}
		}
	}
	return envs, nil
}

func orZero[T any](list []T) []T {
	if len(list) == 0 {
		return make([]T, 1)
	}
	return list
}
