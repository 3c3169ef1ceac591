package pool

import (
	"context"
	"runtime"
	"sync"
	"weak"
)

// A cache shares each value for as long as anyone holds it, and so needs no
// bound of its own. It is safe for concurrent use.
type cache[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]weak.Pointer[entry[V]]
}

type entry[V any] struct {
	turn  chan struct{} // full while someone looks at the rest
	built bool
	value V
}

// get returns a key's value. One caller at a time builds it, and if that one
// fails or is cancelled, the next tries.
func (c *cache[K, V]) get(ctx context.Context, key K, build func() (V, error)) (_ *V, err error) {
	e := c.entry(key)
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if !e.built {
		if e.value, err = build(); err != nil {
			return nil, err
		}
		e.built = true
	}
	return &e.value, nil
}

func (c *cache[K, V]) entry(key K) *entry[V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key].Value()
	if e == nil {
		if c.entries == nil {
			c.entries = map[K]weak.Pointer[entry[V]]{}
		}
		e = &entry[V]{turn: make(chan struct{}, 1)}
		c.entries[key] = weak.Make(e)
		runtime.AddCleanup(e, c.drop, key)
	}
	return e
}

func (c *cache[K, V]) drop(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key].Value() == nil {
		delete(c.entries, key)
	}
}
