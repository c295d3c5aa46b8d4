package match

import (
	"bytes"
	"encoding/binary"
	"math/bits"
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
type gramSieve struct {
	table         []uint64 // a Bloom filter with both bits of a sample in one word
	width, stride int
}

const (
	multiplier = 0x9e3779b97f4a7c15
	wordShift  = 44 // the top 20 bits of a hash choose the word
)

func newGramSieve(heads []string, width, stride int) *gramSieve {
	words := 1 << min(max(bits.Len(uint(len(heads)*stride)), 6), 64-wordShift)
	s := &gramSieve{table: make([]uint64, words), width: width, stride: stride}
	for _, head := range heads {
		for offset := range stride {
			var sample [8]byte
			copy(sample[:width], head[offset:])
			hash := binary.LittleEndian.Uint64(sample[:]) * s.factor()
			s.table[int(hash>>wordShift)&(words-1)] |= 1<<(hash>>38&63) | 1<<(hash>>32&63)
		}
	}
	return s
}

// factor is the multiplier, shifted so that bytes past the width fall off the top.
func (s *gramSieve) factor() uint64 { return uint64(multiplier) << (64 - 8*s.width) }

func (s *gramSieve) next(text []byte, from int) (first, last int) {
	factor, table := s.factor(), s.table
	for at := from + s.stride - 1; ; at += s.stride {
		if s.stride == 4 {
			at = skipBlocks(text, at, table, factor)
		}
		var sample uint64
		switch {
		case at+8 <= len(text):
			sample = binary.LittleEndian.Uint64(text[at:])
		case at+s.width <= len(text):
			sample = uint64(binary.LittleEndian.Uint32(text[at:]))
		default:
			return len(text), len(text)
		}
		hash := sample * factor
		if word := table[int(hash>>wordShift)&(len(table)-1)]; word>>(hash>>38&63)&(word>>(hash>>32&63))&1 != 0 {
			return at - s.stride + 1, at
		}
	}
}

// skipBlocks is the hot loop. It passes over samples four bytes apart, and stops
// at one whose first bit is set or near the end of text.
func skipBlocks(text []byte, at int, table []uint64, factor uint64) int {
	mask := uint64(len(table) - 1)
	if len(table) == 0 {
		return at
	}
	hit := func(sample []byte) bool {
		hash := binary.LittleEndian.Uint64(sample) * factor
		return table[hash>>wordShift&mask]&(1<<(hash>>38&63)) != 0
	}
	for ; at+20 <= len(text); at += 16 {
		switch block := text[at : at+20 : at+20]; {
		case hit(block):
			return at
		case hit(block[4:]):
			return at + 4
		case hit(block[8:]):
			return at + 8
		case hit(block[12:]):
			return at + 12
		}
	}
	return at
}

// byteSieve serves heads too short to hash, such as the "{" of a JSON document.
type byteSieve struct {
	starts [256]bool
	all    []byte
}

func (s *byteSieve) add(b byte) {
	if !s.starts[b] {
		s.starts[b], s.all = true, append(s.all, b)
	}
}

func (s *byteSieve) next(text []byte, from int) (first, last int) {
	if len(s.all) == 1 {
		if i := bytes.IndexByte(text[from:], s.all[0]); i >= 0 {
			return from + i, from + i
		}
		return len(text), len(text)
	}
	for from < len(text) && !s.starts[text[from]] {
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
