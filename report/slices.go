package report

import (
	"maps"
	"slices"

	"luca/record"
)

func key(value any) string { return string(record.Encode(value)) }

// keyWithout is equal for maps that differ only in one name.
func keyWithout(values map[string]string, name string) string {
	rest := map[string]string{}
	maps.Copy(rest, values)
	delete(rest, name)
	return key(rest)
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func collect[T, V any](items []T, valueOf func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = valueOf(item)
	}
	return values
}

// groupBy gathers items of equal key, keeping their order.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	positions := map[K]int{}
	for _, item := range items {
		k := keyOf(item)
		if _, seen := positions[k]; !seen {
			positions[k], groups = len(groups), append(groups, nil)
		}
		groups[positions[k]] = append(groups[positions[k]], item)
	}
	return groups
}

// distinct keeps the first of equal items.
func distinct[T comparable](items []T) (firsts []T) {
	seen := map[T]bool{}
	for _, item := range items {
		if !seen[item] {
			seen[item], firsts = true, append(firsts, item)
		}
	}
	return firsts
}
