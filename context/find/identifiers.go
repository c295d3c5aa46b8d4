package find

import (
	"iter"
	"math/bits"
	"unsafe"
)

// usedIdentifier is an identifier of a text, and how often the text uses it.
type usedIdentifier struct {
	hash       identifierHash
	uses       uint32
	start, end uint32 // of the first use
	slot       uint32 // in identifierCounter.slots
}

// identifierCounter counts the uses of each identifier, so that the slower steps
// that follow see it only once. Its memory does not grow with the text.
type identifierCounter struct {
	starts [usesAtOnce + 64]uint32 // of the next uses
	hashes [usesAtOnce + 64]identifierHash
	// slots is a hash table with open addressing. A slot has the high bits of a
	// hash and, below them, a count. A free one is 0.
	slots [slotCount]uint64
	used  [slotCount / 2]usedIdentifier
}

const (
	usesAtOnce = 512
	slotCount  = 1 << 13
	useMask    = 1<<20 - 1 // has room for the uses in snapshot.MaxDigested bytes
)

// count yields the identifiers of two bytes or more, in lists that are valid until the next.
// A text with thousands of them gives several lists, and an identifier may be in each.
func (c *identifierCounter) count(s *scannedText) iter.Seq[[]usedIdentifier] {
	return func(yield func([]usedIdentifier) bool) {
		distinct := 0
		for block := 0; block < len(s.text); {
			var uses int
			uses, block = c.findStarts(s, block)
			c.hashUses(s, uses)
			distinct = c.add(uses, distinct)
			hasRoom := distinct+len(c.starts) < len(c.used)
			if block < len(s.text) && hasRoom {
				continue
			}
			if !yield(c.takeCounts(s, distinct)) {
				return
			}
			distinct = 0
		}
	}
}

// findStarts fills starts, from as many blocks of 64 bytes as it has room for.
func (c *identifierCounter) findStarts(s *scannedText, block int) (uses, nextBlock int) {
	var before uint64 // the last bit of the block before
	if block > 0 {
		before = s.isWord.from(block-1) & 1
	}
	for ; block < len(s.text) && uses < usesAtOnce; block += 64 {
		isWord := s.isWord.from(block)
		followsWord, precedesWord := isWord<<1|before, isWord>>1|s.isWord.from(block+64)<<63
		for starts := isWord & precedesWord &^ followsWord; starts != 0; starts &= starts - 1 {
			c.starts[uses] = uint32(block + bits.TrailingZeros64(starts))
			uses++
		}
		before = isWord >> 63
	}
	return uses, block
}

// hashUses fills hashes from starts.
func (c *identifierCounter) hashUses(s *scannedText, uses int) {
	text, isWord := unsafe.Slice(unsafe.StringData(s.text), len(s.text)), s.isWord
	for i := range uses {
		start := int(c.starts[i])
		length := bits.TrailingZeros64(^isWord.from(start)) // right if it is short
		if length <= 16 && start+16 <= len(text) {
			c.hashes[i] = hashOfShort((*[16]byte)(text[start:start+16]), length)
		} else {
			c.hashes[i] = hashOf(s.text[start : start+isWord.runAt(start)])
		}
	}
}

// add counts the uses in starts and hashes. It is given, and returns, the length of used.
func (c *identifierCounter) add(uses, distinct int) int {
	for i, hash := range c.hashes[:uses] {
		at, key := uint32(hash%slotCount), uint64(hash)&^useMask
		// While the slot is neither free nor this one's. As one test, that is easy to predict.
		for min(c.slots[at], c.slots[at]&^useMask^key) != 0 {
			at = (at + 1) % slotCount
		}
		before := c.slots[at]
		c.slots[at] = (before | key) + 1
		// Written either way and kept only if it is new, which spares a branch.
		next := &c.used[distinct]
		next.hash, next.start, next.slot = hash, c.starts[i], at
		if before == 0 {
			distinct++
		}
	}
	return distinct
}

// takeCounts completes used, and frees the slots.
func (c *identifierCounter) takeCounts(s *scannedText, distinct int) []usedIdentifier {
	used := c.used[:distinct]
	for i := range used {
		u := &used[i]
		u.uses = uint32(c.slots[u.slot] & useMask)
		c.slots[u.slot] = 0
		u.end = u.start + uint32(s.isWord.runAt(int(u.start)))
	}
	return used
}
