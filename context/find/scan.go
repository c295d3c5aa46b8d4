package find

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// scannedText is a text with a bit for each of its bytes that is part of an identifier,
// and one for each line end. The bits give the next of either without a branch for
// each byte, which would take longer than reading the files.
type scannedText struct {
	text              string
	isWord, isLineEnd bitmap
}

// scan replaces the text, and uses the bitmaps' memory again.
func (s *scannedText) scan(text string) {
	const padding = 16 // so that 64 bits can be read from any place in the text
	size := len(text)/8 + padding
	isWord, isLineEnd := resized(s.isWord, size), resized(s.isLineEnd, size)
	s.text, s.isWord, s.isLineEnd = text, isWord, isLineEnd

	table, i := &byteBits, 0
	for ; len(text) >= 8; i++ {
		both := table[0][text[0]] | table[1][text[1]] | table[2][text[2]] | table[3][text[3]] |
			table[4][text[4]] | table[5][text[5]] | table[6][text[6]] | table[7][text[7]]
		isWord[i], isLineEnd[i] = byte(both), byte(both>>8)
		text = text[8:]
	}
	clear(isWord[i:])
	clear(isLineEnd[i:])
	for place := range len(text) {
		both := table[place][text[place]]
		isWord[i] |= byte(both)
		isLineEnd[i] |= byte(both >> 8)
	}
}

// byteBits has, for a byte at each of eight places, its bit of isWord and above
// those its bit of isLineEnd.
var byteBits = func() (table [8][256]uint32) {
	for place := range table {
		for b, isWord := range isWordByte {
			if isWord {
				table[place][b] = 1 << place
			}
		}
		table[place]['\n'] = 1 << (8 + place)
	}
	return table
}()

// lines yields each line with its number, and without its "\n".
func (s *scannedText) lines(yield func(number int, line string) bool) {
	number, start := 1, 0
	for block := 0; block < len(s.text); block += 64 {
		for ends := s.isLineEnd.from(block); ends != 0; ends &= ends - 1 {
			end := block + bits.TrailingZeros64(ends)
			if !yield(number, s.text[start:end]) {
				return
			}
			number, start = number+1, end+1
		}
	}
	yield(number, s.text[start:])
}

// bitmap has a bit for each byte of a text.
type bitmap []byte

// from returns the bits from a place on, the first lowest: 64 if the place is a
// multiple of 8, and otherwise at least 57.
func (b bitmap) from(place int) uint64 {
	at := uint(place)
	return binary.LittleEndian.Uint64(b[at/8:at/8+8]) >> (at % 8)
}

// runAt returns how many bits in a row are set, from a place on.
func (b bitmap) runAt(place int) (length int) {
	const step = 56
	for {
		run := bits.TrailingZeros64(^b.from(place+length) | 1<<step)
		length += run
		if run < step {
			return length
		}
	}
}

// resized returns a slice of this length, in the memory of old if that has room.
func resized[S ~[]E, E any](old S, length int) S { return slices.Grow(old[:0], length)[:length] }
