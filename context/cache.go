package projectctx

import (
	"cmp"
	"sync"
)

// cache is a bounded map. It keeps two generations, so what is in use survives
// with no bookkeeping on a hit.
type cache[V any] struct {
	size       int // of a generation; 0 means 128
	mu         sync.RWMutex
	young, old map[string]*V
}

// hot looks in the young generation only.
func (c *cache[V]) hot(key []byte) *V {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.young[string(key)]
}

func (c *cache[V]) get(key string) *V {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if value := c.young[key]; value != nil {
		return value
	}
	return c.old[key]
}

func (c *cache[V]) put(key string, value *V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || len(c.young) >= cmp.Or(c.size, 128) && c.young[key] == nil {
		c.old, c.young = c.young, map[string]*V{}
	}
	c.young[key] = value
	delete(c.old, key)
}

// age drops what has not been put since the last call.
func (c *cache[V]) age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.old, c.young = c.young, nil
}

func (c *cache[V]) clear() {
	c.age()
	c.age()
}
