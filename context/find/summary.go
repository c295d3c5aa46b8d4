package find

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"github.com/situate-dev/situate/internal/snapshot"
)

// summary is what is kept of a file's text. It is one string, so that a snapshot can
// compare and weigh it, and it holds in this order:
//
//   - four numbers of four bytes: the text's bytes, its identifiers, its terms and its usages;
//   - the terms, three bytes each;
//   - a termUsage for each of the first terms. The rest, about half, are usedOnce;
//   - the definitions, each a line number, a length and a name.
//
// The empty summary is that of a file that was not read.
type summary string

const (
	summaryHeader = 16
	termBytes     = termBits / 8
)

func (s summary) header(field int) int {
	if s == "" {
		return 0
	}
	b := s[4*field:][:4]
	return int(uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24)
}

func (s summary) textBytes() int   { return s.header(0) }
func (s summary) identifiers() int { return s.header(1) }
func (s summary) termCount() int   { return s.header(2) }
func (s summary) usageCount() int  { return s.header(3) }

func (s summary) usagesStart() int { return summaryHeader + termBytes*s.termCount() }

// termList is the terms of a summary, or the last of them.
type termList string

func (s summary) terms() termList {
	if s == "" {
		return ""
	}
	return termList(s[summaryHeader:s.usagesStart()])
}

func (l termList) first() term    { return term(l[0]) | term(l[1])<<8 | term(l[2])<<16 }
func (l termList) rest() termList { return l[termBytes:] }

// lowBitsAt returns two of the three bytes of a term, which is one load.
func (l termList) lowBitsAt(i int) term {
	return term(uint16(l[termBytes*i]) | uint16(l[termBytes*i+1])<<8)
}

// usageOfFirst takes what is left of s.terms().
func (s summary) usageOfFirst(list termList) termUsage {
	if i := s.termCount() - len(list)/termBytes; i < s.usageCount() {
		return termUsage(s[s.usagesStart()+i])
	}
	return usedOnce
}

// definitions yields the line and the name of each definition.
func (s summary) definitions() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		if s == "" {
			return
		}
		for rest := string(s[s.usagesStart()+s.usageCount():]); rest != ""; {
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

// definitionAbove returns the last definition on or before a line. Its line is 0 if there is none.
func (s summary) definitionAbove(wanted int) (line int, name string) {
	for nextLine, nextName := range s.definitions() {
		if nextLine > wanted {
			return line, name
		}
		line, name = nextLine, nextName
	}
	if s.textBytes() == snapshot.MaxDigested { // the line may be far into what was not read
		return 0, ""
	}
	return line, name
}

// summaryEncoder encodes summaries, one after another, in the same memory.
type summaryEncoder struct {
	withUsage, usedOnce []term
	usages              []byte
	encoded             []byte
}

// encode takes definitions from appendDefinition.
func (e *summaryEncoder) encode(textBytes, identifiers int, terms []termCount, definitions []byte) summary {
	e.withUsage = resized(e.withUsage, len(terms))
	e.usedOnce = resized(e.usedOnce, len(terms))
	e.usages = resized(e.usages, len(terms))
	withUsage, once, usages := e.withUsage, e.usedOnce, e.usages
	n := 0 // of the terms with a usage
	for i, counted := range terms {
		usage := usageOfCount(counted.count()) | counted.flags()
		// Written to both lists and kept in one, which spares a branch.
		withUsage[n], usages[n], once[i-n] = counted.term(), byte(usage), counted.term()
		if usage != usedOnce {
			n++
		}
	}
	encoded := e.encoded[:0]
	for _, number := range []int{textBytes, identifiers, len(terms), n} {
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(number))
	}
	encoded = appendTermList(encoded, withUsage[:n])
	encoded = appendTermList(encoded, once[:len(terms)-n])
	encoded = append(encoded, usages[:n]...)
	encoded = append(encoded, definitions...)
	e.encoded = encoded
	return summary(encoded)
}

func appendTermList(encoded []byte, terms []term) []byte {
	for _, t := range terms {
		encoded = append(encoded, byte(t), byte(t>>8), byte(t>>16))
	}
	return encoded
}

func appendDefinition(encoded []byte, line int, name string) []byte {
	encoded = binary.AppendUvarint(encoded, uint64(line))
	encoded = append(encoded, byte(len(name)))
	return append(encoded, name...)
}

// termUsage says where a file has a term, and how often.
type termUsage uint8

const (
	usedOnce     termUsage = 1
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
