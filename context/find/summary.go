package find

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

// summary is what is kept of a file's text. It is one string, so that a snapshot can
// compare and weigh it, and it holds in this order:
//
//   - three numbers of four bytes: the text's bytes, its identifiers and its terms;
//   - the terms, four bytes each: a termUsage, and above it the term;
//   - the definitions, each a line number, a length and a name.
//
// The empty summary is that of a file that was not read.
type summary string

const summaryHeader = 12

// numberAt decodes the four bytes that s starts with.
func numberAt(s string) uint32 {
	b := s[:4]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

func (s summary) header(field int) int {
	if s == "" {
		return 0
	}
	return int(numberAt(string(s[4*field:])))
}

func (s summary) textBytes() int   { return s.header(0) }
func (s summary) identifiers() int { return s.header(1) }
func (s summary) termCount() int   { return s.header(2) }

// termList is the terms of a summary, or the last of them.
type termList string

func (s summary) terms() termList {
	if s == "" {
		return ""
	}
	return termList(s[summaryHeader:][:4*s.termCount()])
}

func (l termList) first() term           { return term(numberAt(string(l)) >> 8) }
func (l termList) firstUsage() termUsage { return termUsage(l[0]) }
func (l termList) rest() termList        { return l[4:] }

// definitions yields the line and the name of each definition.
func (s summary) definitions() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if s == "" {
			return
		}
		for rest := string(s[summaryHeader+4*s.termCount():]); rest != ""; {
			line, size := binary.Uvarint([]byte(rest[:min(len(rest), binary.MaxVarintLen32)]))
			start := size + 1
			end := start + int(rest[size])
			if !yield(int(line), rest[start:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// appendSummary encodes a summary. Its definitions are from appendDefinition.
func appendSummary(encoded []byte, textBytes, identifiers int, terms []termCount, definitions []byte) []byte {
	for _, number := range []int{textBytes, identifiers, len(terms)} {
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(number))
	}
	for _, counted := range terms {
		usage := usageOfCount(counted.count()) | counted.flags()
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(counted.term())<<8|uint32(usage))
	}
	return append(encoded, definitions...)
}

func appendDefinition(encoded []byte, line int, name string) []byte {
	encoded = binary.AppendUvarint(encoded, uint64(line))
	encoded = append(encoded, byte(len(name)))
	return append(encoded, name...)
}

// termUsage says where a file has a term, and how often.
type termUsage uint8

const (
	countBits    termUsage = 0x3f // see usageOfCount
	inDefinition termUsage = 0x40 // a defined name has it
	isDefinition termUsage = 0x80 // it is a whole defined name
)

// exactCounts is how many counts are kept as they are. Larger ones are kept to a
// power of two, since they hardly differ to the ranking.
const exactCounts = 32

func usageOfCount(count uint32) termUsage {
	if count <= exactCounts {
		return termUsage(count)
	}
	return termUsage(exactCounts + bits.Len32(count/exactCounts) - 1)
}

func (u termUsage) count() float64 {
	code := int(u & countBits)
	if code <= exactCounts {
		return float64(code)
	}
	return float64(uint64(exactCounts) << (code - exactCounts))
}
