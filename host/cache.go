package host

import "sync"

// preparedChats is how many chats are sure to keep their prepared request, while
// their sections and secrets come to less than preparedBytes.
const (
	preparedChats = 4096
	preparedBytes = 32 << 20
)

// preparedCache holds about twice that at most. A full young half takes the
// place of the old one, so a hit there needs no bookkeeping.
type preparedCache struct {
	mu         sync.RWMutex
	young, old map[string]*prepared
	youngBytes int
}

func (c *preparedCache) get(chatID string) *prepared {
	c.mu.RLock()
	ready, young := c.young[chatID]
	if !young {
		ready = c.old[chatID]
	}
	c.mu.RUnlock()
	if !young && ready != nil {
		c.put(chatID, ready)
	}
	return ready
}

func (c *preparedCache) put(chatID string, ready *prepared) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if replaced := c.young[chatID]; replaced != nil {
		c.youngBytes -= replaced.size
		delete(c.young, chatID)
	}
	if c.young == nil || len(c.young) >= preparedChats || c.youngBytes >= preparedBytes {
		c.old, c.young, c.youngBytes = c.young, map[string]*prepared{}, 0
	}
	c.young[chatID] = ready
	c.youngBytes += ready.size
}
