package find

import (
	"strings"
	"unicode/utf8"
)

// term is the hash of a stemmed word, or of several in a row. So "tool_calls",
// "ToolCall" and the words "tool call" all give one term for the pair.
type term uint32

// termBits is the size of a term. With more, fewer words would be taken for one
// another, but that happens to few, and it only adds one weak match.
const termBits = 24

// The 64-bit FNV-1a hash.
const (
	hashStart = 14695981039346656037
	hashPrime = 1099511628211
)

// spread makes a term that depends on all of hash.
func spread(hash uint64) term { return term((hash ^ hash>>32) * 0x9e3779b97f4a7c15 >> (64 - termBits)) }

// termOf is the same in every run, so words that share a term always do.
func termOf(stem string) term {
	hash := uint64(hashStart)
	for i := range len(stem) {
		hash = (hash ^ uint64(stem[i])) * hashPrime
	}
	return spread(hash)
}

// followedBy returns the term for t and then next.
func (t term) followedBy(next term) term { return spread(uint64(t)*hashPrime + uint64(next)) }

// isWordByte says which bytes make up an identifier. Text in other scripts counts,
// and package words splits it further.
var isWordByte = func() (table [256]bool) {
	for b := range table {
		isLetter := 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
		table[b] = isLetter || '0' <= b && b <= '9' || b == '_' || b >= utf8.RuneSelf
	}
	return table
}()

// nextIdentifier returns where the first identifier at or after from starts and
// ends. They are equal if there is none.
func nextIdentifier(text string, from int) (start, end int) {
	start = from
	for start < len(text) && !isWordByte[text[start]] {
		start++
	}
	end = start
	for end < len(text) && isWordByte[text[end]] {
		end++
	}
	return start, end
}

// isNoise is true of one letter, and of a number unless it could be a code such as 404.
func isNoise(identifier string) bool {
	return len(identifier) == 1 || len(identifier) != 3 && isNumber(identifier)
}

// isNumber is true of 42, 0xff and 1_000, and false of 0042_add_index and 2024年报告.
func isNumber(identifier string) bool {
	if identifier[0] < '0' || identifier[0] > '9' {
		return false
	}
	_, afterUnderscore, _ := strings.Cut(identifier, "_")
	return isASCII(identifier) && strings.Trim(afterUnderscore, "0123456789_") == ""
}
