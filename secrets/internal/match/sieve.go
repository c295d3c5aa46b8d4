package match

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// headSize is the most of a pattern's start that any sieve needs to see.
const headSize = 11

// A sieve finds where a match may start. Every start at or after from is in
// [first, last] or later; first is len(text) if there can be none.
type sieve interface {
	next(text []byte, from int) (first, last int)
}

// gramSieve hashes a few bytes at every stride-th position. A head of
// width+stride-1 bytes covers one such sample wherever it starts, so the table
// holds the first stride samples of each head.
//
// The table is a Bloom filter. The hash of a sample chooses a word and a first
// bit. A second bit confirms it: from all eight bytes at the sample if the head
// is long enough, and else from the same hash.
type gramSieve struct {
	table  []uint64
	factor uint64 // the multiplier, shifted so that bytes past the width fall off the top
	stride int
}

const (
	multiplier = 0x9e3779b97f4a7c15
	wordShift  = 44 // the top 20 bits of a hash choose the word
)

// newGramSieve takes heads of four bytes or more.
func newGramSieve(heads []string) *gramSieve {
	shortest := len(slices.MinFunc(heads, func(a, b string) int { return len(a) - len(b) }))
	s := &gramSieve{factor: multiplier, stride: min(4, shortest-3)}
	if shortest < headSize {
		s.factor <<= 32
	}
	s.table = make([]uint64, 1<<min(max(bits.Len(uint(len(heads)*s.stride))+1, 8), 64-wordShift))
	for _, head := range heads {
		for offset := range s.stride {
			var padded [8]byte
			whole := copy(padded[:], head[offset:]) == len(padded)
			sample := binary.LittleEndian.Uint64(padded[:])
			word, first, wide, narrow := s.locate(sample)
			if *word |= first; whole {
				*word |= wide
			} else {
				*word |= narrow
			}
		}
	}
	return s
}

func (s *gramSieve) locate(sample uint64) (word *uint64, first, wide, narrow uint64) {
	hash := sample * s.factor
	return &s.table[int(hash>>wordShift)&(len(s.table)-1)],
		1 << (hash >> 38 & 63), 1 << ((sample ^ sample>>29) * multiplier >> 58), 1 << (hash >> 32 & 63)
}

func (s *gramSieve) next(text []byte, from int) (first, last int) {
	for at := from + s.stride - 1; ; at += s.stride {
		at = s.skip(text, at)
		var sample uint64
		switch {
		case at+8 <= len(text):
			sample = binary.LittleEndian.Uint64(text[at:])
		case at+4 <= len(text):
			sample = uint64(binary.LittleEndian.Uint32(text[at:]))
		default:
			return len(text), len(text)
		}
		if word, first, wide, narrow := s.locate(sample); *word&first != 0 && *word&(wide|narrow) != 0 {
			return at - s.stride + 1, at
		}
	}
}

// skip is the hot loop. It stops at a sample whose first bit is set, or near the end of text.
func (s *gramSieve) skip(text []byte, at int) int {
	table, factor, mask := s.table, s.factor, uint64(len(s.table)-1)
	if len(table) == 0 {
		return at // never; it spares the bounds checks below
	}
	hit := func(sample []byte) bool {
		hash := binary.LittleEndian.Uint64(sample) * factor
		return table[hash>>wordShift&mask]&(1<<(hash>>38&63)) != 0
	}
	// Masking the stride tells the compiler that four samples fit a block.
	for stride := s.stride & 7; at+32 <= len(text); at += 4 * stride {
		switch block := text[at : at+32 : at+32]; {
		case hit(block):
			return at
		case hit(block[stride:]):
			return at + stride
		case hit(block[2*stride:]):
			return at + 2*stride
		case hit(block[3*stride:]):
			return at + 3*stride
		}
	}
	return at
}

// anchorSieve serves one pattern whose head is too short to sample every fourth
// byte. It jumps to the head's rarest byte, which the processor finds far faster
// than any table could.
type anchorSieve struct {
	start  string // the first bytes of the pattern
	spaced bool
	anchor int // an offset in the head
}

// maxAnchors is about where hashing every position becomes faster.
const maxAnchors = 6

// commonBytes are those of prose and source code, the most frequent first.
const commonBytes = " etrnsoai\t\nlcdupfhm.g,/()b\"v=y:_wx-k0T1SC{}ERAI2*"

func newAnchorSieve(p Pattern) *anchorSieve {
	s := &anchorSieve{start: p.Text[:min(len(p.Text), headSize)], spaced: p.Kind == Spaced}
	rarity := func(i int) uint { return uint(strings.IndexByte(commonBytes, p.Text[i])) } // -1 is the greatest
	for i := range len(p.head()) {
		if rarity(i) > rarity(s.anchor) {
			s.anchor = i
		}
	}
	return s
}

func (s *anchorSieve) next(text []byte, from int) (first, last int) {
	for ; from+s.anchor < len(text); from++ {
		i := bytes.IndexByte(text[from+s.anchor:], s.start[s.anchor])
		if i < 0 {
			break
		}
		if from += i; s.mayStart(text[from:]) {
			return from, from
		}
	}
	return len(text), len(text)
}

// mayStart reports whether text agrees with the pattern's start as far as both go.
func (s *anchorSieve) mayStart(text []byte) bool {
	for i, at := 0, 0; i < len(s.start) && at < len(text); i, at = i+1, at+1 {
		if s.spaced && s.start[i] == ' ' && isSpace(text[at]) {
			for at+1 < len(text) && isSpace(text[at+1]) {
				at++
			}
		} else if text[at] != s.start[i] {
			return false
		}
	}
	return true
}

// byteSieve serves many heads too short to hash. It holds their first bytes.
type byteSieve [256]bool

func (s *byteSieve) next(text []byte, from int) (first, last int) {
	for from < len(text) && !s[text[from]] {
		from++
	}
	return from, from
}

// foldSieve finds the folds, each of which may break a head in two.
type foldSieve struct{}

func (foldSieve) next(text []byte, from int) (first, last int) {
	// end is the earliest place where a full line may end.
	for end := max(from+1, FoldWidth); end < len(text); {
		line := (*[FoldWidth]byte)(text[end-FoldWidth:])
		// A quick look without branches: any full line that ends in the next
		// 48 bytes covers these eight.
		if encoded[line[59]]&encoded[line[58]]&encoded[line[57]]&encoded[line[55]]&
			encoded[line[53]]&encoded[line[51]]&encoded[line[49]]&encoded[line[47]] == 0 {
			end += 48
			continue
		}
		if n := encodedBefore(text, end); n < FoldWidth {
			end += FoldWidth - n
			continue
		}
		for end < len(text) && encoded[text[end]] != 0 {
			end++
		}
		if end < len(text) && foldStep(noFold, text[end]) != noFold {
			return max(from, end-headSize), end - 1
		}
		end += FoldWidth + 1
	}
	return len(text), len(text)
}

// encoded is 1 for the digits of hex and of both base64 alphabets.
var encoded = func() (table [256]uint8) {
	for _, b := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_") {
		table[b] = 1
	}
	return table
}()

// encodedBefore counts such digits directly before end, up to FoldWidth.
func encodedBefore(text []byte, end int) int {
	n := 0
	for n < FoldWidth && n < end && encoded[text[end-1-n]] != 0 {
		n++
	}
	return n
}
