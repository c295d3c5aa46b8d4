// Package recent has a bounded map that keeps what is in use.
package recent

import (
	"cmp"
	"sync"
)

// Map keeps two generations. A full young one takes the place of the old, so a
// hit there needs no bookkeeping. Set the fields before the first use.
type Map[V any] struct {
	Size int // the entries of a generation; 0 means 128
	// With Weigh, a generation is also full once its values weigh MaxWeight.
	Weigh     func(*V) int
	MaxWeight int

	mu         sync.RWMutex
	young, old map[string]*V
	weight     int // of young
}

// Hot looks in the young generation only.
func (m *Map[V]) Hot(key []byte) *V {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.young[string(key)]
}

// Get returns the value of key, or nil.
func (m *Map[V]) Get(key string) *V {
	value, _ := m.find(key)
	return value
}

// Keep is Get, and makes an old value young again.
func (m *Map[V]) Keep(key string) *V {
	value, old := m.find(key)
	if old {
		m.Put(key, value)
	}
	return value
}

func (m *Map[V]) find(key string) (value *V, old bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if value = m.young[key]; value != nil {
		return value, false
	}
	value, old = m.old[key]
	return value, old
}

// Put adds a value to the young generation.
func (m *Map[V]) Put(key string, value *V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if replaced := m.young[key]; replaced != nil {
		m.weight -= m.weigh(replaced)
		delete(m.young, key)
	}
	if m.young == nil || len(m.young) >= cmp.Or(m.Size, 128) || m.Weigh != nil && m.weight >= m.MaxWeight {
		m.old, m.young, m.weight = m.young, map[string]*V{}, 0
	}
	m.young[key] = value
	m.weight += m.weigh(value)
	delete(m.old, key)
}

func (m *Map[V]) weigh(value *V) int {
	if m.Weigh == nil {
		return 0
	}
	return m.Weigh(value)
}

// Len returns the number of values held.
func (m *Map[V]) Len() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return len(m.young) + len(m.old)
}

// Age drops what has not been put since the last call.
func (m *Map[V]) Age() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.old, m.young, m.weight = m.young, nil, 0
}

// Clear drops everything.
func (m *Map[V]) Clear() {
	m.Age()
	m.Age()
}
