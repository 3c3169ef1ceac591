package web

import (
	"slices"
	"sync"
)

// A cache keeps the values of the keys most lately used.
type cache[V any] struct {
	size   int
	mu     sync.Mutex
	keys   []string // the latest last
	values map[string]V
}

func newCache[V any](size int) *cache[V] { return &cache[V]{size: size, values: map[string]V{}} }

// get returns a key's value. One that is missing comes from create, which must
// be quick, or is the zero value if create is nil.
func (m *cache[V]) get(key string, create func() V) V {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.Index(m.keys, key); i >= 0 {
		m.keys = append(slices.Delete(m.keys, i, i+1), key)
	} else if create != nil {
		m.keys, m.values[key] = append(m.keys, key), create()
	}
	if len(m.keys) > m.size {
		delete(m.values, m.keys[0])
		m.keys = m.keys[1:]
	}
	return m.values[key]
}
