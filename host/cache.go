package host

import "sync"

// preparedChats is how many chats are sure to keep their prepared request.
const preparedChats = 4096

// preparedCache holds at most twice preparedChats. A full young half takes the
// place of the old one, so a hit there needs no bookkeeping.
type preparedCache struct {
	mu         sync.RWMutex
	young, old map[string]*prepared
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
	if c.young == nil || len(c.young) >= preparedChats && c.young[chatID] == nil {
		c.old, c.young = c.young, map[string]*prepared{}
	}
	c.young[chatID] = ready
}
