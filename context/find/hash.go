package find

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// This file has the hashes that tables go by. They differ from run to run, so that no
// text can be made to crowd one place of a table. No result depends on them.

var (
	hashSeed          = maphash.MakeSeed()
	lowSeed, highSeed = rand.Uint64(), rand.Uint64()
)

// identifierHash stands for an identifier.
type identifierHash uint64

func hashOf(identifier string) identifierHash {
	var sixteen [16]byte
	if len(identifier) > len(sixteen) {
		return identifierHash(maphash.String(hashSeed, identifier))
	}
	copy(sixteen[:], identifier)
	return hashOfShort(&sixteen, len(identifier))
}

// hashOfShort is hashOf for the first length bytes. It takes a third of maphash's time.
func hashOfShort(sixteen *[16]byte, length int) identifierHash {
	mask := &firstBytes[length]
	low := binary.LittleEndian.Uint64(sixteen[:8]) & mask.low
	high := binary.LittleEndian.Uint64(sixteen[8:]) & mask.high
	high, low = bits.Mul64(low^lowSeed, high^highSeed)
	return identifierHash(high ^ low)
}

// firstBytes has, for each length, the masks that keep so many of 16 bytes.
var firstBytes = func() (masks [17]struct{ low, high uint64 }) {
	for length := range masks {
		masks[length].low = 1<<(8*min(length, 8)) - 1
		masks[length].high = 1<<(8*max(length-8, 0)) - 1
	}
	return masks
}()

// hashOfWord is the same for an ASCII word in any letter case.
func hashOfWord(word string) uint64 {
	const smallLetterBit = 0x20 // which digits have too
	hash := lowSeed
	for i := range len(word) {
		hash = (hash ^ uint64(word[i]|smallLetterBit)) * hashPrime
	}
	high, low := bits.Mul64(hash, highSeed)
	return high ^ low
}

// hashOfTerm gives 24 bits.
func hashOfTerm(t term) uint64 { return uint64(t) * (lowSeed | 1) >> (64 - termBits) }
